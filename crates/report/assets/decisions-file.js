// Reading a table of decisions, as the page downloads it or a spreadsheet saves it. An error names its cause.

/** The names of each column, our own first. */
const UNIT_HEADINGS = ["unit", "units", "term", "terms"];
const DECISION_HEADINGS = ["decision", "status", "accept", "accepted", "approved", "keep", "verdict"];
const DECISION_WORDS = new Map([
  ...["accept", "accepted", "yes", "y", "true", "1", "✓"].map((word) => [word, "accept"]),
  ...["reject", "rejected", "no", "n", "false", "0", "✗"].map((word) => [word, "reject"]),
  ...["", "undecided"].map((word) => [word, ""]),
]);
/** The header is sought in this many filled rows. */
const HEAD_ROWS = 20;

function utf8(bytes) {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error("it is not UTF-8 text; save it as CSV UTF-8.");
  }
}

/** The filled rows, each with the `number` that a spreadsheet gives it. */
function rowsOf(text, delimiter) {
  // The TSV of `extract` has no quoting, and there a quote before a space is a word.
  const isTsv = delimiter === "\t";
  const quoted = isTsv ? `"(?! )((?:[^"\\t]|"")*)"` : `"((?:[^"]|"")*)" *`;
  const cell = new RegExp(`(?:${quoted}|([^${delimiter}\\r\\n]*))(${delimiter}|\\r\\n|\\r|\\n|$)`, "g");
  const rows = [{ number: 1, cells: [] }];
  for (const [, inside, bare, end] of text.matchAll(cell)) {
    const row = rows.at(-1);
    row.cells.push((bare ?? inside.replaceAll('""', '"')).trim());
    row.hasStrayQuote ||= !isTsv && bare?.startsWith('"');
    if (end !== delimiter) rows.push({ number: row.number + 1, cells: [] });
  }
  return rows.filter(({ cells }) => cells.some(Boolean));
}

function columnNamed(headings, { cells }) {
  const names = cells.map((cell) => cell.toLowerCase().replace(/\s*[?:]$/, ""));
  const heading = headings.find((name) => names.includes(name));
  if (names.indexOf(heading) !== names.lastIndexOf(heading)) throw new Error(`two columns are named “${heading}”; rename one.`);
  return names.indexOf(heading);
}

function tableOf(text) {
  let undecided;
  for (const delimiter of "\t;,") {
    const rows = rowsOf(text, delimiter);
    for (const [at, header] of rows.slice(0, HEAD_ROWS).entries()) {
      const unit = columnNamed(UNIT_HEADINGS, header);
      if (unit === -1) continue;
      const decision = columnNamed(DECISION_HEADINGS, header);
      if (decision !== -1) return { header, unit, decision, rows: rows.slice(at + 1) };
      undecided ??= header;
    }
  }
  if (undecided) throw new Error(`none of its columns (${undecided.cells.join(", ")}) is named “decision”; rename the one with the decisions.`);
  throw new Error("it has no header with the columns “unit” and “decision”; add that row.");
}

/** A second column of yes and no must not be passed over where it says something else. */
function refuseOtherDecisions(header, rows, column) {
  const decisionIn = ({ cells }, at) => DECISION_WORDS.get((cells[at] ?? "").toLowerCase());
  header.cells.forEach((name, at) => {
    // `extract` writes the column `lexicon`, which a reviewer's decision overrules.
    if (name === "lexicon" || name.startsWith("#")) return;
    const filled = rows.filter(({ cells }) => cells[at]);
    const marked = filled.filter((row) => decisionIn(row, at) && /^\D{2}|^[✓✗]/.test(row.cells[at]));
    if (2 * marked.length > filled.length && marked.some((row) => decisionIn(row, at) !== decisionIn(row, column))) {
      throw new Error(`the column “${name}” seems to hold decisions too; keep one such column, or start the other’s name with #.`);
    }
  });
}

/** The inverse of how `download` writes a unit. */
function wordsOf(cell) {
  const words = cell.replace(/^'(?=[=+\-@])/, "").match(/(?:\\[\\\p{White_Space}]|\P{White_Space})+/gu) ?? [];
  return words.map((word) => (word === "_" ? null : word.replace(/\\([_/\\\p{White_Space}])/gu, "$1")));
}

/** The {words, decision} of each decided row. */
function readDecisions(bytes) {
  const { header, rows, ...columns } = tableOf(utf8(bytes));
  refuseOtherDecisions(header, rows, columns.decision);
  const entry = ({ number, cells, hasStrayQuote }) => {
    const [unit = "", verdict = ""] = [cells[columns.unit], cells[columns.decision]];
    const [words, decision] = [wordsOf(unit), DECISION_WORDS.get(verdict.toLowerCase())];
    const problem =
      (hasStrayQuote && "a quote does not close at the end of its cell; close it, and double those inside") ||
      (cells.slice(header.cells.length).some(Boolean) && "it has more cells than the header; quote a unit that holds the separator") ||
      (decision === undefined && `“${verdict.slice(0, 60)}” is no decision; write accept or reject, or leave it empty`) ||
      (/^#(NAME\?|REF!|VALUE!|ERROR!)$/.test(unit) && `a spreadsheet ran the unit as a formula and left ${unit}; retype it`) ||
      (decision && lengthOf(words) === 0 && "it has a decision but no unit; write one, or delete the row");
    if (problem) throw new Error(`in row ${number}, ${problem}.`);
    return { words, decision };
  };
  // Lists that were joined repeat their header.
  return rows.filter(({ cells }) => cells.join() !== header.cells.join()).map(entry).filter(({ decision }) => decision);
}
