// The server's API. http/openapi.yaml describes these types.

/**
 * @typedef {object} Brief
 * @property {number} id
 * @property {string} assignment
 * @property {string} name
 * @property {"queued" | "running" | "done"} status
 * @property {string} file
 * @property {string} received
 * @property {boolean} late
 * @property {number} penalty
 * @property {string | null} verdict
 * @property {number | null} score
 * @property {number | null} max_score
 * @property {boolean} stale
 * @property {boolean} unusable
 * @property {boolean} held_back
 */
/** @typedef {{name: string, verdict: string, message?: string}} CaseVerdict */
/**
 * @typedef {object} Details
 * @property {number | null} ahead
 * @property {boolean} paused
 * @property {{total: number, cases: CaseVerdict[]} | null} progress
 * @property {{cases: CaseVerdict[]} | null} run
 * @property {Record<string, number>} hidden
 * @property {string[]} notes
 */
/** @typedef {{role: "student" | "assistant" | "admin", name: string | null, course: boolean, upload_limit: number}} Me */
/** @typedef {{kind: string, title: string, detail: string, points: number | null, signature?: {by: string, at: string}}} Step */
/** @typedef {{score: number | null, max_score: number | null, steps: Step[], stale?: boolean}} Mark */
/** @typedef {{text: string, rejudge: string | null}} Notice */
/** @typedef {{at: string, by: string, name: string | null, text: string}} Change */
/**
 * @typedef {object} Assignment
 * @property {string} name
 * @property {string} title
 * @property {string | null} opens
 * @property {boolean} open
 * @property {string | null} due
 * @property {number | null} late_penalty
 * @property {string} mark
 * @property {number} weight
 * @property {boolean} hold_back
 * @property {boolean} skip_unjudged
 * @property {{name: string, points: number}[]} manual
 * @property {boolean} paused
 * @property {{submissions: number, counted: Brief | null, mark: Mark, held_back: boolean} | null} own
 * @property {Notice[]} notices
 */
/**
 * @typedef {object} Task
 * @property {string | null} statement_html
 * @property {string | null} wanted
 * @property {{cpu_ms: number, memory_kib: number} | null} limits
 * @property {string[]} cases
 * @property {number} hidden_cases
 */
/** @typedef {{assignments: Assignment[], total: number | null, notices: Notice[]}} Listing */

/** A server for one problem calls its assignment this. */
const ONLY_ASSIGNMENT = "main";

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
 * @param {"PUT" | "POST"} method
 * @param {string} route
 * @param {object} value
 */
function send(method, route, value) {
  return call(route, { method, body: JSON.stringify(value), headers: { "content-type": "application/json" } });
}

/** @param {string} assignment */
function routeOf(assignment) {
  return `assignments/${encodeURIComponent(assignment)}`;
}

/** @param {number} ms */
function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * Repeats `refresh` until it returns true or the view is left, and keeps trying while the server restarts.
 * @param {number | (() => number)} interval
 * @param {AbortSignal} signal
 * @param {() => Promise<boolean | void>} refresh
 */
async function poll(interval, signal, refresh) {
  const ms = typeof interval === "number" ? () => interval : interval;
  for (let wasOffline = false; !signal.aborted; await pause(wasOffline || document.hidden ? Math.max(ms(), 2000) : ms())) {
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
