// Tells the staff, above every view, what is wrong with an assignment or its results.

/**
 * @param {ViewContext} context
 * @param {string} [only] This is the one assignment that the view is about.
 */
async function showNotices({ me, signal }, only) {
  const place = element("div", { class: "stack", id: "notices" });
  byId("view", HTMLElement).append(place);
  await poll(2000, signal, async () => {
    /** @type {Listing} */
    const { assignments, notices } = await read("assignments", signal);
    const ofOne = (/** @type {Assignment} */ { name, title, notices: own }) =>
      own.map(({ text, rejudge: which }) => {
        const fix = which && me.role === "admin" ? button("Rejudge them", () => rejudge(`${routeOf(name)}/rejudge?only=${which}`)) : "";
        return notice(me.course ? `${title}: ${text}` : text, fix);
      });
    const general = only ? [] : notices.map(({ text }) => notice(text));
    update(place, ...general, ...assignments.filter(({ name }) => !only || name === only).flatMap(ofOne));
  });
}

/**
 * @param {string} text
 * @param {Node | string} action
 */
function notice(text, action = "") {
  return element("div", { class: "card notice row" }, element("p", { class: text.includes("\n") ? "prose printed" : "prose" }, sentence(text)), action);
}
