// One submission: its cases as they are judged, and then its feedback.

const MAX_TILES = 1000;

/**
 * @param {ViewContext} context
 * @param {string} id
 */
async function showSubmission({ main, me, signal }, id) {
  const [route, isStaff] = [`submissions/${id}`, me.role !== "student"];
  const [heading, status, warnings] = [element("h2", {}), element("p", { class: "muted", role: "status" }), element("div", { class: "stack" })];
  const [cases, feedback] = [element("div", { id: "cases" }), element("div", { class: "stack", id: "feedback" })];
  const asStudent = input({ type: "checkbox" });
  /** @type {(Brief & Details) | undefined} */
  let submission;
  /** @type {Assignment & Task} */
  let assignment;
  let shown = "";

  const start = (/** @type {Brief} */ { assignment: name, file }) => {
    const home = me.course ? linkToView("assignments", name, `← ${assignment.title}`) : element("a", { href: "#submissions" }, "← All submissions");
    const actions = element("div", { class: "row" }, heading, button("Download", () => download(`${route}/file`, file)));
    const adjustMark = async () => {
      /** @type {{students: StudentMark[]}} */
      const { students } = await read(`${routeOf(name)}/marks`, signal);
      const student = students.find((one) => one.name === submission?.name);
      if (student) adjust(assignment, student, refresh);
    };
    if (isStaff) actions.append(button("Adjust the mark", adjustMark), button("For Gradescope", () => download(`${route}/results.json`, "results.json")));
    if (me.role === "admin") {
      const remove = async () => {
        if (!confirm(`Submission ${id} and its result will be deleted for good.`)) return;
        await call(route, { method: "DELETE" });
        home.click();
      };
      actions.append(button("Rejudge", () => rejudge(`${routeOf(name)}/rejudge?id=${id}`).then(refresh)), button("Delete", remove));
    }
    const choice = isStaff ? element("label", { class: "muted" }, asStudent, " Leave out the hidden cases, as the student's feedback does") : "";
    const again = isStaff ? sourceOf(route, signal) : card(dropZone("Drop or choose another file", "", signal, (next) => submit(next, { me, assignment: name })));
    main.append(home, warnings, card(actions, status, cases, choice), feedback, again);
  };
  const refresh = async () => {
    /** @type {Brief & Details} */
    const now = await read(route, signal);
    if (!submission) {
      assignment = await read(routeOf(now.assignment), signal);
      start(now);
    }
    submission = now;
    const facts = [isStaff && now.name, now.file, showDateTime(now.received)].filter(Boolean).join(" · ");
    update(heading, `Submission ${id} `, element("span", { class: "muted" }, facts));
    update(status, describe(now));
    update(warnings, ...warningsOn(now).map((text) => notice(text)));
    update(cases, ...tilesOf(now, assignment));
    const wanted = JSON.stringify([now.run, asStudent.checked]);
    if (now.run && wanted !== shown) {
      const page = await readPage(`${route}/${isStaff && !asStudent.checked ? "full-feedback" : "feedback"}`, signal);
      feedback.replaceChildren(...notesOn(now, isStaff), ...page);
      shown = wanted;
    }
  };
  asStudent.addEventListener("change", () => refresh().catch(showFailure));
  // A judged submission still changes, with its deadline or its cases.
  await poll(() => (submission?.status === "done" || submission?.paused ? 2000 : 300), signal, refresh);
}

/** @param {Brief & Details} submission */
function describe({ status, ahead, progress, run, paused }) {
  const waiting = paused ? "Kept, and waiting until the teacher has fixed the assignment." : ahead ? `Queued, with ${ahead} ahead.` : "Queued, and next in line.";
  const state = {
    queued: waiting,
    running: progress && progress.cases.length < progress.total ? `Judging: ${progress.cases.length} of ${progress.total} cases.` : "Judging.",
    done: "Judged.",
  }[status];
  return state + (run && status !== "done" ? " The earlier result stands until then." : "");
}

/** @param {Brief} submission */
function warningsOn({ late, penalty, unusable, stale }) {
  const cost = penalty === 100 ? "it does not count" : `it loses ${penalty}% of its score`;
  const all = [
    late && `This came after the deadline, so ${cost}`,
    unusable && "This holds nothing that could be judged, so it does not count",
    stale && "This result is of other cases or settings than today's",
  ];
  return all.filter((text) => typeof text === "string");
}

/**
 * Makes a card that shows the files that were sent.
 * @param {string} route
 * @param {AbortSignal} signal
 */
function sourceOf(route, signal) {
  const node = element("section", { class: "card", id: "source" }, element("h2", {}, "Source"));
  const show = (/** @type {{files: {name: string, text: string | null}[], more: number}} */ { files, more }) => {
    for (const { name, text } of files) {
      const lines = text?.split("\n").map((line) => element("span", {}, `${line}\n`));
      const content = lines ? element("pre", { class: "source", tabindex: 0 }) : muted("It is not text, or is too large to show.");
      lines?.forEach((line) => content.append(line));
      node.append(element("details", files.length <= 3 ? { open: true } : {}, element("summary", {}, name), content));
    }
    if (more) node.append(muted(`And ${more} more files, which are in the download.`));
  };
  read(`${route}/source`, signal).then(show, (error) => node.append(muted(sentence(error.message))));
  return node;
}

/**
 * @param {Brief & Details} submission
 * @param {Task} task
 */
function tilesOf({ status, progress, run, hidden, unusable, held_back: isHeldBack }, task) {
  if (unusable && status === "done") return [];
  const known = (status === "done" ? run : progress)?.cases ?? [];
  const verdicts = new Map(known.map(({ name, verdict }) => [name, verdict]));
  const names = status === "done" ? [...verdicts.keys()] : task.cases;
  const tile = (/** @type {string} */ title, /** @type {string} */ kind) => {
    const face = kind === "waiting" ? "·" : kind;
    return element("li", { class: `badge ${kind}`, title, "aria-label": `${title}: ${kind}` }, face);
  };
  const hiddenVerdicts =
    status === "done"
      ? Object.entries(hidden).flatMap(([verdict, count]) => Array(count).fill(verdict))
      : Array(task.hidden_cases).fill("waiting");
  const list = (/** @type {HTMLElement[]} */ tiles) => element("ul", { class: "tiles" }, ...tiles);
  const parts = [list(names.slice(0, MAX_TILES).map((name) => tile(name, verdicts.get(name) ?? "waiting")))];
  if (hiddenVerdicts.length) {
    const tiles = hiddenVerdicts.slice(0, MAX_TILES).map((kind) => tile("A hidden case", kind));
    parts.push(element("p", { class: "muted small caption" }, "Hidden cases, in no order"), list(tiles));
  }
  if (isHeldBack && !hiddenVerdicts.length) parts.push(muted("The results of the hidden cases are held back until the deadline."));
  if (Math.max(names.length, hiddenVerdicts.length) > MAX_TILES) parts.push(muted(`Only the first ${MAX_TILES} are drawn.`));
  return parts;
}

/**
 * Returns the notices that are shown above the feedback.
 * @param {Brief & Details} submission
 * @param {boolean} isStaff
 */
function notesOn({ notes, run }, isStaff) {
  const unjudged = run?.cases.find(({ verdict }) => verdict === "JE");
  const all = [...(unjudged && isStaff ? [`Could not judge ${unjudged.name}: ${unjudged.message}`] : []), ...notes];
  const items = all.map((note) => element("li", {}, note));
  return items.length ? [element("section", { class: "card notice" }, element("ul", {}, ...items))] : [];
}
