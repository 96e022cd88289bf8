// Joins the controls, the grid, the detail and the plots.

/**
 * @param {AbortSignal} [signal] It aborts when the explorer is removed from the page.
 * @param {(run: number) => Node | string} [linkOf] It makes what goes under the heading of a run's chosen result.
 */
function startExplorer(signal, linkOf) {
  /** @type {Results} */
  const results = JSON.parse(byId("results-data", HTMLScriptElement).text);
  const details = byId("details-data", HTMLScriptElement).text.split("\n");
  const [explorer, form] = [byId("explorer", HTMLElement), byId("choices", HTMLFormElement)];
  const [runFilter, caseFilter] = ["run-filter", "case-filter"].map((id) => byId(id, HTMLInputElement));
  const [verdictFilter, order] = ["verdict-filter", "order"].map((id) => byId(id, HTMLSelectElement));
  if (!results.runs.length) return;
  explorer.hidden = false;
  for (const [verdict, meaning] of Object.entries(results.meanings)) {
    verdictFilter.append(element("option", { value: verdict, title: meaning }, verdict));
  }

  let frame = 0;
  signal?.addEventListener("abort", () => cancelAnimationFrame(frame));
  const drawPlot = () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(() => plot.draw(grid.chosen));
  };
  const grid = new Grid(results, explorer.classList.contains("wide"), () => {
    showDetail(results, details, grid.chosen);
    if (linkOf && grid.chosen) byId("detail", HTMLElement).firstElementChild?.after(linkOf(grid.chosen.run));
    drawPlot();
  });
  const plot = new Plot(results, (cell) => grid.choose(cell));
  const charts = new Charts(results, (cell) => grid.choose(cell));

  const refresh = () => {
    const choices = { run: runFilter.value, case: caseFilter.value, verdict: verdictFilter.value, order: order.value };
    plot.view = charts.view = viewOf(results, choices);
    const [shown, all] = [plot.view, results].map(({ runs, cases }) => (runs.length * cases.length).toLocaleString("en"));
    byId("shown", HTMLElement).textContent = shown === all ? all : `${shown} of ${all}`;
    grid.show(plot.view);
    charts.draw();
  };
  form.addEventListener("input", refresh);
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("resize", () => {
    grid.resize();
    charts.draw();
    drawPlot();
  }, { signal });
  addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
    const key = event.key.toLowerCase();
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !["/", "n", "p"].includes(key)) return;
    event.preventDefault();
    if (key === "/") return (results.isClass && results.runs.length > 1 ? runFilter : caseFilter).focus();
    grid.table.focus();
    grid.moveToFailure(key === "n" ? 1 : -1);
  }, { signal });
  addEventListener("themechange", drawPlot, { signal });
  addEventListener("themechange", () => charts.draw(), { signal });
  refresh();
  grid.moveToFailure(1, true);
}
