// A mark, how it came about, and the rules behind it.

/** @param {Step} step */
function showStepPoints({ kind, points }) {
  if (points === null) return "not yet";
  if (points === 0 && ["extension", "adjustment"].includes(kind)) return "";
  if (kind === "judged" || points === 0) return showFigure(points);
  return points < 0 ? `−${showFigure(-points)}` : `+${showFigure(points)}`;
}

/** @param {Mark} mark */
function stepTable({ steps }) {
  const rows = steps.map((step) => {
    const { title, detail, signature } = step;
    const signed = signature ? element("span", { class: "muted small" }, ` ${signature.by}, ${showDateTime(signature.at)}`) : "";
    const cells = [element("td", { class: "prose" }, detail, signed), element("td", { class: "figure" }, showStepPoints(step))];
    return element("tr", {}, element("th", { scope: "row" }, title), ...cells);
  });
  return element("table", { class: "steps" }, element("tbody", {}, ...rows));
}

/**
 * Returns what a student is shown in place of a mark, if they have none.
 * @param {NonNullable<Assignment["own"]>} own
 */
function whyNoMark({ counted, mark, held_back: isHeldBack, submissions }) {
  if (isHeldBack) return "Mark held back until the deadline";
  if (counted?.unusable) return "Nothing that you sent could be judged";
  if (counted && counted.score === null) return "No mark until it is judged";
  if (mark.score === null && counted) return "No mark until it is marked by hand";
  return submissions || mark.score ? null : "Nothing sent yet";
}

/** @param {Assignment} assignment */
function showRules({ mark, due, late_penalty: penalty }) {
  const late = penalty === null ? "late work does not count" : `late work loses ${penalty}% for each day begun`;
  return `${due ? `Due ${new Date(due).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" })}` : "No deadline"} · the ${mark} submission counts${due ? ` · ${late}` : ""}`;
}
