// The staff's view of the queue.

/**
 * @typedef {object} Queue
 * @property {number} length
 * @property {(Brief & {judged: number, worker: string | null})[]} submissions
 * @property {{connected: boolean, idle_jobs: number, trouble: string | null} | null} cluster
 */

/** @param {ViewContext} context */
async function showQueue({ main, me, signal }) {
  const [heading, notices, list] = [element("h2", {}, "Queue"), element("div", { class: "stack" }), element("div", { id: "list" })];
  const everything = button("Rejudge everything", () => (confirm("Judge every submission again?") ? rejudge("rejudge") : undefined));
  main.append(notices, card(element("div", { class: "row" }, heading, me.role === "admin" ? everything : ""), list));
  await poll(1000, signal, async () => {
    /** @type {Queue} */
    const { length, submissions, cluster } = await read("queue", signal);
    const running = submissions.filter(({ status }) => status === "running").length;
    const idle = cluster?.connected ? ` · ${cluster.idle_jobs} idle in the cluster` : "";
    update(heading, "Queue", element("span", { class: "muted" }, `${running} running · ${length - running} waiting${idle}`));
    const lacksWorkers = cluster?.connected && !cluster.trouble && length > 0 && !running && !cluster.idle_jobs;
    update(
      notices,
      cluster?.trouble ? notice(`${cluster.trouble}. Submissions are kept, and wait.`) : "",
      lacksWorkers ? notice("No worker is judging. Start one with docket worker.") : "",
    );
    const rows = submissions.map((submission) => {
      const { assignment, name, file, status, judged, worker, verdict } = submission;
      const state = status === "running" ? `${judged} cases judged${worker ? ` on ${worker}` : ""}` : "waiting";
      return [linkTo(submission), name, me.course ? `${assignment}: ${file}` : file, state + (verdict ? " (rejudge)" : "")];
    });
    const more = length > rows.length ? muted(`And ${length - rows.length} more.`) : "";
    /** @type {Columns} */
    const columns = [["No.", "number"], ["Student", "name"], ["File", "file"], ["State", ""]];
    update(list, rows.length ? table(columns, rows) : muted("Nothing is waiting."), more);
  });
}
