// The forms that change an assignment's rules, and one student's mark.

/**
 * Makes the form for an assignment's rules. They are saved only on request, since a date that is half typed is in the past.
 * @param {ViewContext} context
 * @param {string} name
 * @param {() => Promise<unknown>} onSave
 */
function rulesForm({ signal }, name, onSave) {
  const policy = /** @type {HTMLSelectElement} */ (element("select", {}, ...["best", "latest"].map((value) => element("option", { value }, value))));
  const [due, penalty] = [deadlineFields("Due"), input({ type: "number", min: "0", max: "100", step: "any", placeholder: "no credit" })];
  const [holds, skips] = [input({ type: "checkbox" }), input({ type: "checkbox" })];
  const unsaved = element("span", { class: "tag", hidden: true }, "not saved yet");
  const node = element(
    "form",
    { id: "rules-form" },
    labelled("Count the", policy),
    due.node,
    labelled("Late, % lost a day", penalty),
    element("label", {}, holds, " Hold back hidden results"),
    element("label", {}, skips, " Skip unjudged submissions"),
    element("span", { class: "row end" }, unsaved, element("button", {}, "Save the rules")),
  );
  const saveRules = async () => {
    const latePenalty = penalty.value ? Number(penalty.value) : null;
    await send("PUT", `${routeOf(name)}/rules`, { mark: policy.value, due: due.value, late_penalty: latePenalty, hold_back: holds.checked, skip_unjudged: skips.checked });
    unsaved.hidden = true;
    await onSave();
    announce("saved; students see these rules, and every download follows them", "good");
  };
  node.addEventListener("input", () => (unsaved.hidden = false));
  node.addEventListener("submit", (event) => {
    event.preventDefault();
    saveRules().catch(showFailure);
  });
  signal.addEventListener("abort", () => unsaved.hidden || announce("your changes to the rules were not saved"));
  return {
    node,
    get isUnsaved() {
      return !unsaved.hidden;
    },
    /** @param {Assignment} assignment */
    show(assignment) {
      if (!unsaved.hidden) return;
      [policy.value, penalty.value] = [assignment.mark, String(assignment.late_penalty ?? "")];
      [holds.checked, skips.checked, due.value] = [assignment.hold_back, assignment.skip_unjudged, assignment.due];
    },
  };
}

/**
 * @param {Assignment} assignment
 * @param {StudentMark} student
 * @param {() => Promise<unknown>} onSave
 */
function adjust(assignment, student, onSave) {
  const number = (/** @type {number | null | undefined} */ value, limits = {}) => input({ type: "number", step: "any", value: String(value ?? ""), ...limits });
  const valueOf = (/** @type {HTMLInputElement} */ field) => (field.value ? Number(field.value) : null);
  const [due, points, comment] = [deadlineFields("Extension until"), number(student.points), document.createElement("textarea")];
  const groups = assignment.manual.map(({ name, points: most }) => ({ name, most, field: number(student.groups[name], { min: "0", max: String(most) }) }));
  [due.value, comment.value] = [student.due, student.comment ?? ""];
  const fields = [
    ...groups.map(({ name, most, field }) => labelled(`${name}, out of ${most}`, field)),
    labelled("Points to add or take away", points),
    labelled("Comment, which the student sees", comment),
    due.node,
  ];
  ask(`Adjust the mark of ${student.name}`, [stepTable(student.mark), ...fields], async () => {
    // Only what was changed is sent, so that two markers who work on one student do not undo each other.
    const own = Object.entries({ due: due.value, points: valueOf(points), comment: comment.value || null });
    const changed = own.filter(([key, value]) => value !== student[/** @type {"due" | "points" | "comment"} */ (key)]);
    const marked = groups.filter(({ name, field }) => valueOf(field) !== (student.groups[name] ?? null));
    const change = { ...Object.fromEntries(changed), groups: Object.fromEntries(marked.map(({ name, field }) => [name, valueOf(field)])) };
    await send("PUT", `${routeOf(assignment.name)}/adjustments/${encodeURIComponent(student.name)}`, change);
    await onSave();
  });
}
