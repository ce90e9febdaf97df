// Reading the blocks of JSON Lines that follow the markup.

function linesOf(id) {
  const block = byId(id);
  block.remove();
  return block.textContent.split("\n").filter(Boolean);
}

function readReport() {
  const about = JSON.parse(linesOf("data-about")[0]);
  const units = linesOf("data-units").map((line, at) => {
    const [key, ...cells] = JSON.parse(line);
    const unit = { key, rank: at + 1 };
    about.columns.forEach((column, place) => (unit[column] = cells[place]));
    unit.length = unit.unit.filter((word) => word !== null).length;
    return unit;
  });
  const lexicon = new Map(linesOf("data-lexicon").map(JSON.parse).map(([key, words, decision]) => [key, { words, decision }]));
  // Examples are most of the file, so each unit's are parsed only when it is selected.
  const evidence = linesOf("data-evidence");
  const hasKinds = units.some((unit) => unit.kind);
  return {
    about,
    units,
    lexicon,
    columns: columnsOf(about).filter(({ id }) => id !== "kind" || hasKinds),
    lang: languageOf(units.slice(0, 500).map((unit) => spaced(unit.unit)).join(" ")),
    evidenceOf: (unit) => JSON.parse(evidence[unit.rank - 1]),
  };
}
