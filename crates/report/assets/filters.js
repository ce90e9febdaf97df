// Which units are shown, and in what order.

/** Longer units share one bar and one choice. */
const LONGEST = 8;
const lengthClass = (unit) => Math.min(unit.length, LONGEST);
const lengthLabel = (length) => (length === LONGEST ? `${length}+` : `${length}`);

/** Adds the kinds and lengths that occur to their menus, and returns the lengths. */
function offerFilters(units) {
  const kinds = [...new Set(units.map((unit) => unit.kind).filter(Boolean))].sort();
  byId("kind").append(...kinds.map((kind) => new Option(kind, kind)));
  byId("kind").hidden = kinds.length === 0;
  const lengths = [...new Set(units.map(lengthClass))].sort();
  byId("length").append(...lengths.map((length) => new Option(`${lengthLabel(length)} words`, length)));
  return lengths;
}

function searchFor(typed) {
  const query = folded(typed.trim());
  if (!query) return () => true;
  const tags = query.startsWith("/") && query.replaceAll("/", "");
  const squeezed = query.replaceAll(" ", "");
  return (unit) => {
    unit.searched ??= [unit.unit, unit.spelling ?? []].map((words) => folded(spaced(words))).join("\n");
    if (unit.searched.includes(query)) return true;
    if (tags) return ` ${spaced(unit.tags).toLowerCase()}`.includes(` ${tags}`);
    return squeezed !== query && UNSPACED.test(unit.searched) && unit.searched.includes(squeezed);
  };
}

const isFiltered = () => [...byId("filters").elements].some((field) => field.value !== "");

function filtered(units, decisions) {
  const [search, kind, length, decision, least, most] = ["search", "kind", "length", "decision", "least", "most"].map((id) => byId(id).value);
  const isFound = searchFor(search);
  return units.filter(
    (unit) =>
      (!kind || unit.kind === kind) &&
      (!length || lengthClass(unit) === Number(length)) &&
      (!least || unit.freq >= Number(least)) &&
      (!most || unit.freq <= Number(most)) &&
      (!decision || (decisions.of(unit.key) || "undecided") === decision) &&
      isFound(unit),
  );
}

/** Ties stay in the order of their ranks, and empty cells come last either way. */
function sorted({ units, lang }, { column, isDescending }, decisions) {
  const valueOf = (unit) => {
    const value = column.id === "decision" ? decisions.of(unit.key) : unit[column.id];
    return (Array.isArray(value) ? spaced(value) : value) ?? "";
  };
  const compare = column.format ? (a, b) => a - b : new Intl.Collator(lang || "en").compare;
  const sign = isDescending ? -1 : 1;
  return units
    .map((unit) => [valueOf(unit), unit])
    .sort(([a], [b]) => (a === "") - (b === "") || (a === b ? 0 : sign * compare(a, b)))
    .map(([, unit]) => unit);
}
