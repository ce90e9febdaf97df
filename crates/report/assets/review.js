// The state of the review, and what each action does to it.

const report = readReport();
const store = new Store({ onUnsaved: () => (byId("warning").hidden = false) });
const review = new Review(store, report.about);
const decisions = new Decisions(report, review);
const table = new Table(report, decisions, { onSort: sortBy, onSelect: select });
const drawPlots = overviewPlots(report.units, offerFilters(report.units), applyFilters);
const showConflicts = offerConflicts(report, decisions, { onSettled: afterChange });
const showOffer = offerLoading(report, review, decisions, { onLoaded: afterChange });

let order = { column: report.columns.find(({ id }) => id === "rank"), isDescending: false };
let ordered = report.units;
let shown = [];
let selected;

function showHeading({ about }) {
  const title = visible(about.title) || "Multiword units";
  const listed = `${about.listed < about.total ? `The first ${whole(about.listed)} of ` : ""}${counted(about.total, "unit")}`;
  const corpus = `${counted(about.tokens, "token")} in ${counted(about.documents, "document")}`;
  const unlisted = about.total - about.listed - about.later_ranks.length;
  document.title = `${title} · mwu-index`;
  byId("title").textContent = title;
  byId("summary").title = byId("summary").textContent = [listed, corpus, `method ${about.method}`, ...about.notes].join(" · ");
  byId("cut").textContent = unlisted ? `${counted(unlisted, "unit")} past the cut may match too. Raise --top for more.` : "";
}

function showProgress() {
  const [counts, all] = [{ accept: 0, reject: 0, "": 0 }, report.keys.size];
  for (const key of report.keys) counts[decisions.of(key)] += 1;
  byId("tally").textContent = `${whole(counts.accept)} accepted · ${whole(counts.reject)} rejected · ${whole(counts[""])} to go`;
  const { notDownloaded } = decisions;
  byId("pending").textContent = notDownloaded ? `${whole(notDownloaded)} not downloaded` : "";
  Object.assign(byId("progress"), { ariaValueMax: all, ariaValueNow: all - counts[""] });
  for (const bar of byId("progress").children) {
    const count = counts[bar.className];
    bar.style.width = count ? `max(3px, ${(100 * count) / all}%)` : "0";
  }
  byId("undo").disabled = !decisions.canUndo;
}

/** Every decision has a row, also where the list has none for its unit. */
function addDecidedRows() {
  const added = decisions.entries().filter(([key, { words, decision, conflict }]) => (decision || conflict) && report.addRow(key, words));
  if (added.length) ordered = sorted(report, order, decisions);
}

function showSelection(unit) {
  if (unit && unit !== selected) showUnit(unit, report);
  if (unit) showVerdict(unit, decisions.of(unit.key), decisions.conflictOf(unit.key));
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

/** Filters anew, and selects the first of `wanted` that is still shown, or else the best match or the first row. */
function refresh(wanted = [selected]) {
  shown = filtered(ordered, decisions);
  const count = [whole(shown.length), isFiltered() ? ` of ${whole(report.units.length)}` : shown.length === 1 ? " unit" : " units"];
  if (byId("shown").textContent !== count.join("")) byId("shown").replaceChildren(element("b", {}, count[0]), count[1]);
  byId("reset").hidden = !isFiltered();
  byId("cut").hidden = !byId("search").value.trim() || !byId("cut").textContent;
  drawPlots(shown);
  showConflicts();
  showProgress();
  showSelection(wanted.find((unit) => shown.includes(unit)) ?? exactMatch(shown) ?? shown[0]);
}

/** Shows decisions that came from elsewhere than the selected row. */
function afterChange(message) {
  if (message) byId("last").title = byId("last").textContent = message;
  addDecidedRows();
  showOffer();
  refresh();
}

function applyFilters(wanted = []) {
  refresh(wanted);
  table.reveal();
}

/** Another tab may change thousands of decisions at once, and each comes as an event of its own. */
let redraw;
function afterOtherTab() {
  clearTimeout(redraw);
  redraw = setTimeout(afterChange, 30);
}

function sortBy(column) {
  const startsGreatest = Boolean(column.format) && column.id !== "rank";
  order = { column, isDescending: column === order.column ? !order.isDescending : startsGreatest };
  applyOrder();
  applyFilters();
}

function applyOrder() {
  ordered = sorted(report, order, decisions);
  table.showOrder(order);
}

function move(rows) {
  select(shown[Math.max(0, Math.min(shown.length - 1, shown.indexOf(selected) + rows))]);
}

function moveToUndecided() {
  const [at, isOpen] = [shown.indexOf(selected), (unit) => !decisions.of(unit.key)];
  select(shown.slice(at + 1).find(isOpen) ?? shown.find(isOpen) ?? selected);
}

function announce(what, unit) {
  byId("last").title = "";
  byId("last").replaceChildren(`${what} `, phrase(headwords(unit), report.lang));
}

function decide(decision) {
  if (!selected) return;
  const [unit, at] = [selected, shown.indexOf(selected)];
  const isOther = (other) => other.key !== unit.key;
  const [next, previous] = [shown.slice(at).find(isOther), shown.slice(0, at).findLast(isOther)];
  decisions.set([[unit.key, unit.unit, decision]]);
  announce(decision ? VERDICTS[decision] : "Cleared", unit);
  applyFilters(decision ? [next, unit, previous] : [unit, next, previous]);
}

function undo() {
  if (!decisions.canUndo) return;
  const keys = decisions.undo();
  const unit = selected?.key === keys[0] ? selected : report.units.find(({ key }) => key === keys[0]);
  if (keys.length === 1 && unit) announce("Undid", unit);
  else afterChange(`Undid ${counted(keys.length, "change")}`);
  applyFilters([unit, selected]);
}

function downloadDecisions() {
  decisions.catchUp();
  const entries = decisions.entries().map(([key, entry]) => ({ ...entry, row: report.expressions.get(key) })).filter(({ decision }) => decision);
  if (entries.length === 0 && decisions.notDownloaded === 0) {
    afterChange("There is nothing to download yet: accept or reject a unit first.");
    return;
  }
  const name = download(entries, report.about.title);
  decisions.markDownloaded();
  afterChange(`Downloaded ${counted(entries.length, "decision")} as ${name}`);
}

const [accept, reject, clear] = ["accept", "reject", ""].map((decision) => () => decide(decision));
for (const [id, action] of Object.entries({ accept, reject, clear, download: downloadDecisions })) onSingleClick(byId(id), action);
byId("undo").onclick = undo;
byId("go-on").onclick = () => {
  review.confirm();
  byId("changed").hidden = true;
};
byId("set-apart").onclick = () => {
  review.setApart();
  location.reload();
};
addEventListener("storage", ({ key }) => decisions.follow(key) && afterOtherTab());
addEventListener("beforeunload", (event) => !byId("warning").hidden && decisions.notDownloaded > 0 && event.preventDefault());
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
if (report.about.has_lexicon) decisions.compareLexicon(document.lastModified);
byId("changed").hidden = !review.isUnconfirmed;
addDecidedRows();
showOffer();
const view = restoreView(report);
order = view.order ?? order;
applyOrder();
refresh([view.selected]);
byId("table").scrollTop = view.scrollTop ?? 0;
addEventListener("pagehide", () => saveView(report, order, selected));
byId("download").disabled = false;
byId("table").focus({ preventScroll: true });
