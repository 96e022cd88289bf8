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
  tabs.hidden = me?.role !== "admin";
  if (!me) return showSignIn(main);

  const [wanted, id] = location.hash.slice(1).split("/");
  const teachers = new Map([["class", showClass], ["queue", showQueue], ["students", showStudents]]);
  const view = me.role === "admin" ? teachers.get(wanted) : undefined;
  for (const tab of tabs.querySelectorAll("a")) tab.ariaCurrent = tab.hash === `#${view ? wanted : "submissions"}` ? "page" : null;
  const context = { main, me, signal };
  await (view ? view(context) : /^\d+$/.test(id) ? showSubmission(context, id) : showSubmissions(context));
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
  navigate();
}

function navigate() {
  announce("");
  showView().catch(showFailure);
}

addEventListener("hashchange", navigate);
byId("sign-out", HTMLElement).addEventListener("click", () => {
  history.replaceState(null, "", location.pathname);
  signOut();
});
offerThemes();
navigate();
