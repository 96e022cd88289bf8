// The teacher's view of tokens.

/** @param {ViewContext} context */
async function showStudents({ main, signal }) {
  const [fresh, list] = [element("div", { class: "stack", id: "fresh" }), element("div", { id: "list" })];

  const issue = async (/** @type {Promise<Response>} */ reply) => {
    /** @type {{tokens: {name: string, token: string}[], csv: string, notes: string[]}} */
    const { tokens, csv, notes } = await (await reply).json();
    if (tokens.length) {
      const download = button("Download as CSV", () => save(new Blob(["\ufeff", csv], { type: "text/csv" }), "tokens.csv"));
      const heading = element("h2", {}, "New tokens", element("span", { class: "muted" }, "never shown again, so hand them out or save them now"));
      const rows = tokens.map(({ name, token }) => [name, element("code", {}, token)]);
      fresh.prepend(card(element("div", { class: "row" }, heading, download), ...notes.map(muted), table([["Student", ""], ["Token", ""]], rows)));
    } else {
      announce("everyone on that roster already has a token", "good");
    }
    await refresh();
  };

  const refresh = async () => {
    /** @type {{students: {name: string, has_token: boolean, submissions: number}[]}} */
    const { students } = await read("tokens", signal);
    const rows = students.map(({ name, has_token: hasToken, submissions }) => {
      const route = `tokens/${encodeURIComponent(name)}`;
      const isConfirmed = () => !hasToken || confirm(`The token that ${name} has will stop working.`);
      const renew = button("New token", () => (isConfirmed() ? issue(call(route, { method: "PUT" })) : undefined));
      const revoke = button("Revoke", () => (isConfirmed() ? call(route, { method: "DELETE" }).then(refresh) : undefined));
      return [name, String(submissions), hasToken ? "active" : "revoked", element("span", {}, hasToken ? revoke : "", renew)];
    });
    /** @type {[string, string][]} */
    const columns = [["Student", ""], ["Submissions", "wide-only"], ["Token", "number"], ["", "figure"]];
    list.replaceChildren(rows.length ? table(columns, rows) : muted("Nobody has a token yet."));
  };

  const hint = "A CSV with a name column, or one name a line. Everyone on it without a token gets one.";
  const zone = dropZone("Drop or choose a roster", hint, signal, (body) => issue(call("tokens", { method: "POST", body })));
  main.append(card(zone), fresh, card(element("h2", {}, "Students"), list));
  await refresh();
}
