// Pieces that several views are made of.

/** @typedef {{main: HTMLElement, me: Me, signal: AbortSignal}} ViewContext The signal says when the view has been left. */
/** @typedef {[heading: string, kind: string][]} Columns */

/**
 * @param {string} text An empty text clears the message.
 * @param {"good" | "bad"} tone
 */
function announce(text, tone = "bad") {
  byId("alerts", HTMLElement).replaceChildren(text && element("p", { class: tone }, sentence(text)));
}

/** @param {string} text */
function sentence(text) {
  return `${text[0].toUpperCase()}${text.slice(1)}${/[.?\n]/.test(text.slice(-1)) || text.includes("\n") ? "" : "."}`;
}

/** @param {unknown} error */
function showFailure(error) {
  if (error instanceof DOMException && error.name === "AbortError") return;
  if (error instanceof ApiError && error.status === 401) signOut();
  announce(error instanceof Error ? error.message : String(error));
}

/**
 * @param {string} label
 * @param {() => Promise<void> | void} action The button is disabled until the action is done.
 */
function button(label, action) {
  const node = element("button", { type: "button" }, label);
  node.addEventListener("click", async () => {
    node.toggleAttribute("disabled", true);
    announce("");
    await Promise.resolve().then(action).catch(showFailure);
    node.toggleAttribute("disabled", false);
  });
  return node;
}

/**
 * @param {Record<string, string | boolean>} attributes
 * @returns {HTMLInputElement}
 */
function input(attributes) {
  return /** @type {HTMLInputElement} */ (element("input", attributes));
}

/**
 * Makes a file chooser that also accepts a file dropped anywhere on the page.
 * @param {string} title
 * @param {string} hint
 * @param {AbortSignal} signal
 * @param {(file: File) => Promise<void>} take
 */
function dropZone(title, hint, signal, take) {
  const [chooser, heading] = [input({ type: "file" }), element("strong", {}, title)];
  const zone = element("label", { class: "drop" }, chooser, heading, element("span", { class: "muted small" }, hint));
  const receive = async (/** @type {File[]} */ files, hasFolder = false) => {
    if (chooser.disabled || !files.length) return;
    if (files.length > 1 || hasFolder) return announce("send one file; put several, or a folder, in a zip");
    announce("");
    [chooser.disabled, heading.textContent] = [true, `Sending ${files[0].name}…`];
    await take(files[0]).catch(showFailure);
    [chooser.disabled, chooser.value, heading.textContent] = [false, "", title];
  };
  chooser.addEventListener("change", () => receive([...(chooser.files ?? [])]));
  for (const kind of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    const handle = (/** @type {DragEvent} */ event) => {
      zone.classList.toggle("over", kind === "dragover");
      if (kind !== "drop" || !event.dataTransfer) return;
      receive([...event.dataTransfer.files], [...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory));
    };
    addEventListener(kind, handle, { signal });
  }
  return zone;
}

/** @param {(Node | string)[]} children */
function card(...children) {
  return element("section", { class: "card" }, ...children);
}

/** @param {string} text */
function muted(text) {
  return element("p", { class: "muted" }, text);
}

/**
 * @param {Columns} columns
 * @param {(Node | string)[][]} rows
 */
function table(columns, rows) {
  const headings = columns.map(([heading, kind]) => element("th", { class: kind }, heading));
  const cells = (/** @type {(Node | string)[]} */ row) => row.map((cell, at) => element("td", { class: columns[at][1] }, cell));
  const body = element("tbody", {}, ...rows.map((row) => element("tr", {}, ...cells(row))));
  return element("table", { class: "rows" }, element("thead", {}, element("tr", {}, ...headings)), body);
}

/**
 * Replaces an element's children only if they differ, so that polling does not take the focus or a selection away.
 * @param {Element} parent
 * @param {(Node | string)[]} children
 */
function update(parent, ...children) {
  const draft = element("div", {}, ...children);
  if (draft.innerHTML !== parent.innerHTML) parent.replaceChildren(...draft.childNodes);
}

/** @param {string} time */
function showDateTime(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/**
 * Rounds down, so that only a full score shows as one.
 * @param {number} points
 */
function showFigure(points) {
  return String(Math.floor(points * 100 + 1e-9) / 100);
}

/** @param {{score: number | null, max_score: number | null}} points */
function showPoints({ score, max_score: most }) {
  return score === null ? "" : `${showFigure(score)}${most === null ? "" : ` / ${showFigure(most)}`}`;
}

/**
 * @param {string} text
 * @param {string} kind
 */
function tag(text, kind = "") {
  return element("span", { class: `tag ${kind}` }, text);
}

/**
 * @param {string} text
 * @param {Node[]} fields
 */
function labelled(text, ...fields) {
  return element("label", {}, `${text} `, ...fields);
}

/**
 * @param {string} view
 * @param {string} assignment
 * @param {string} text
 */
function linkToView(view, assignment, text) {
  return element("a", { href: `#${view}/${encodeURIComponent(assignment)}` }, text);
}

/**
 * Makes a date and an optional time, in the browser's zone. A date alone means the end of that day.
 * @param {string} label
 */
function deadlineFields(label) {
  const [date, time] = [input({ type: "date", min: "1971-01-01" }), input({ type: "time", "aria-label": `${label}, at` })];
  const twoDigits = (/** @type {number} */ number) => String(number).padStart(2, "0");
  /** @type {{shown: string, value: string | null}} A time that is left as it was keeps its seconds. */
  let given = { shown: "T", value: null };
  return {
    node: element("span", { class: "row" }, labelled(label, date), time),
    get value() {
      if (`${date.value}T${time.value}` === given.shown) return given.value;
      if (!date.value && time.value) throw new Error("the time needs a date");
      return date.value ? new Date(`${date.value}T${time.value || "23:59:59.999"}`).toISOString() : null;
    },
    set value(value) {
      const at = value && new Date(value);
      date.value = at ? `${at.getFullYear()}-${twoDigits(at.getMonth() + 1)}-${twoDigits(at.getDate())}` : "";
      time.value = at ? `${twoDigits(at.getHours())}:${twoDigits(at.getMinutes())}` : "";
      given = { shown: `${date.value}T${time.value}`, value };
    },
  };
}

/**
 * Shows a form in a dialog, which closes once `save` has succeeded.
 * @param {string} title
 * @param {(Node | string)[]} fields
 * @param {() => Promise<void>} save
 */
function ask(title, fields, save) {
  const [dialog, problem] = [document.createElement("dialog"), element("p", { class: "problem", role: "alert" })];
  const buttons = element("div", { class: "row" }, element("button", { class: "primary" }, "Save"), button("Cancel", () => dialog.close()));
  const form = element("form", { class: "stack" }, element("h2", {}, title), ...fields, problem, buttons);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    save().then(() => dialog.close(), (error) => (problem.textContent = sentence(error.message)));
  });
  dialog.addEventListener("close", () => dialog.remove());
  dialog.ariaLabel = title;
  dialog.append(form);
  byId("view", HTMLElement).append(dialog);
  dialog.showModal();
}

/** @param {Change[]} changes */
function changeTable(changes) {
  const rows = changes.map(({ at, by, name, text }) => [element("time", {}, showDateTime(at)), by, name ?? "", text]);
  return rows.length ? table([["When", "muted"], ["By", ""], ["For", ""], ["Change", "prose"]], rows) : muted("Nothing has been changed by hand.");
}

/** @param {number} bytes */
function showSize(bytes) {
  return bytes < 2 ** 20 ? `${Number((bytes / 1024).toFixed(1))} KiB` : `${Number((bytes / 2 ** 20).toFixed(1))} MiB`;
}

/** @param {Brief} submission */
function linkTo({ id }) {
  return element("a", { href: `#submissions/${id}`, "aria-label": `Submission ${id}` }, `#${id}`);
}

/**
 * @param {Blob} content
 * @param {string} name
 */
function save(content, name) {
  const href = URL.createObjectURL(content);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {string} route
 * @param {string} name
 */
async function download(route, name) {
  save(await (await call(route)).blob(), name);
}

/** @param {string} route */
async function rejudge(route) {
  /** @type {{queued: number, broken: string[]}} */
  const { queued, broken } = await (await call(route, { method: "POST" })).json();
  const left = broken.length ? `; nothing of ${broken.join(", ")}, which must be fixed first` : "";
  announce(`queued ${queued} to be judged again; each keeps its result until then${left}`, left ? "bad" : "good");
}
