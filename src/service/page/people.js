// The administrator's view of people and their tokens.

/**
 * @typedef {object} Person
 * @property {number} id
 * @property {string} name
 * @property {{kind: string, value: string}[]} identifiers
 * @property {boolean} is_assistant
 * @property {boolean} is_listed
 * @property {string | null} token_id
 * @property {number} submissions
 */
/** @typedef {{name: string, token: string, token_id: string, row: string}} NewToken */

/** The server cannot show a token again, so the tab keeps the new ones until they are cleared or their holder signs out. */
const newTokens = {
  key: `${storedToken.key} new tokens`,
  /** @returns {NewToken[]} */
  get() {
    return JSON.parse(sessionStorage.getItem(this.key) ?? "[]");
  },
  /** @param {NewToken[]} tokens */
  set(tokens) {
    sessionStorage.setItem(this.key, JSON.stringify(tokens));
  },
};

/** @param {ViewContext} context */
async function showPeople({ main, signal }) {
  const [remarks, fresh] = [element("div", { class: "stack" }), element("div", { class: "stack", id: "fresh" })];
  const [list, history, assistants] = [element("div", { id: "list" }), element("div", {}), input({ type: "checkbox" })];

  const issue = async (/** @type {Promise<Response>} */ reply) => {
    /** @type {{tokens: NewToken[], notes: string[]}} */
    const { tokens, notes } = await (await reply).json();
    newTokens.set([...tokens, ...newTokens.get()]);
    update(remarks, ...notes.map((note) => notice(note)));
    if (!tokens.length) announce("nobody on that roster needs a new token", "good");
    await refresh();
    if (tokens.length) fresh.scrollIntoView({ block: "start" });
  };

  const showNewTokens = () => {
    const saveSheet = async () => {
      await refresh();
      save(new Blob(["\ufeffname,token\n", ...newTokens.get().map(({ row }) => row)], { type: "text/csv" }), "tokens.csv");
    };
    const clear = () => {
      if (confirm("These tokens cannot be shown again.")) newTokens.set([]);
      showNewTokens();
    };
    const heading = element("h2", {}, "New tokens", element("span", { class: "muted" }, "kept only in this tab, so hand them out or save them now"));
    const rows = newTokens.get().map(({ name, token }) => [name, element("code", {}, token)]);
    const tools = element("div", { class: "row" }, heading, button("Download as CSV", saveSheet), button("Clear", clear));
    update(fresh, rows.length ? card(tools, table([["Name", "name"], ["Token", ""]], rows)) : "");
  };

  const refresh = async () => {
    /** @type {{people: Person[], changes: Change[]}} */
    const { people, changes } = await read("people", signal);
    const live = new Set(people.map((person) => person.token_id));
    newTokens.set(newTokens.get().filter((token) => live.has(token.token_id)));
    showNewTokens();
    const rows = people.map((person) => {
      const { name, identifiers, token_id: token, submissions } = person;
      const route = `tokens/${encodeURIComponent(name)}`;
      const isConfirmed = () => !token || confirm(`The token that ${name} has will stop working.`);
      const renew = button("New token", () => (isConfirmed() ? issue(call(route, { method: "PUT" })) : undefined));
      const revoke = button("Revoke", () => (isConfirmed() ? call(route, { method: "DELETE" }).then(refresh) : undefined));
      const actions = element("span", {}, token ? revoke : "", renew, button("Edit", () => editPerson(person, people, refresh)));
      const state = token ? "active" : person.is_listed ? "revoked" : "no token";
      return [element("span", {}, name, person.is_assistant ? tag("assistant", "plain") : ""), identifiers.map(({ value }) => value).join(", "), String(submissions), state, actions];
    });
    /** @type {Columns} */
    const columns = [["Name", "name"], ["Ids", "muted file"], ["Submissions", "wide-only"], ["Token", "number"], ["", "figure"]];
    list.replaceChildren(rows.length ? table(columns, rows) : muted("Nobody has a token yet."));
    update(history, changeTable(changes));
  };

  const take = async (/** @type {File} */ body) => {
    if (!/^[^.]*$|\.(csv|tsv|txt)$/i.test(body.name)) throw new Error(`nobody was added, since ${body.name} is no roster; give a .csv or a .txt`);
    await issue(call(`tokens?assistants=${assistants.checked}`, { method: "POST", body }));
    assistants.checked = false;
  };
  const zone = dropZone("Drop or choose a roster", "A CSV with a name column, or one name a line. Everyone on it who is new gets a token.", signal, take);
  const role = element("label", { class: "muted" }, assistants, " These are assistants, who read everything and adjust marks");
  main.append(card(role, zone), remarks, fresh, card(element("h2", {}, "People"), list), card(element("details", {}, element("summary", {}, "Changes by hand"), history)));
  await refresh();
}

/**
 * @param {Person} person
 * @param {Person[]} people
 * @param {() => Promise<void>} onSave
 */
function editPerson(person, people, onSave) {
  const [route, name, ids] = [`people/${person.id}`, input({ class: "long", required: true, value: person.name }), document.createElement("textarea")];
  ids.value = person.identifiers.map(({ kind, value }) => `${kind}: ${value}`).join("\n");
  const others = people.filter((other) => other !== person && other.is_assistant === person.is_assistant);
  const choices = [element("option", { value: "" }, "nobody"), ...others.map((other) => element("option", { value: other.id }, other.name))];
  const [into, removes] = [/** @type {HTMLSelectElement} */ (element("select", {}, ...choices)), input({ type: "checkbox" })];
  const fields = [
    labelled("Name", name),
    labelled("Ids, one a line, such as id: 20271234", ids),
    labelled("Merge into", into),
    element("label", {}, removes, ` Remove this person, with their submissions (${person.submissions}) and marks`),
  ];
  ask(`Edit ${person.name}`, fields, async () => {
    const identifier = (/** @type {string} */ line) => ({ kind: line.includes(":") ? line.split(":")[0] : "id", value: line.slice(line.indexOf(":") + 1) });
    if ((removes.checked || into.value) && !confirm("This cannot be undone.")) throw new Error("nothing was changed");
    if (removes.checked) await call(route, { method: "DELETE" });
    else if (into.value) await send("POST", `${route}/merge`, { into: Number(into.value) });
    else await send("PUT", route, { name: name.value, identifiers: ids.value.split("\n").map(identifier) });
    await onSave();
  });
}
