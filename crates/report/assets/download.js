// Decisions as a list that both mwu-index and a spreadsheet read.

function listedWord(word) {
  if (word === null) return "_";
  return word === "_" ? "\\_" : word.replace(/\\(?=[_/\\\p{White_Space}]|$)|\p{White_Space}/gu, "\\$&");
}

function textCell(cell) {
  const text = cell.replace(/[\t\r\n]/g, " ").trim();
  // An apostrophe keeps a formula from running, and the reader of lists drops it. So that a word's own is
  // not dropped, it is written as ’, which is normalised to the same.
  const guarded = text.replace(/^'(?=[=+\-@])/, "’").replace(/^(?=[=+\-@])/, "'");
  return `"${guarded.replaceAll('"', '""')}"`;
}

/** An entry has the `row` of its expression, if the page has one. With its forms, `annotate` joins all that was decided. */
function download(entries, title) {
  const listed = (words) => words.map(listedWord).join(" ");
  const hasForms = entries.some(({ row }) => row?.forms && row.forms !== `${listed(row.unit)} (${row.freq})`);
  const cells = ({ words, decision, row }) => [textCell(listed(words)), decision, ...(hasForms ? [textCell(row?.forms ?? "")] : [])];
  const rows = [hasForms ? "unit,decision,forms" : "unit,decision", ...entries.map((entry) => cells(entry).join())];
  // Without the byte order mark, Excel reads the file in the local code page.
  const href = URL.createObjectURL(new Blob(["\ufeff", ...rows.map((row) => `${row}\r\n`)], { type: "text/csv" }));
  const stem = title.match(/[\p{L}\p{M}\p{N}]+/gu)?.slice(0, 6) ?? [];
  const name = `${[...stem, "decisions"].join("-")}.csv`;
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return name;
}
