// Sends a file, and keeps what became of it in view, whichever view is shown.

const RETRY_MS = 1000;

/** A sign-out aborts the uploads that are still being tried, so that none goes under the next person's token. */
let uploads = new AbortController();
let unsentCount = 0;

/**
 * Uploads a file, for as long as the server is away. Every try has the same key, so the server keeps one submission
 * even if its reply was lost.
 * @param {File} file
 * @param {{me: Me, assignment: string, name?: string}} destination
 */
async function submit(file, { me, assignment, name = "" }) {
  const [outbox, line, giveUp] = [byId("outbox", HTMLElement), element("p", {}), new AbortController()];
  const show = (/** @type {string} */ text, /** @type {string} */ label) => {
    const dismiss = button(label, () => {
      giveUp.abort();
      line.remove();
    });
    update(line, element("span", {}, element("strong", {}, "NOT submitted"), text), dismiss);
    if (!line.isConnected) outbox.append(line);
  };
  const headers = { "idempotency-key": crypto.getRandomValues(new Uint32Array(4)).join("-") };
  const signal = AbortSignal.any([uploads.signal, giveUp.signal]);
  outbox.querySelectorAll(".failed").forEach((old) => old.remove());
  unsentCount++;
  try {
    if (file.size > me.upload_limit) throw new Error(`it is larger than ${showSize(me.upload_limit)}`);
    // The file is read once, since a browser refuses to send one that has been saved again meanwhile.
    const body = new FormData();
    body.append("name", name);
    body.append("file", new Blob([await file.arrayBuffer()]), file.name);
    for (;;) {
      try {
        const { id } = await (await call(`${routeOf(assignment)}/submissions`, { method: "POST", body, headers, signal })).json();
        line.remove();
        location.hash = `submissions/${id}`;
        return;
      } catch (error) {
        if (!(error instanceof ApiError && error.isTransient) || error.status === 429) throw error;
        show(` yet: ${file.name}, since ${error.message}. Keep this tab open, and it is sent as soon as it can be.`, "Give up");
        await pause(RETRY_MS);
      }
    }
  } catch (error) {
    if (signal.aborted) return line.remove();
    line.className = "failed";
    show(`: ${file.name}, since ${error instanceof Error ? error.message : error}.`, "Dismiss");
  } finally {
    unsentCount--;
  }
}

function abortUploads() {
  uploads.abort();
  uploads = new AbortController();
  byId("outbox", HTMLElement).replaceChildren();
}

addEventListener("beforeunload", (event) => {
  if (unsentCount) event.preventDefault();
});
