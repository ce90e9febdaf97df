// The state of the review, and what each action does to it.

const report = readReport();
const decisions = new Decisions(report, { onOtherTab: () => refresh(), onUnsaved: () => (byId("warning").hidden = false) });
const table = new Table(report, decisions, { onSort: sortBy, onSelect: select });
const drawPlots = overviewPlots(report.units, offerFilters(report.units), applyFilters);

let order = { column: report.columns.find(({ id }) => id === "rank"), isDescending: false };
let ordered = report.units;
let shown = [];
let selected;

function showHeading({ about, units }) {
  const title = visible(about.title) || "Multiword units";
  const listed = `${units.length < about.total ? `The first ${whole(units.length)} of ` : ""}${counted(about.total, "unit")}`;
  const corpus = `${counted(about.tokens, "token")} in ${counted(about.documents, "document")}`;
  document.title = `${title} · mwu-index`;
  byId("title").textContent = title;
  byId("summary").textContent = [listed, corpus, `method ${about.method}`, ...about.notes].join(" · ");
}

function showProgress() {
  const [counts, all] = [{ accept: 0, reject: 0, "": 0 }, report.units.length];
  for (const { key } of report.units) counts[decisions.of(key)] += 1;
  byId("tally").textContent = `${whole(counts.accept)} accepted · ${whole(counts.reject)} rejected · ${whole(counts[""])} to go`;
  Object.assign(byId("progress"), { ariaValueMax: all, ariaValueNow: all - counts[""] });
  for (const bar of byId("progress").children) {
    const count = counts[bar.className];
    bar.style.width = count ? `max(3px, ${(100 * count) / all}%)` : "0";
  }
  byId("undo").disabled = !decisions.canUndo;
}

function showSelection(unit) {
  if (unit && unit !== selected) showUnit(unit, report);
  if (unit) showVerdict(unit, decisions.of(unit.key));
  selected = unit;
  byId("unit").hidden = !unit;
  byId("nothing").hidden = Boolean(unit);
  byId("nothing").textContent = report.units.length ? "No unit passes these filters." : "This report lists no unit.";
  table.show(shown, unit);
}

function select(unit) {
  showSelection(unit);
  table.reveal();
}

/** Filters anew, and selects the first of `wanted` that is still shown, or else the first row. */
function refresh(wanted = [selected]) {
  shown = filtered(ordered, decisions);
  const count = [whole(shown.length), isFiltered() ? ` of ${whole(report.units.length)}` : shown.length === 1 ? " unit" : " units"];
  if (byId("shown").textContent !== count.join("")) byId("shown").replaceChildren(element("b", {}, count[0]), count[1]);
  byId("reset").hidden = !isFiltered();
  drawPlots(shown);
  showProgress();
  showSelection(wanted.find((unit) => shown.includes(unit)) ?? shown[0]);
}

function applyFilters(wanted = []) {
  refresh(wanted);
  table.reveal();
}

function sortBy(column) {
  const startsGreatest = Boolean(column.format) && column.id !== "rank";
  order = { column, isDescending: column === order.column ? !order.isDescending : startsGreatest };
  ordered = sorted(report, order, decisions);
  table.showOrder(order);
  applyFilters();
}

function move(rows) {
  select(shown[Math.max(0, Math.min(shown.length - 1, shown.indexOf(selected) + rows))]);
}

function moveToUndecided() {
  const [at, isOpen] = [shown.indexOf(selected), (unit) => !decisions.of(unit.key)];
  select(shown.slice(at + 1).find(isOpen) ?? shown.find(isOpen) ?? selected);
}

function announce(what, unit) {
  byId("last").replaceChildren(`${what} `, phrase(headwords(unit), report.lang));
}

function decide(decision) {
  if (!selected) return;
  const [unit, at] = [selected, shown.indexOf(selected)];
  const isOther = (other) => other.key !== unit.key;
  const [next, previous] = [shown.slice(at).find(isOther), shown.slice(0, at).findLast(isOther)];
  decisions.set(unit, decision);
  announce(decision ? VERDICTS[decision] : "Cleared", unit);
  applyFilters(decision ? [next, unit, previous] : [unit, next, previous]);
}

function undo() {
  if (!decisions.canUndo) return;
  const unit = decisions.undo();
  announce("Undid", unit);
  applyFilters([unit, selected]);
}

function downloadDecisions() {
  decisions.catchUp();
  refresh();
  const entries = decisions.all();
  if (entries.length === 0) {
    byId("last").textContent = "There is nothing to download yet: accept or reject a unit first.";
    return;
  }
  byId("last").textContent = `Downloaded ${counted(entries.length, "decision")} as ${download(entries, report.about.title)}`;
  decisions.markDownloaded();
}

const [accept, reject, clear] = ["accept", "reject", ""].map((decision) => () => decide(decision));
for (const [id, action] of Object.entries({ accept, reject, clear, undo, download: downloadDecisions })) byId(id).onclick = action;
byId("reset").onclick = () => {
  byId("filters").reset();
  applyFilters([selected]);
  byId("table").focus();
};
byId("filters").onsubmit = (event) => event.preventDefault();
// Half-typed pinyin is no query yet.
byId("filters").oninput = (event) => event.isComposing || applyFilters();
byId("search").addEventListener("compositionend", () => applyFilters());
// A menu that kept the focus after a click would take the next A or R as a choice of its own.
for (const menu of byId("filters").querySelectorAll("select")) {
  let byPointer = false;
  menu.onpointerdown = () => (byPointer = true);
  menu.onkeydown = () => (byPointer = false);
  menu.onchange = () => byPointer && byId("table").focus();
}
listenToKeys({
  moves: {
    j: () => move(1),
    k: () => move(-1),
    arrowdown: () => move(1),
    arrowup: () => move(-1),
    pagedown: () => move(table.rowsInSight),
    pageup: () => move(-table.rowsInSight),
    end: () => move(Infinity),
    home: () => move(-Infinity),
    n: moveToUndecided,
  },
  commands: { a: accept, r: reject, c: clear, u: undo, "/": () => (byId("search").focus(), byId("search").select()) },
});

showHeading(report);
if (report.about.sweep) offerSweep(report.about.sweep);
table.showOrder(order);
refresh();
byId("download").disabled = false;
byId("table").focus({ preventScroll: true });
