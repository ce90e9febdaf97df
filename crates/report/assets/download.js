// Decisions as a list that both mwu-index and a spreadsheet read.

function listedWord(word) {
  if (word === null) return "_";
  return word === "_" ? "\\_" : word.replace(/\\(?=[_/\\\p{White_Space}]|$)|\p{White_Space}/gu, "\\$&");
}

function unitCell(words) {
  const text = words.map(listedWord).join(" ").replace(/[\t\r\n]/g, " ").trim();
  // An apostrophe keeps a formula from running, and the reader of lists drops it. So that a word's own is
  // not dropped, it is written as ’, which is normalised to the same.
  const guarded = text.replace(/^'(?=[=+\-@])/, "’").replace(/^(?=[=+\-@])/, "'");
  return `"${guarded.replaceAll('"', '""')}"`;
}

function download(entries, title) {
  const rows = entries.map(({ words, decision }) => `${unitCell(words)},${decision}\r\n`);
  // Without the byte order mark, Excel reads the file in the local code page.
  const href = URL.createObjectURL(new Blob(["\ufeffunit,decision\r\n", rows.join("")], { type: "text/csv" }));
  const stem = title.match(/[\p{L}\p{M}\p{N}]+/gu)?.slice(0, 6) ?? [];
  const name = `${[...stem, "decisions"].join("-")}.csv`;
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return name;
}
