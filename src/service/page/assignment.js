// One assignment: its rules and statement, a place to drop a file, and the submissions so far.

/**
 * @param {ViewContext} context
 * @param {string} name
 */
async function showAssignment(context, name) {
  const { main, me, signal } = context;
  const [top, remarks, statement] = [element("header", {}), element("div", { class: "stack" }), element("div", { class: "stack" })];
  const [sender, students] = [input({ class: "long", list: "students", placeholder: "a student's name" }), element("datalist", { id: "students" })];
  const take = async (/** @type {File} */ file) => submit(file, { me, assignment: name, name: me.role === "admin" ? await chosenStudent(sender, signal) : "" });
  const zone = me.role === "assistant" ? null : dropZone("Drop or choose a file", "", signal, take);
  const list = submissionList(context, `${routeOf(name)}/submissions`);
  const forWhom = me.role === "admin" ? [labelled("Submit for", sender), students] : [];
  sender.addEventListener("focus", () => studentNames(signal).then((all) => update(students, ...all.map((value) => element("option", { value }))), showFailure));

  await poll(2000, signal, async () => {
    /** @type {Assignment & Task} */
    const assignment = await read(routeOf(name), signal);
    const { title, own, paused, limits, wanted, statement_html: html } = assignment;
    if (!top.isConnected) main.append(me.course ? element("a", { href: "#" }, "← All assignments") : "", top, remarks, zone ? card(...forWhom, zone) : "", statement, list.node);
    const heading = element("div", {}, element("h1", {}, me.course || title !== name ? title : own ? (me.name ?? "") : "Submissions"), element("p", { id: "rules" }, showRules(assignment)));
    update(top, heading, own ? ownMark(own) : me.course ? linkToView("class", name, "Marks") : "");
    const isExplained = own && own.mark.steps.length > 1 && (own.submissions || own.mark.steps.some((step) => step.signature));
    update(
      remarks,
      paused && own ? notice("judging waits until your teacher has fixed this assignment. What you send is kept, and counts from when you sent it") : "",
      isExplained ? card(element("h2", {}, "How your mark comes about"), stepTable(own.mark)) : "",
    );
    const facts = [wanted && `Send ${wanted}`, `Up to ${showSize(me.upload_limit)}`, limits && `Each case has ${showTime(limits.cpu_ms)} and ${showSize(limits.memory_kib * 1024)}`];
    if (zone?.lastElementChild) update(zone.lastElementChild, `${facts.filter(Boolean).join(". ")}.`);
    // The server has left no markup of the author's in this.
    const text = html ? [...new DOMParser().parseFromString(html, "text/html").body.childNodes] : [];
    update(statement, text.length ? element("section", { class: "card", id: "statement" }, ...text) : "");
    await list.refresh(own?.counted?.id);
  });
}

/** @param {NonNullable<Assignment["own"]>} own */
function ownMark(own) {
  const excuse = whyNoMark(own);
  const figure = excuse ? element("span", { class: "muted" }, excuse) : element("strong", {}, showPoints(own.mark));
  const origin = own.counted ? ["from ", linkTo(own.counted)] : [excuse || !own.submissions ? "" : "all that you sent came too late"];
  return element("p", { class: "mark" }, figure, element("br", {}), element("span", { class: "muted" }, ...origin));
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<string[]>}
 */
async function studentNames(signal) {
  /** @type {{people: Person[]}} */
  const { people } = await read("people", signal);
  return people.filter((person) => !person.is_assistant).map((person) => person.name);
}

/**
 * Returns the student whom the teacher has named. Once there are any, a name that is nobody's is refused.
 * @param {HTMLInputElement} field
 * @param {AbortSignal} signal
 */
async function chosenStudent(field, signal) {
  const [typed, names] = [field.value.trim().normalize(), await studentNames(signal)];
  const alike = names.filter((name) => name.toLowerCase() === typed.toLowerCase());
  if (typed && (names.includes(typed) || alike.length === 1 || !names.length)) return typed;
  field.focus();
  throw new Error(typed ? `nothing was submitted, since no student is called ${typed}; choose one from the list, or add them under People` : "first say whose submission it is");
}
