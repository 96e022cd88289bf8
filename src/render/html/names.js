// Searches names, and shortens them so that they still differ.

/** Unicode does not split these letters into a plain one and an accent. */
const PLAIN_LETTERS = new Map(Object.entries({ ø: "o", ł: "l", đ: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe" }));

/** @param {string} text */
function withoutAccents(text) {
  const lower = text.toLowerCase();
  if (/^[ -~]*$/.test(lower)) return lower;
  return lower.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").replace(/[^ -~]/g, (letter) => PLAIN_LETTERS.get(letter) ?? letter).normalize();
}

/**
 * Returns the indexes of the names that hold the text, or that it matches whole as a glob.
 * @param {string[]} names
 * @param {string} text
 */
function searchNames(names, text) {
  const wanted = withoutAccents(text.trim());
  if (!wanted) return [...names.keys()];
  const glob = globPattern(wanted);
  return [...names.keys()].filter((index) => {
    const name = withoutAccents(names[index]);
    return name.includes(wanted) || glob?.test(name);
  });
}

/**
 * Reads `*`, `?`, `[a-z]` and `{a,b}` as `--filter` does. A glob that is half typed gives null.
 * @param {string} glob
 */
function globPattern(glob) {
  const translate = (/** @type {string} */ text) =>
    text.replace(/\*+|\[[^\]]+\]|\{[^}]*\}|[?\\^$.+()|[\]{}]/g, /** @returns {string} */ (part) => {
      if (part[0] === "*") return ".*";
      if (part.length === 1) return part === "?" ? "." : `\\${part}`;
      return part[0] === "[" ? part.replace("[!", "[^") : `(?:${part.slice(1, -1).split(",").map(translate).join("|")})`;
    });
  try {
    return new RegExp(`^${translate(glob)}$`, "su");
  } catch {
    return null;
  }
}

/** A list of names, each of which can be shown in a given width without looking like another. */
class Labels {
  /** @type {Map<number, string[]>} */
  byLength = new Map();

  /** @param {string[]} names */
  constructor(names) {
    this.names = names;
    this.longest = names.reduce((most, name) => Math.max(most, name.length), 0);
    // Measuring every name would be slow, and the long ones of a list are much alike.
    const samples = names.filter((name) => name && name.length > this.longest / 2).slice(0, 200);
    const context = document.createElement("canvas").getContext("2d");
    if (context) context.font = `500 14px ${getComputedStyle(document.body).fontFamily}`;
    this.letterWidth = Math.max(7, ...samples.map((name) => (context?.measureText(name).width ?? 0) / name.length));
    this.width = Math.ceil((this.longest + 1) * this.letterWidth);
  }

  /** @param {number} pixels */
  within(pixels) {
    if (this.width <= pixels) return this.names;
    // An ellipsis is as wide as two letters.
    const most = Math.max(6, Math.floor(pixels / this.letterWidth) - 2);
    if (this.longest <= most) return this.names;
    // Only the latest is kept, since a resize tries many.
    if (!this.byLength.has(most)) this.byLength = new Map([[most, shortened(this.names, most)]]);
    return this.byLength.get(most) ?? this.names;
  }
}

/**
 * Cuts the long names to `most` letters, in the first way that keeps them all apart. If none does, they are numbered.
 * @param {string[]} names
 * @param {number} most
 */
function shortened(names, most) {
  const long = names.filter((name) => name.length > most);
  const shared = (/** @type {(name: string, at: number) => string | undefined} */ letterOf) => {
    let length = 0;
    while (length < long[0].length && long.every((name) => letterOf(name, length) === letterOf(long[0], length))) length++;
    return length;
  };
  const cut = (/** @type {string} */ name, /** @type {number} */ head, room = most) =>
    name.length > room ? `${name.slice(0, head)}…${name.slice(name.length - (room - 1 - head))}` : name;
  const [start, end] = [shared((name, at) => name[at]), shared((name, at) => name.at(-1 - at))];
  // Where the names differ only in their middles, the room that is left goes to the text around that.
  const margin = Math.max(2, Math.floor((most - 2 - long.reduce((widest, name) => Math.max(widest, name.length - start - end), 0)) / 2));
  const [from, tail, half] = [Math.max(0, start - margin), Math.max(0, end - margin), Math.floor((most - 1) / 2)];
  const core = (/** @type {string} */ name) => name.slice(from, name.length - tail);
  /** @type {((name: string) => string)[]} */
  const ways = [
    (name) => cut(name, half),
    (name) => cut(name, most - 1),
    (name) => cut(name, 0),
    (name) => `${from ? "…" : ""}${cut(core(name), half - 1, most - 2)}${tail ? "…" : ""}`,
  ];
  const distinct = new Set(names).size;
  for (const way of ways) {
    const labels = names.map((name) => (name.length > most ? way(name) : name));
    if (new Set(labels).size === distinct) return labels;
  }
  return names.map((name, at) => (name.length > most ? `#${at + 1} ${cut(name, 0, Math.max(2, most - 2 - String(at + 1).length))}` : name));
}
