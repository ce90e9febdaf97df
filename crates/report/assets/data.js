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

/** From the key of each other form by which a list may name a row, to the row's own key. The best row has a shared one. */
function otherForms(about, units, keys, entries) {
  const byIdentity = new Map();
  linesOf("data-forms").forEach((line, place) => {
    const [identity, wordings] = JSON.parse(line);
    units[place].wordings = wordings;
    if (identity) byIdentity.set(identity, units[place].key);
  });
  const formsOfRow = (unit) => (about.has_lemmas && unit.spelling ? [unit.spelling] : (unit.wordings ?? []));
  const attested = units.flatMap((unit) => formsOfRow(unit).map((words) => [unitKey(words, about), unit.key])).reverse();
  const listed = entries.filter(([, , , identity]) => byIdentity.has(identity)).map(([key, , , identity]) => [key, byIdentity.get(identity)]);
  return new Map([...attested, ...listed].filter(([form]) => !keys.has(form)));
}

/** The source of a decision that was made on one form of a unit. */
const formNamed = (words) => `the form “${spaced(words)}”`;

/**
 * A map of the keys of rows to entries, from pairs of a form's own key and its {words, decision}. The last entry of a form
 * holds. A unit is accepted if any form is, since people reject the others as repeats, and it then has a `conflict`.
 */
function byUnit(entries, ownKey) {
  const units = new Map();
  for (const [form, entry] of new Map(entries)) {
    const [key, other] = [ownKey(form), units.get(ownKey(form))];
    if (!other?.decision) units.set(key, entry);
    else if (entry.decision && entry.decision !== other.decision) {
      const [accepted, rejected] = entry.decision === "accept" ? [entry, other] : [other, entry];
      units.set(key, { ...accepted, conflict: { decision: "reject", source: formNamed(rejected.words) } });
    }
  }
  return units;
}

function readReport() {
  const about = JSON.parse(linesOf("data-about")[0]);
  const units = readUnits(about);
  const keys = new Set(units.map((unit) => unit.key));
  const entries = linesOf("data-lexicon").map((line) => JSON.parse(line));
  const forms = otherForms(about, units, keys, entries);
  const ownKey = (key) => forms.get(key) ?? key;
  const expressions = new Map(units.filter((unit) => unit.wordings).map((unit) => [unit.key, unit]));
  // Examples are most of the file, so each unit's are parsed only when it is selected.
  const evidence = linesOf("data-evidence");
  const isEmpty = (id) => ["kind", "category"].includes(id) && !units.some((unit) => unit[id]);
  return {
    about,
    units,
    keys,
    expressions,
    ownKey,
    lexicon: byUnit(entries.map(([key, words, decision]) => [key, { words, decision }]), ownKey),
    /** Entries of a file or of another review, by the keys of their rows. */
    byUnit: (found) => byUnit(found.map((entry) => [unitKey(entry.words, about), entry]), ownKey),
    columns: columnsOf(about).filter(({ id }) => !isEmpty(id)),
    lang: languageOf(units.slice(0, 500).map((unit) => spaced(unit.unit)).join(" ")),
    keyOf: (words) => ownKey(unitKey(words, about)),
    evidenceOf: (unit) => (unit.rank ? JSON.parse(evidence[unit.place]) : [0, [], [], []]),
    /** Gives a row without rank or measures to a unit that has none, and says whether it did. */
    addRow(key, words) {
      if (keys.has(key)) return false;
      keys.add(key);
      units.push({ key, place: units.length, unit: words, tags: [], length: lengthOf(words) });
      return true;
    },
  };
}
