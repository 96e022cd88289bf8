// The teacher's views of the whole class: its marks, and the queue.

/** @param {ViewContext} context */
async function showClass({ main, me, signal }) {
  const choices = ["best", "latest"].map((value) => element("option", { value, ...(value === me.mark && { selected: true }) }, value));
  const policy = /** @type {HTMLSelectElement} */ (element("select", { id: "policy" }, ...choices));
  const [deadline, skips] = [input({ type: "datetime-local", class: "long" }), input({ type: "checkbox", id: "skips" })];
  const report = element("div", { class: "stack" });
  const query = () => {
    const until = deadline.value ? { deadline: new Date(deadline.value).toISOString() } : undefined;
    return new URLSearchParams({ mark: policy.value, skip_unjudged: String(skips.checked), ...until });
  };
  let shown = new AbortController();
  const refresh = async () => {
    shown.abort();
    shown = new AbortController();
    const either = AbortSignal.any([signal, shown.signal]);
    report.replaceChildren(...(await readPage(`report.html?${query()}`, either)));
    startExplorer(either);
  };
  const download = (/** @type {string} */ label, /** @type {string} */ name) =>
    button(label, async () => save(await (await call(`${name}?${query()}`)).blob(), name));
  const gradebook = download("Download the gradebook", "gradebook.csv");
  gradebook.classList.add("primary");
  const form = element(
    "form",
    {},
    element("label", {}, "Count the ", policy),
    element("label", {}, me.deadline ? `In place of ${showDateTime(me.deadline)}, until ` : "Until ", deadline),
    element("label", {}, skips, " Skip unjudged submissions"),
    element("span", { class: "row end" }, button("Refresh", refresh), download("Save this report", "report.html"), gradebook),
  );
  form.addEventListener("change", () => refresh().catch(showFailure));
  form.addEventListener("submit", (event) => event.preventDefault());
  main.classList.remove("narrow");
  main.append(card(form), report);
  await refresh();
}

/**
 * @typedef {object} Queue
 * @property {number} length
 * @property {(Brief & {judged: number, worker: string | null})[]} submissions
 * @property {number} stale
 * @property {number} errors
 * @property {{connected: boolean, idle_jobs: number, trouble: string | null} | null} cluster
 */

/** @param {ViewContext} context */
async function showQueue({ main, me, signal }) {
  const [heading, notices, list] = [element("h2", {}, "Queue"), element("div", { class: "stack" }), element("div", { id: "list" })];
  const everything = button("Rejudge everything", () => (confirm("Judge every submission again?") ? rejudge("") : undefined));
  main.append(notices, card(element("div", { class: "row" }, heading, everything), list));
  await poll(1000, signal, async () => {
    /** @type {Queue} */
    const { length, submissions, stale, errors, cluster } = await read("queue", signal);
    const running = submissions.filter(({ status }) => status === "running").length;
    const idle = cluster?.connected ? ` · ${cluster.idle_jobs} idle in the cluster` : "";
    update(heading, "Queue", element("span", { class: "muted" }, `${running} running · ${length - running} waiting${idle}`));
    const notice = (/** @type {string} */ text, only = "") => {
      const fix = only && button("Rejudge them", () => rejudge(`only=${only}`));
      return element("div", { class: "card notice row" }, element("p", {}, text), fix);
    };
    const lacksWorkers = cluster?.connected && !cluster.trouble && length > 0 && !running && !cluster.idle_jobs;
    update(
      notices,
      cluster?.trouble ? notice(`${cluster.trouble}. Submissions are kept, and wait.`) : "",
      lacksWorkers ? notice("No worker is judging. Start one with docket worker.") : "",
      stale ? notice(`Results of other cases or settings than today's: ${stale}.`, "stale") : "",
      errors ? notice(`Submissions that could not be judged: ${errors}.`, "errors") : "",
    );
    const rows = submissions.map((submission) => {
      const { name, file, status, judged, worker, verdict } = submission;
      const state = status === "running" ? `${judged} of ${me.cases.length} cases${worker ? ` on ${worker}` : ""}` : "waiting";
      return [linkTo(submission), name, file, state + (verdict ? " (rejudge)" : "")];
    });
    const more = length > rows.length ? muted(`And ${length - rows.length} more.`) : "";
    /** @type {[string, string][]} */
    const columns = [["No.", "number"], ["Student", ""], ["File", ""], ["State", ""]];
    update(list, rows.length ? table(columns, rows) : muted("Nothing is waiting."), more);
  });
}
