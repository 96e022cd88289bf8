// One submission: its cases as they are judged, and then its feedback.

const MAX_TILES = 1000;

/**
 * @param {ViewContext} context
 * @param {string} id
 */
async function showSubmission({ main, me, signal }, id) {
  const [heading, status] = [element("h2", {}), element("p", { class: "muted", role: "status" })];
  const [cases, feedback] = [element("div", { id: "cases" }), element("div", { class: "stack", id: "feedback" })];
  const back = element("a", { href: "#submissions" }, "← All submissions");
  const actions = element("div", { class: "row" }, heading);
  let file = "";
  actions.append(button("Download", async () => save(await (await call(`submissions/${id}/file`)).blob(), file)));
  if (me.role === "admin") actions.append(button("Rejudge", () => rejudge(`id=${id}`).then(follow)));

  let shownRun = "null";
  const follow = () =>
    poll(300, signal, async () => {
      /** @type {Brief & Details} */
      const submission = await read(`submissions/${id}`, signal);
      if (!back.isConnected) main.append(back, card(actions, status, cases), feedback);
      file = submission.file;
      update(heading, `Submission ${id} `, element("span", { class: "muted" }, `${file} · ${showDateTime(submission.received)}`));
      update(status, describe(submission));
      update(cases, ...tilesOf(submission, me));
      if (JSON.stringify(submission.run) !== shownRun) {
        feedback.replaceChildren(...notesOn(submission, me), ...(await readPage(`submissions/${id}/feedback`, signal)));
        shownRun = JSON.stringify(submission.run);
      }
      return submission.status === "done";
    });
  await follow();
}

/** @param {Brief & Details} submission */
function describe({ status, ahead, progress, run, late }) {
  const state = {
    queued: ahead ? `Queued, with ${ahead} ahead.` : "Queued, and next in line.",
    running: progress && progress.cases.length < progress.total ? `Judging: ${progress.cases.length} of ${progress.total} cases.` : "Judging.",
    done: "Judged.",
  }[status];
  const old = run && status !== "done" ? " The earlier result stands until then." : "";
  return state + old + (late ? " It came after the deadline, so it does not count." : "");
}

/**
 * @param {Brief & Details} submission
 * @param {Me} me
 */
function tilesOf({ status, progress, run, hidden }, me) {
  const known = (status === "done" ? run : progress)?.cases ?? [];
  const verdicts = new Map(known.map(({ name, verdict }) => [name, verdict]));
  const names = status === "done" ? [...verdicts.keys()] : me.cases;
  const tile = (/** @type {string} */ title, /** @type {string} */ kind) => {
    const face = kind === "waiting" ? "·" : kind;
    return element("li", { class: `badge ${kind}`, title, "aria-label": `${title}: ${kind}` }, face);
  };
  const hiddenVerdicts =
    status === "done"
      ? Object.entries(hidden).flatMap(([verdict, count]) => Array(count).fill(verdict))
      : Array(me.hidden_cases).fill("waiting");
  const list = (/** @type {HTMLElement[]} */ tiles) => element("ul", { class: "tiles" }, ...tiles);
  const parts = [list(names.slice(0, MAX_TILES).map((name) => tile(name, verdicts.get(name) ?? "waiting")))];
  if (hiddenVerdicts.length) {
    const tiles = hiddenVerdicts.slice(0, MAX_TILES).map((kind) => tile("A hidden case", kind));
    parts.push(element("p", { class: "muted small caption" }, "Hidden cases, in no order"), list(tiles));
  }
  if (Math.max(names.length, hiddenVerdicts.length) > MAX_TILES) parts.push(muted(`Only the first ${MAX_TILES} are drawn.`));
  return parts;
}

/**
 * Returns the notices that are shown above the feedback.
 * @param {Brief & Details} submission
 * @param {Me} me
 */
function notesOn({ notes, run, stale }, me) {
  const unjudged = run?.cases.find(({ verdict }) => verdict === "JE");
  const all = [
    ...(stale ? ["This result is of other cases or settings than today's."] : []),
    ...(unjudged && me.role === "admin" ? [`Could not judge ${unjudged.name}: ${unjudged.message}`] : []),
    ...notes,
  ];
  const items = all.map((note) => element("li", {}, note));
  return items.length ? [element("section", { class: "card notice" }, element("ul", {}, ...items))] : [];
}
