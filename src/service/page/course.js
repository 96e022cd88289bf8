// A course's first view: its assignments, and for the staff, its gradebook.

/** @param {ViewContext} context */
async function showCourse({ main, me, signal }) {
  const [top, list] = [element("header", {}), element("div", { class: "stack", id: "list" })];
  main.append(top, list);
  await poll(5000, signal, async () => {
    /** @type {Listing} */
    const { assignments, total } = await read("assignments", signal);
    const soFar = total === null ? "" : element("p", { class: "mark" }, element("strong", {}, `${showFigure(total)}%`), element("br", {}), element("span", { class: "muted" }, "so far, over the marks below"));
    update(top, element("h1", {}, me.role === "student" ? (me.name ?? "") : "Assignments"), soFar);
    const dueAt = (/** @type {Assignment} */ { due }) => (due ? Date.parse(due) : Number.MAX_SAFE_INTEGER);
    const byDate = assignments.toSorted((a, b) => dueAt(a) - dueAt(b));
    const sections = {
      "Open now": byDate.filter((one) => one.open && dueAt(one) >= Date.now()),
      "Past the deadline": byDate.filter((one) => one.open && dueAt(one) < Date.now()).reverse(),
      "Not open to students": byDate.filter((one) => !one.open),
    };
    const filled = Object.entries(sections).filter(([, all]) => all.length);
    const cards = filled.map(([heading, all]) => card(element("h2", {}, heading), element("ul", { class: "assignments" }, ...all.map(assignmentItem))));
    const none = me.role === "student" ? "No assignment has opened yet." : "No folder of the course has a config.toml yet.";
    update(list, ...(cards.length ? cards : [card(muted(none))]));
  });
}

/** @param {Assignment} assignment */
function assignmentItem(assignment) {
  const { name, title, open, opens, weight, paused, own } = assignment;
  const facts = [!open && opens && `Opens ${showDateTime(opens)}`, showRules(assignment), weight ? `weight ${weight}` : "not in the total"];
  const link = element("strong", {}, linkToView("assignments", name, title));
  const about = element("div", {}, link, paused ? tag("judging waits") : "", element("p", { class: "muted small" }, facts.filter(Boolean).join(" · ")));
  if (!own) return element("li", {}, about, linkToView("class", name, "Marks"));
  const [excuse, from] = [whyNoMark(own), own.counted && element("span", { class: "muted small" }, " from ", linkTo(own.counted))];
  const isMissed = !own.submissions && assignment.due && Date.parse(assignment.due) < Date.now();
  if (excuse && !isMissed) return element("li", {}, about, element("span", { class: "muted" }, excuse));
  const remark = own.counted ? (own.counted.late ? tag("late") : "") : tag(own.submissions ? "too late" : "nothing sent");
  return element("li", {}, about, element("span", {}, element("strong", {}, showPoints(own.mark)), from ?? "", remark));
}

/** @param {ViewContext} context */
async function showGradebook({ main, signal }) {
  const list = element("div", { id: "list", tabindex: 0 });
  const refresh = async () => {
    /** @type {{assignments: string[], students: {name: string, marks: (Mark | null)[], total: number | null}[]}} */
    const { assignments, students } = await read("marks", signal);
    const cell = (/** @type {Mark | null} */ mark) => {
      const figure = mark === null ? "" : mark.score === null ? "?" : showFigure(mark.score);
      return element("td", { class: "figure" }, mark?.stale ? tag("out of date") : "", ` ${figure}`);
    };
    const rows = students.map(({ name, marks, total }) => {
      const sum = element("td", { class: "figure" }, element("strong", {}, total === null ? "?" : showFigure(total)));
      return element("tr", {}, element("th", { scope: "row" }, name), ...marks.map(cell), sum);
    });
    const headings = assignments.map((name) => element("th", { class: "figure" }, linkToView("class", name, name)));
    const head = element("tr", {}, element("th", {}, "Student"), ...headings, element("th", { class: "figure" }, "Total, in %"));
    update(list, element("table", {}, element("thead", {}, head), element("tbody", {}, ...rows)));
    return JSON.stringify(students);
  };
  const sheet = button("Download the gradebook", async () => save(await asShown(refresh, () => call("gradebook.csv")), "gradebook.csv"));
  sheet.classList.add("primary");
  const hint = "A ? is a mark that is still to be judged or marked by hand. The total is the weighted mean over the assignments that have opened. Choose an assignment to see its results and change its marks.";
  main.classList.remove("narrow");
  main.append(card(element("div", { class: "row" }, element("h2", {}, "Gradebook"), button("Refresh", async () => void (await refresh())), sheet), muted(hint), list));
  await refresh();
}

/**
 * Fetches a file whose marks are those on the screen. `refresh` shows the marks, and returns them as text.
 * @param {() => Promise<string>} refresh
 * @param {() => Promise<Response>} fetchFile
 */
async function asShown(refresh, fetchFile) {
  for (let [tries, before] = [0, await refresh()]; tries < 3; tries++) {
    const [file, after] = [await (await fetchFile()).blob(), await refresh()];
    if (after === before) return file;
    before = after;
  }
  throw new Error("the marks keep changing, so nothing was saved; try again when the queue is empty");
}
