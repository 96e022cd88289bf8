// Pieces that several views are made of.

/** @typedef {{main: HTMLElement, me: Me, signal: AbortSignal}} ViewContext The signal says when the view has been left. */

/**
 * @param {string} text An empty text clears the message.
 * @param {"good" | "bad"} tone
 */
function announce(text, tone = "bad") {
  const sentence = text && element("p", { class: tone }, `${text[0].toUpperCase()}${text.slice(1)}.`);
  byId("alerts", HTMLElement).replaceChildren(sentence);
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
      event.preventDefault();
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
 * @param {[string, string][]} columns Each column has a heading and a class.
 * @param {(Node | string)[][]} rows
 */
function table(columns, rows) {
  const headings = columns.map(([heading, kind]) => element("th", { class: kind }, heading));
  const cells = (/** @type {(Node | string)[]} */ row) => row.map((cell, at) => element("td", { class: columns[at][1] }, cell));
  const body = element("tbody", {}, ...rows.map((row) => element("tr", {}, ...cells(row))));
  return element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body);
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

/** @param {Brief} submission */
function showPoints({ score, max_score: most }) {
  // Rounded down, so that only a full score shows as one.
  const figure = (/** @type {number} */ points) => Math.floor(points * 100 + 1e-9) / 100;
  return score === null ? "" : `${figure(score)}${most === null ? "" : ` / ${figure(most)}`}`;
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

/** @param {string} query */
async function rejudge(query) {
  const { queued } = await (await call(`rejudge?${query}`, { method: "POST" })).json();
  announce(`queued ${queued} to be judged again; each keeps its result until then`, "good");
}
