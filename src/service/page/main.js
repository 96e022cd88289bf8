// Signs in, and shows the view that the address names.

let currentView = new AbortController();

async function showView() {
  currentView.abort();
  currentView = new AbortController();
  const [{ signal }, main, tabs] = [currentView, byId("view", HTMLElement), byId("tabs", HTMLElement)];
  /** @type {Me | null} */
  let found = null;
  if (storedToken.get()) await poll(0, signal, async () => Boolean((found = await read("me", signal))));
  signal.throwIfAborted();
  const me = /** @type {Me | null} */ (found);
  main.replaceChildren();
  main.className = "narrow";
  byId("sign-out", HTMLElement).hidden = !me;
  byId("who", HTMLElement).textContent = me && (me.name ?? "Administrator");
  tabs.hidden = !me || me.role === "student";
  if (!me) return showSignIn(main);

  const [wanted, ...rest] = location.hash.slice(1).split("/");
  const [context, subject] = [{ main, me, signal }, decodeURIComponent(rest.join("/"))];
  const { tab, assignment, show } = chooseView(context, wanted, subject);
  for (const link of tabs.querySelectorAll("a")) {
    link.ariaCurrent = link.hash === `#${tab}` ? "page" : null;
    link.hidden = (link.hash === "#assignments" && !me.course) || (link.hash === "#students" && me.role !== "admin");
  }
  await Promise.all([me.role === "student" || showNotices(context, assignment), show()]);
}

/**
 * @param {ViewContext} context
 * @param {string} wanted
 * @param {string} subject This is the name of an assignment, or the number of a submission.
 * @returns {{tab: string, assignment?: string, show: () => Promise<void>}}
 */
function chooseView(context, wanted, subject) {
  const { role, course } = context.me;
  const [isStaff, assignment] = [role !== "student", course ? subject : ONLY_ASSIGNMENT];
  if (wanted === "submissions" && /^\d+$/.test(subject)) return { tab: wanted, show: () => showSubmission(context, subject) };
  if (wanted === "submissions" && isStaff && course) return { tab: wanted, show: () => showSubmissions(context) };
  if (wanted === "class" && isStaff) return { tab: wanted, assignment, show: () => (assignment ? showClass(context, assignment) : showGradebook(context)) };
  if (wanted === "queue" && isStaff) return { tab: wanted, show: () => showQueue(context) };
  if (wanted === "students" && role === "admin") return { tab: wanted, show: () => showPeople(context) };
  if (!assignment) return { tab: "assignments", show: () => showCourse(context) };
  return { tab: course ? "assignments" : "submissions", assignment, show: () => showAssignment(context, assignment) };
}

/** @param {HTMLElement} main */
function showSignIn(main) {
  const token = input({ type: "password", required: true, autocomplete: "off", "aria-label": "Token", placeholder: "dk_…" });
  const form = element("form", {}, token, element("button", { class: "primary" }, "Sign in"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    // Text that is copied from a message may bring invisible characters along, which no header can hold.
    storedToken.set(token.value.replace(/[^ -~]/g, "").trim() || "?");
    navigate();
  });
  main.append(element("section", { class: "card", id: "sign-in" }, element("h1", {}, "Sign in"), muted("Paste the token that you were given."), form));
  token.focus();
}

function signOut() {
  storedToken.set(null);
  newTokens.set([]);
  abortUploads();
  navigate();
}

function navigate() {
  announce("");
  showView().catch(showFailure);
}

addEventListener("hashchange", navigate);
// The browser would open a dropped file in place of the page, on a view that has no use for it.
for (const kind of ["dragover", "drop"]) addEventListener(kind, (event) => event.target instanceof HTMLInputElement && event.target.type === "file" || event.preventDefault());
addEventListener("drop", ({ dataTransfer, defaultPrevented }) => {
  if (defaultPrevented && dataTransfer?.files.length && !document.querySelector(".drop")) announce("nothing was sent, since this view takes no file; open an assignment first");
});
byId("sign-out", HTMLElement).addEventListener("click", () => {
  history.replaceState(null, "", location.pathname);
  signOut();
});
offerThemes();
navigate();
