// The staff's view of one assignment: its rules, its results, its marks and its downloads.

/**
 * @typedef {object} StudentMark
 * @property {string} name
 * @property {number} submissions
 * @property {Brief | null} counted
 * @property {Mark} mark
 * @property {string | null} due
 * @property {number | null} points
 * @property {string | null} comment
 * @property {Record<string, number>} groups
 */

/**
 * @param {ViewContext} context
 * @param {string} name
 */
async function showClass(context, name) {
  const { main, me, signal } = context;
  const [route, top, report] = [routeOf(name), element("div", {}), element("div", { class: "stack" })];
  const [marks, history] = [element("div", { id: "marks" }), element("div", { id: "changes" })];
  let [shown, explorer, running] = ["", new AbortController(), Promise.resolve("")];

  const load = async () => {
    /** @type {[{students: StudentMark[], changes: Change[]}, Assignment]} */
    const [{ students, changes }, assignment] = [await read(`${route}/marks`, signal), await read(route, signal)];
    const now = JSON.stringify([assignment, changes.length, students.map((one) => ({ ...one, counted: one.counted && { ...one.counted, status: "" } }))]);
    if (now === shown) return now;
    rules.show(assignment);
    update(top, me.course ? element("h2", {}, linkToView("assignments", name, assignment.title)) : "", element("p", { class: "muted" }, showRules(assignment)));
    marks.replaceChildren(markTable(students, (student) => adjust(assignment, student, refresh)));
    update(history, changeTable(changes));
    await showReport(students);
    return (shown = now);
  };
  // Loads take turns, so that an older one never replaces a newer one.
  const refresh = () => (running = running.then(load, load));

  const showReport = async (/** @type {StudentMark[]} */ students) => {
    const page = await readPage(`${route}/report.html`, signal);
    explorer.abort();
    explorer = new AbortController();
    report.replaceChildren(...page);
    startExplorer(AbortSignal.any([signal, explorer.signal]), (run) => {
      const counted = students[run]?.counted;
      return counted ? element("p", {}, element("a", { href: `#submissions/${counted.id}` }, `Open submission ${counted.id}`)) : "";
    });
  };

  const rules = rulesForm(context, name, refresh);
  const fetchAsShown = (/** @type {() => Promise<Response>} */ fetchFile) => {
    if (rules.isUnsaved) throw new Error("save the rules first, since a download follows the saved ones");
    return asShown(refresh, fetchFile);
  };
  main.classList.remove("narrow");
  main.append(
    card(top, me.role === "admin" ? rules.node : ""),
    report,
    downloads(route, fetchAsShown),
    card(element("h2", {}, "Marks"), marks),
    card(element("details", {}, element("summary", {}, "Changes by hand"), history)),
  );
  await poll(2000, signal, async () => {
    // A broken assignment has no report, and a notice says why.
    await refresh().catch((error) => (error.status === 409 ? report.replaceChildren() : Promise.reject(error)));
  });
}

/**
 * @param {StudentMark[]} students
 * @param {(student: StudentMark) => void} edit
 */
function markTable(students, edit) {
  const row = (/** @type {StudentMark} */ student) => {
    const { name, counted, mark } = student;
    const how = mark.steps.map((step) => [step.title, showStepPoints(step), step.detail && step.kind !== "manual" && `(${step.detail})`].filter(Boolean).join(" "));
    const [figure, change] = [element("strong", {}, showPoints(mark) || "?"), button("Adjust", () => edit(student))];
    change.ariaLabel = `Adjust the mark of ${name}`;
    return [name, counted ? linkTo(counted) : "", mark.steps.length > 1 ? how.join(", ") : "", element("span", {}, mark.stale ? tag("out of date") : "", " ", figure), change];
  };
  /** @type {Columns} */
  const columns = [["Student", "name"], ["Counts", "number"], ["How", "muted prose"], ["Mark", "figure"], ["", "figure"]];
  return students.length ? table(columns, students.map(row)) : muted("There are no students yet.");
}

/**
 * @param {string} route
 * @param {(fetchFile: () => Promise<Response>) => Promise<Blob>} fetchAsShown
 */
function downloads(route, fetchAsShown) {
  const plain = (/** @type {string} */ label, /** @type {string} */ file) => button(label, async () => save(await fetchAsShown(() => call(`${route}/${file}`)), file));
  const [sheet, column, notes] = [input({ type: "file", accept: ".csv,.txt,.tsv" }), input({ class: "long", placeholder: "if there are several" }), element("ul", { id: "sheet-notes" })];
  const withSheet = (/** @type {string} */ path) => {
    const body = sheet.files?.[0];
    if (!body) throw new Error("first choose the sheet that you exported from Moodle or Canvas");
    return fetchAsShown(() => call(`${route}/${path}`, { method: "POST", body }));
  };
  const fill = button("Fill it in", async () => {
    /** @type {{csv: string, notes: string[]}} */
    const filled = JSON.parse(await (await withSheet(`fill?${new URLSearchParams({ column: column.value })}`)).text());
    update(notes, ...filled.notes.map((note) => element("li", {}, sentence(note))));
    save(new Blob(["\ufeff", filled.csv], { type: "text/csv" }), "filled.csv");
  });
  const gradebook = plain("Download the gradebook", "gradebook.csv");
  gradebook.classList.add("primary");
  return card(
    element("h2", {}, "Downloads"),
    element("div", { class: "row" }, gradebook, plain("Save this report", "report.html"), plain("Feedback pages", "feedback.zip"), plain("Sources, for JPlag or Dolos", "sources.zip")),
    element("div", { class: "row" }, labelled("Moodle's worksheet or Canvas's gradebook", sheet), labelled("Canvas's column", column), fill, button("Feedback for Moodle", async () => save(await withSheet("feedback.zip"), "feedback.zip"))),
    notes,
  );
}
