// Joins the controls, the grid, the detail and the plots.

class Explorer {
  root = byId("explorer", HTMLElement);
  /** @type {Record<keyof Choices, HTMLInputElement | HTMLSelectElement>} */
  fields = {
    run: byId("run-filter", HTMLInputElement),
    case: byId("case-filter", HTMLInputElement),
    show: byId("verdict-filter", HTMLSelectElement),
    order: byId("order", HTMLSelectElement),
  };
  frame = 0;

  /**
   * @param {Results} results
   * @param {(run: number) => Node | string} [linkOf]
   */
  constructor(results, linkOf) {
    const details = byId("details-data", HTMLScriptElement).text.split("\n");
    this.results = results;
    this.root.hidden = false;
    this.fields.show.append(
      ...results.changes.map(({ title }) => element("option", { value: title }, title.toLowerCase())),
      ...Object.entries(results.meanings).map(([verdict, meaning]) => element("option", { value: verdict, title: meaning }, verdict)),
    );
    /** @type {Grid} */
    this.grid = new Grid(results, this.root.classList.contains("wide"), () => {
      const { chosen } = this.grid;
      showDetail(results, details, chosen);
      if (linkOf && chosen) byId("detail", HTMLElement).firstElementChild?.after(linkOf(chosen.run));
      cancelAnimationFrame(this.frame);
      this.frame = requestAnimationFrame(() => this.plot.draw(chosen));
    });
    this.plot = new Plot(results, (cell) => this.grid.choose(cell));
    this.charts = new Charts(results, (cell) => this.grid.choose(cell));
  }

  /** @returns {Choices} */
  get choices() {
    const { fields } = this;
    return { run: fields.run.value, case: fields.case.value, show: fields.show.value, order: fields.order.value };
  }

  /**
   * Sets some of the controls, and shows what they all choose.
   * @param {Partial<Choices>} wanted
   */
  apply(wanted = {}) {
    for (const [key, value] of Object.entries(wanted)) {
      const field = this.fields[/** @type {keyof Choices} */ (key)];
      field.value = value;
      if (field instanceof HTMLSelectElement && field.selectedIndex < 0) field.selectedIndex = 0;
    }
    const { results, choices, grid } = this;
    const view = (this.plot.view = this.charts.view = viewOf(results, choices));
    byId("shown", HTMLElement).textContent = describeCount(results, view, choices);
    byId("how-shown", HTMLElement).textContent = describeView(results, view, choices);
    grid.show(view);
    this.charts.draw();
    this.chooseFirst();
    // The browser would put the controls back after Back without telling the page, so the page keeps them itself.
    history.replaceState(choices, "");
  }

  /** Chooses the result that a reader wants first: a comparison's most serious change, or else the first failure. */
  chooseFirst() {
    const { grid, results } = this;
    const { show, order } = this.choices;
    const changes = results.changes.filter(({ title }) => title === show || (!show && order === "given"));
    const shown = grid.view.runs.includes(1) ? changes.map(({ cases }) => new Set(cases)) : [];
    const changed = shown.map((cases) => grid.view.cases.find((at) => cases.has(at))).find((at) => at !== undefined);
    if (changed !== undefined) return grid.choose({ run: 1, case: changed });
    // A sorted grid stays at its top.
    if (order !== "given" || !grid.moveToFailure(1, true)) grid.moveToNext(1, true, () => true);
  }

  /**
   * Goes to a run or a case that a summary names, at its first failure if it has one.
   * @param {{run?: number, case?: number}} target
   */
  reveal(target) {
    const { runs, cases } = this.results;
    this.apply({ run: "", case: "", show: "" });
    const inOrder = runs[0].side ? [1, 0] : [...runs.keys()];
    const cells = (target.run === undefined ? inOrder : [target.run]).flatMap((run) =>
      (target.case === undefined ? [...cases.keys()] : [target.case]).map((at) => ({ run, case: at })),
    );
    const verdictOf = (/** @type {Cell} */ cell) => runs[cell.run].verdicts[cell.case];
    const failure = cells.find((cell) => verdictOf(cell) === "JE") ?? cells.find((cell) => isFailure(verdictOf(cell)));
    if (cells.length) this.grid.choose(runs[0].side && target.run === undefined ? cells[0] : (failure ?? cells[0]));
  }

  redraw() {
    this.grid.resize();
    this.charts.draw();
    this.plot.draw(this.grid.chosen);
  }

  /** Describes the controls that are set, since a print does not show them. */
  describeChoices() {
    const { choices } = this;
    const order = byId("order", HTMLSelectElement).selectedOptions[0].text;
    return [
      choices.run && `Only names that match “${choices.run}”.`,
      choices.case && `Only cases that match “${choices.case}”.`,
      choices.show && `Showing: ${choices.show}.`,
      choices.order !== "given" && `Sorted ${order}.`,
    ].filter((text) => typeof text === "string" && text).map(String);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const isTyping = event.target instanceof Element && event.target.matches("input, select, textarea, dialog *");
    const key = event.key.toLowerCase();
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !["/", "n", "p"].includes(key)) return;
    event.preventDefault();
    if (key === "/") return this.fields[this.results.isClass && this.results.runs.length > 1 ? "run" : "case"].focus();
    this.grid.table.focus();
    this.grid.moveToFailure(key === "n" ? 1 : -1);
  }
}

/**
 * Makes each name in a summary lead to its results. A name that has none becomes plain text.
 * @param {Results} results
 * @param {Explorer | null} explorer
 */
function linkSummaries(results, explorer) {
  const caseIndexes = new Map(results.cases.map((name, at) => [name, at]));
  for (const link of document.querySelectorAll("a[href='#explorer']")) {
    const [run, show] = [link.getAttribute("data-run"), link.getAttribute("data-show")];
    const at = link.hasAttribute("data-case") ? caseIndexes.get(link.textContent ?? "") : undefined;
    if (!explorer || (run === null && show === null && at === undefined)) {
      link.replaceWith(...link.childNodes);
      continue;
    }
    link.addEventListener("click", (event) => {
      event.preventDefault();
      if (show) explorer.apply({ run: "", case: "", show });
      else explorer.reveal({ run: run === null ? undefined : Number(run), case: at });
      explorer.root.scrollIntoView();
      explorer.grid.table.focus({ preventScroll: true });
    });
  }
}

/**
 * @param {AbortSignal} [signal] It aborts when the explorer is removed from the page.
 * @param {(run: number) => Node | string} [linkOf] It makes what goes under the heading of a run's chosen result.
 */
function startExplorer(signal, linkOf) {
  /** @type {Results} */
  const results = JSON.parse(byId("results-data", HTMLScriptElement).text);
  const explorer = results.runs.length ? new Explorer(results, linkOf) : null;
  linkSummaries(results, explorer);
  if (!explorer) return;
  const [form, printed] = [byId("choices", HTMLFormElement), byId("printed", HTMLElement)];
  form.addEventListener("input", () => explorer.apply());
  form.addEventListener("submit", (event) => event.preventDefault());
  signal?.addEventListener("abort", () => cancelAnimationFrame(explorer.frame));
  addEventListener("keydown", (event) => explorer.press(event), { signal });
  for (const kind of ["resize", "themechange"]) addEventListener(kind, () => explorer.redraw(), { signal });
  aroundPrinting(() => printed.replaceChildren(...printedResults(explorer.grid, explorer.describeChoices())), () => printed.replaceChildren(), signal);
  explorer.apply(history.state ?? {});
}
