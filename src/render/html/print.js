// The results on paper. The grid holds only what is in sight, so a print gets tables of its own.

const PRINTED_ROWS = 2500;
const PRINTED_RESULTS = 12_000;
/** So many columns fit across a sheet, when they hold a verdict alone, and when they hold its time or its value too. */
const PRINTED_COLUMNS = { narrow: 12, wide: 4 };

/**
 * Returns tables of the grid's view, after a line that says what they leave out.
 * @param {Grid} grid
 * @param {string[]} filters
 */
function printedResults(grid, filters) {
  const rows = [...grid.rows.keys()].slice(0, PRINTED_ROWS);
  const isSummed = rows.length * grid.columns.length > PRINTED_RESULTS;
  const table = (/** @type {string[]} */ headings, /** @type {(row: number) => Node[]} */ cellsOf) => {
    const names = headings.map((name) => element("th", { scope: "col" }, element("span", {}, name)));
    const head = element("tr", { class: grid.isUpright && !isSummed ? "upright" : "" }, element("th", { scope: "col" }, grid.corner), ...names);
    const body = rows.map((row) => element("tr", {}, grid.rowHeading(row, grid.rowLabels.names), ...cellsOf(row)));
    return element("table", {}, element("thead", {}, head), element("tbody", {}, ...body));
  };
  const tally = (/** @type {number} */ row) => {
    const cells = grid.columns.map((_, column) => grid.cellAt(row, column)).filter((cell) => grid.view.matches(cell.run, cell.case));
    const verdicts = cells.map((cell) => grid.results.runs[cell.run].verdicts[cell.case]);
    const counts = Object.keys(grid.results.meanings).map((kind) => ({ kind, count: verdicts.filter((verdict) => verdict === kind).length }));
    return [element("td", {}, counts.flatMap(({ kind, count }) => (count ? [`${showCount(count)} ${kind}`] : [])).join(", "))];
  };
  const width = grid.rowsAreRuns ? PRINTED_COLUMNS.narrow - (grid.results.objective ? 3 : 0) : PRINTED_COLUMNS.wide;
  const part = (/** @type {number} */ number) => {
    const columns = [...grid.columns.keys()].slice(number * width, (number + 1) * width);
    const headings = columns.map((column) => grid.columnLabels.names[grid.columns[column]]);
    return table(headings, (row) => columns.map((column) => element("td", {}, ...grid.contents(grid.cellAt(row, column)))));
  };
  const remarks = [
    ...filters,
    rows.length < grid.rows.length && `Only the first ${showCount(rows.length)} of ${showCount(grid.rows.length, "row")} are printed.`,
    isSummed && "There are too many results to print singly, so each row counts its verdicts.",
  ];
  const tables = isSummed ? [table(["Verdicts"], tally)] : Array.from({ length: Math.ceil(grid.columns.length / width) }, (_, number) => part(number));
  return [element("p", { class: "small" }, remarks.filter(Boolean).join(" ")), ...tables];
}

/**
 * Calls `prepare` before a print and `restore` after it.
 * @param {() => void} prepare
 * @param {() => void} restore
 * @param {AbortSignal} [signal]
 */
function aroundPrinting(prepare, restore, signal) {
  addEventListener("beforeprint", prepare, { signal });
  addEventListener("afterprint", restore, { signal });
  // A browser's print preview for developers changes the medium, and sends neither event.
  matchMedia("print").addEventListener("change", ({ matches }) => (matches ? prepare() : restore()), { signal });
}
