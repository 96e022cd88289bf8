// The chosen result: its measurements, its message, and the answer beside the output.

/** @typedef {{number: number | null, before: string, marked?: string, after?: string, differs?: boolean}} Line */

/**
 * @param {Results} results
 * @param {string[]} details Each line is one JSON value.
 * @param {Cell | null} cell
 */
function showDetail(results, details, cell) {
  const card = byId("detail", HTMLElement);
  if (!cell) return card.replaceChildren(element("p", { class: "muted" }, "Nothing matches."));
  const run = results.runs[cell.run];
  const [verdict, cpu, memory] = [run.verdicts[cell.case], run.cpuMs[cell.case], run.memoryKib[cell.case]];
  /** @type {{message: string, description?: string, titles: string[], panes: number[]}} */
  const { message, description, titles, panes } = JSON.parse(details[run.details[cell.case]]);
  const [value, best] = [run.values[cell.case] ?? null, results.best[cell.case] ?? null];
  const facts = [
    results.meanings[verdict],
    verdict === "PC" && `${showShare(run.scores[cell.case])} of the credit`,
    value !== null && `value ${showValue(value)}`,
    best !== null && `best ${showValue(best)}`,
    value !== null && `score ${showShare(run.scores[cell.case])}`,
    cpu !== null && `${showTime(cpu)} of ${showTime(run.limitMs)}`,
    memory !== null && `${(memory / 1024).toFixed(1)} MiB`,
  ];
  card.replaceChildren(
    element("h2", {}, badge(verdict), ` ${results.cases[cell.case]} `, element("span", { class: "muted" }, runName(run))),
    element("p", { class: "muted" }, facts.filter(Boolean).join(" · ")),
  );
  const data = results.dataNames.flatMap((name, index) => {
    const figure = run.data[index][cell.case];
    return figure === null ? [] : [`${name} = ${showValue(figure)}`];
  });
  if (data.length) card.append(element("p", {}, data.join(" · ")));
  if (results.dataLeftOut) card.append(element("p", { class: "muted small" }, `The page leaves out ${showCount(results.dataLeftOut, "rarer name")} of data. The JSON report has all.`));
  if (description) card.append(element("p", {}, description));
  if (message) card.append(element("pre", { class: "message" }, message));
  if (panes.length) {
    const figures = panes.map((line, index) => pane(titles[index], JSON.parse(details[line])));
    card.append(element("div", { class: "panes" }, ...figures));
  }
  if (run.explanation) card.append(element("p", { class: "muted small" }, `Mark ${run.mark}: ${run.explanation}`));
  if (run.groups.length) card.append(element("p", { class: "muted small" }, `Groups: ${run.groups.join(" · ")}`));
}

/**
 * @param {string} title
 * @param {Line[]} lines
 */
function pane(title, lines) {
  const shown = lines.map((line) => {
    const mark = line.marked === undefined ? [] : [element("mark", {}, ...(line.marked ? [line.marked] : []))];
    const attributes = { class: line.differs ? "differs" : "", "data-number": line.number ?? "" };
    return element("p", attributes, line.before, ...mark, line.after ?? "");
  });
  return element("figure", { class: "pane", ...(!lines.length && { hidden: "" }) }, element("figcaption", {}, title), element("div", {}, ...shown));
}
