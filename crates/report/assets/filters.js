// Which units are shown, and in what order.

/** Longer units share one bar and one choice. */
const LONGEST = 8;
const lengthClass = (unit) => Math.min(unit.length, LONGEST);
const lengthLabel = (length) => (length === LONGEST ? `${length}+` : `${length}`);
const lengthName = (length) => (length === 1 ? "1 word" : `${lengthLabel(length)} words`);

/** Adds the kinds and lengths that occur to their menus, and returns the lengths. */
function offerFilters(units) {
  const kinds = [...new Set(units.map((unit) => unit.kind).filter(Boolean))].sort();
  byId("kind").append(...kinds.map((kind) => new Option(kind, kind)));
  byId("kind").hidden = kinds.length === 0;
  const lengths = [...new Set(units.map(lengthClass))].sort();
  byId("length").append(...lengths.map((length) => new Option(lengthName(length), length)));
  return lengths;
}

const formsOf = (unit) => [unit.unit, unit.spelling ?? [], ...(unit.wordings ?? [])];

/** Whether some run of whole words reads as `query`, which is folded. */
function hasRun(words, query) {
  return words.some((_, start) => words.slice(start).some((_, more) => readsAs(words.slice(start, start + more + 1), query)));
}

function readsAs(words, query) {
  const text = folded(spaced(words));
  return text === (UNSPACED.test(text) ? query.replaceAll(" ", "") : query);
}

function searchFor(typed, wholeWords) {
  const query = folded(typed.trim());
  if (!query) return () => true;
  const tags = query.startsWith("/") && query.replaceAll("/", "");
  const squeezed = query.replaceAll(" ", "");
  return (unit) => {
    unit.searched ??= formsOf(unit).map((words) => folded(spaced(words))).join("\n");
    if (tags && ` ${spaced(unit.tags).toLowerCase()} `.includes(wholeWords ? ` ${tags} ` : ` ${tags}`)) return true;
    const isInside = unit.searched.includes(query) || (UNSPACED.test(unit.searched) && unit.searched.includes(squeezed));
    return isInside && (!wholeWords || formsOf(unit).some((words) => hasRun(words, query)));
  };
}

/** The one of `units` that is just what was searched for. One with the accents as typed comes first. */
function exactMatch(units) {
  const typed = byId("search").value.trim().toLowerCase();
  const query = folded(typed);
  const matches = query ? units.filter((unit) => formsOf(unit).some((words) => readsAs(words, query))) : [];
  return matches.find((unit) => spaced(unit.unit).toLowerCase() === typed) ?? matches[0];
}

const FILTERS = ["search", "kind", "length", "decision", "least", "most"];
const isFiltered = () => FILTERS.some((id) => byId(id).value !== "");

function filtered(units, decisions) {
  const [search, kind, length, decision, least, most] = FILTERS.map((id) => byId(id).value);
  const isFound = searchFor(search, byId("whole").checked);
  const hasDecision = (key) => (decision === "conflict" ? decisions.conflictOf(key) : (decisions.of(key) || "undecided") === decision);
  return units.filter(
    (unit) =>
      (!kind || unit.kind === kind) &&
      (!length || lengthClass(unit) === Number(length)) &&
      (!least || unit.freq >= Number(least)) &&
      (!most || unit.freq <= Number(most)) &&
      (!decision || hasDecision(unit.key)) &&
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
