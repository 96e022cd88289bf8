// A list of submissions, a page at a time.

const PAGE_SIZE = 50;

/**
 * Shows the staff the submissions to every assignment.
 * @param {ViewContext} context
 */
async function showSubmissions(context) {
  const list = submissionList(context, "submissions");
  context.main.append(list.node);
  await poll(2000, context.signal, () => list.refresh());
}

/**
 * @param {ViewContext} context
 * @param {string} route
 */
function submissionList({ me, signal }, route) {
  const [list, filter] = [element("div", { id: "list" }), input({ type: "search", class: "long", placeholder: "any part of a name or an id" })];
  /** @type {number[]} This stack holds the `before` id of each page that was visited. */
  let pages = [];
  let last = 0;
  /** @type {number | undefined} */
  let counted;
  const goToPage = (/** @type {number[]} */ to) => {
    pages = to;
    return refresh(counted);
  };
  const newer = button("Newer", () => goToPage(pages.slice(0, -1)));
  const older = button("Older", () => goToPage([...pages, last]));
  const query = () => String(new URLSearchParams({ limit: String(PAGE_SIZE), search: filter.value, ...(pages.length && { before: String(pages.at(-1)) }) }));
  /** @param {number} [countedId] */
  const refresh = async (countedId) => {
    const asked = query();
    /** @type {{submissions: Brief[], next: string | null}} */
    const { submissions, next } = await read(`${route}?${asked}`, signal);
    if (asked !== query()) return;
    [counted, last, older.hidden, newer.hidden] = [countedId, submissions.at(-1)?.id ?? 0, !next, !pages.length];
    const shown = { Student: me.role !== "student", Assignment: route === "submissions" };
    const none = muted(filter.value ? "Nobody with that in their name has submitted." : "Nothing has been submitted yet.");
    update(list, submissions.length ? submissionTable(submissions, shown, counted) : none);
  };
  filter.addEventListener("input", () => goToPage([]).catch(showFailure));
  newer.hidden = older.hidden = true;
  const tools = element("div", { class: "row" }, element("h2", {}, "Submissions"), me.role === "student" ? "" : labelled("Student", filter), newer, older);
  return { node: card(tools, list), refresh };
}

/**
 * @param {Brief[]} submissions
 * @param {Record<string, boolean>} shown This says, by heading, which of the optional columns to show.
 * @param {number} [countedId]
 */
function submissionTable(submissions, shown, countedId) {
  /** @type {Columns} */
  const columns = [["No.", "number"], ["Assignment", ""], ["Student", "name"], ["File", "file"], ["Sent", "wide-only"], ["Verdict", ""], ["Score", "figure"]];
  const isShown = (/** @type {unknown} */ _, /** @type {number} */ at) => shown[columns[at][0]] ?? true;
  const row = (/** @type {Brief} */ submission) => {
    const { id, assignment, name, file, received, status, verdict, late, penalty, stale, unusable, held_back: isHeldBack } = submission;
    const isVoid = unusable || penalty === 100;
    const tags = [
      status !== "done" && tag(status),
      late && tag(penalty === 100 ? "too late" : penalty ? `late, −${penalty}%` : "late"),
      unusable && tag("nothing to judge"),
      stale && tag("old cases"),
      id === countedId && verdict && !unusable && tag("counts", "counts"),
    ];
    const state = element("span", {}, verdict ? badge(verdict) : "", isHeldBack && verdict && !unusable ? tag("open cases", "plain") : "", ...tags.filter((one) => one instanceof Node));
    const score = isVoid ? "does not count" : isHeldBack ? "held back" : showPoints(submission);
    const cells = [linkTo(submission), assignment, name, element("span", { title: file }, file), element("time", {}, showDateTime(received)), state];
    return [...cells, element("span", { class: isVoid || isHeldBack ? "muted" : "" }, score)].filter(isShown);
  };
  return table(columns.filter(isShown), submissions.map(row));
}
