// Reading the blocks of JSON Lines that follow the markup.

function linesOf(id) {
  const block = byId(id);
  block.remove();
  return block.textContent.split("\n").filter(Boolean);
}

const lengthOf = (words) => words.filter((word) => word !== null).length;

function readUnits(about) {
  return linesOf("data-units").map((line, place) => {
    const [key, ...cells] = JSON.parse(line);
    const unit = { key, place, rank: place < about.listed ? place + 1 : about.later_ranks[place - about.listed] };
    about.columns.forEach((column, at) => (unit[column] = cells[at]));
    unit.length = lengthOf(unit.unit);
    return unit;
  });
}

/** From the key of each other form by which a list may name a row, to the row's own key. */
function otherForms(about, units, keys) {
  const spelled = about.has_lemmas ? units.filter((unit) => unit.spelling).reverse() : [];
  return new Map(spelled.map((unit) => [unitKey(unit.spelling, about), unit.key]).filter(([form]) => !keys.has(form)));
}

function readReport() {
  const about = JSON.parse(linesOf("data-about")[0]);
  const units = readUnits(about);
  const keys = new Set(units.map((unit) => unit.key));
  const forms = otherForms(about, units, keys);
  const ownKey = (key) => forms.get(key) ?? key;
  const entries = linesOf("data-lexicon").map((line) => JSON.parse(line));
  // Examples are most of the file, so each unit's are parsed only when it is selected.
  const evidence = linesOf("data-evidence");
  const hasKinds = units.some((unit) => unit.kind);
  return {
    about,
    units,
    keys,
    lexicon: new Map(entries.map(([key, words, decision]) => [ownKey(key), { words, decision }])),
    columns: columnsOf(about).filter(({ id }) => id !== "kind" || hasKinds),
    lang: languageOf(units.slice(0, 500).map((unit) => spaced(unit.unit)).join(" ")),
    keyOf: (words) => ownKey(unitKey(words, about)),
    evidenceOf: (unit) => (unit.rank ? JSON.parse(evidence[unit.place]) : [0, [], []]),
    /** Gives a row without rank or measures to a unit that has none, and says whether it did. */
    addRow(key, words) {
      if (keys.has(key)) return false;
      keys.add(key);
      units.push({ key, place: units.length, unit: words, tags: [], length: lengthOf(words) });
      return true;
    },
  };
}
