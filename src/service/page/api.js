// The server's API. http/openapi.yaml describes these types.

/**
 * @typedef {object} Brief
 * @property {number} id
 * @property {string} name
 * @property {"queued" | "running" | "done"} status
 * @property {string} file
 * @property {string} received
 * @property {boolean} late
 * @property {string | null} verdict
 * @property {number | null} score
 * @property {number | null} max_score
 * @property {boolean} stale
 */
/** @typedef {{name: string, verdict: string, message?: string}} CaseVerdict */
/**
 * @typedef {object} Details
 * @property {number | null} ahead
 * @property {{total: number, cases: CaseVerdict[]} | null} progress
 * @property {{cases: CaseVerdict[]} | null} run
 * @property {Record<string, number>} hidden
 * @property {string[]} notes
 */
/**
 * @typedef {object} Me
 * @property {"student" | "admin"} role
 * @property {string | null} name
 * @property {Brief | null} counted
 * @property {string} mark
 * @property {string | null} deadline
 * @property {number} upload_limit
 * @property {string | null} submitted
 * @property {{cpu_ms: number, memory_kib: number}} limits
 * @property {string[]} cases
 * @property {number} hidden_cases
 */

class ApiError extends Error {
  /**
   * @param {number} status The status is 0 if the server could not be reached.
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  get isTransient() {
    return [0, 429, 502, 503, 504].includes(this.status);
  }
}

/** The token lasts only as long as the tab, since a classroom's computers are shared. */
const storedToken = {
  key: `docket ${location.pathname}`,
  get() {
    return sessionStorage.getItem(this.key);
  },
  /** @param {string | null} token */
  set(token) {
    if (token === null) sessionStorage.removeItem(this.key);
    else sessionStorage.setItem(this.key, token);
  },
};

/**
 * Calls the API. The route is relative to the page, so that a proxy may serve it all under any path.
 * @param {string} route
 * @param {{method?: string, body?: BodyInit, headers?: Record<string, string>, signal?: AbortSignal}} options
 */
async function call(route, options = {}) {
  const headers = { ...options.headers, authorization: `Bearer ${storedToken.get()}` };
  const reply = await fetch(`api/${route}`, { ...options, headers }).catch(() => {
    options.signal?.throwIfAborted();
    throw new ApiError(0, "the server cannot be reached");
  });
  if (reply.ok) return reply;
  const body = await reply.json().catch(() => ({}));
  throw new ApiError(reply.status, body.error ?? `the server answers ${reply.status} ${reply.statusText}`);
}

/**
 * @param {string} route
 * @param {AbortSignal} signal
 */
async function read(route, signal) {
  return (await call(route, { signal })).json();
}

/**
 * Fetches one of the server's own pages, and returns the children of its `main`. Their scripts do not run.
 * @param {string} route
 * @param {AbortSignal} signal
 */
async function readPage(route, signal) {
  const page = new DOMParser().parseFromString(await (await call(route, { signal })).text(), "text/html");
  page.getElementById("theme")?.remove();
  return [...page.querySelectorAll("main > *, #results-data, #details-data")];
}

/**
 * Uploads a file. Every try has the same key, so the server keeps one submission even if its reply was lost.
 * @param {File} file
 * @param {string} name
 * @returns {Promise<number>}
 */
async function submit(file, name) {
  const body = new FormData();
  body.append("name", name);
  body.append("file", file);
  const headers = { "idempotency-key": crypto.getRandomValues(new Uint32Array(4)).join("-") };
  for (let tries = 1; ; tries++) {
    try {
      return (await (await call("submissions", { method: "POST", body, headers })).json()).id;
    } catch (error) {
      if (!(error instanceof ApiError && error.isTransient) || error.status === 429 || tries === 10) throw error;
      await pause(1000);
    }
  }
}

/** @param {number} ms */
function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * Repeats `refresh` until it returns true or the view is left, and keeps trying while the server restarts.
 * @param {number} ms
 * @param {AbortSignal} signal
 * @param {() => Promise<boolean | void>} refresh
 */
async function poll(ms, signal, refresh) {
  for (let wasOffline = false; !signal.aborted; await pause(wasOffline || document.hidden ? Math.max(ms, 2000) : ms)) {
    try {
      const isDone = await refresh();
      if (wasOffline) announce("");
      wasOffline = false;
      if (isDone) return;
    } catch (error) {
      if (!(error instanceof ApiError && error.isTransient)) throw error;
      wasOffline = true;
      announce(`${error.message}; trying again`);
    }
  }
}
