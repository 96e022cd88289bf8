// The first view: a place to drop a file, and the submissions so far.

/** @param {ViewContext} context */
async function showSubmissions({ main, me, signal }) {
  const isTeacher = me.role === "admin";
  const sender = input({ class: "long", placeholder: "a student's name" });
  const send = async (/** @type {File} */ file) => {
    if (file.size > me.upload_limit) throw new Error(`${file.name} is larger than ${showSize(me.upload_limit)}`);
    if (isTeacher && !sender.value.trim()) {
      sender.focus();
      throw new Error("first say whose submission it is");
    }
    location.hash = `submissions/${await submit(file, sender.value)}`;
  };
  const wanted = { programs: "a source file, or a zip of sources", outputs: "a zip of outputs" }[me.submitted ?? ""];
  const rules = [
    `Up to ${showSize(me.upload_limit)}`,
    `${showTime(me.limits.cpu_ms)} and ${showSize(me.limits.memory_kib * 1024)} a case`,
    `the ${me.mark} submission counts${me.deadline ? `, until ${showDateTime(me.deadline)}` : ""}`,
  ];
  const zone = dropZone(`Drop or choose ${wanted ?? "a source file or a zip"}`, rules.join(" · "), signal, send);
  const [top, list] = [element("header", {}), element("div", { id: "list" })];
  const filter = input({ type: "search", class: "long", placeholder: "everyone" });
  /** @type {number[]} This stack holds the `before` id of each page that was visited. */
  let pages = [];
  let last = 0;
  const goToPage = (/** @type {number[]} */ to) => {
    pages = to;
    return refresh();
  };
  const newer = button("Newer", () => goToPage(pages.slice(0, -1)));
  const older = button("Older", () => goToPage([...pages, last]));
  const labelled = (/** @type {string} */ text, /** @type {Node} */ field) => (isTeacher ? element("label", { class: "muted" }, text, field) : "");
  const tools = element("div", { class: "row" }, element("h2", {}, "Submissions"), labelled("Student ", filter), newer, older);
  main.append(isTeacher ? "" : top, card(labelled("Submit for ", sender), zone), card(tools, list));

  const query = () => String(new URLSearchParams({ limit: "50", name: filter.value, ...(pages.length && { before: String(pages.at(-1)) }) }));
  const refresh = async () => {
    const asked = query();
    /** @type {{submissions: Brief[], next: string | null}} */
    const { submissions, next } = await read(`submissions?${asked}`, signal);
    /** @type {Me} */
    const { counted } = isTeacher ? me : await read("me", signal);
    if (asked !== query()) return;
    [last, older.hidden, newer.hidden] = [submissions.at(-1)?.id ?? 0, !next, !pages.length];
    update(top, element("h1", {}, me.name ?? ""), markOf(counted));
    const none = muted(filter.value ? "Nobody has submitted under exactly that name." : "Nothing has been submitted yet.");
    update(list, submissions.length ? submissionTable(submissions, isTeacher, counted?.id) : none);
  };
  filter.addEventListener("input", () => goToPage([]).catch(showFailure));
  newer.hidden = older.hidden = true;
  await poll(2000, signal, refresh);
}

/** @param {Brief | null} counted */
function markOf(counted) {
  if (!counted) return muted("No mark yet");
  const figure = counted.score === null ? element("span", {}, "No mark until it is judged") : element("strong", {}, showPoints(counted));
  return element("p", { class: "mark" }, figure, element("br", {}), element("span", { class: "muted" }, "from ", linkTo(counted)));
}

/**
 * @param {Brief[]} submissions
 * @param {boolean} hasNames
 * @param {number} [countedId]
 */
function submissionTable(submissions, hasNames, countedId) {
  const row = (/** @type {Brief} */ submission) => {
    const { id, name, file, received, status, verdict, late, stale } = submission;
    const tags = [status !== "done" && status, late && "late", stale && "old cases", id === countedId && verdict && "counts"];
    const marks = tags.flatMap((tag) => (tag ? [element("span", { class: `tag ${tag}` }, tag)] : []));
    const state = element("span", {}, verdict ? badge(verdict) : "", ...marks);
    return [linkTo(submission), ...(hasNames ? [name] : []), file, element("time", {}, showDateTime(received)), state, showPoints(submission)];
  };
  /** @type {[string, string][]} */
  const columns = [["No.", "number"], ["Student", ""], ["File", ""], ["Sent", "wide-only"], ["Verdict", ""], ["Score", "figure"]];
  return table(columns.filter(([heading]) => hasNames || heading !== "Student"), submissions.map(row));
}
