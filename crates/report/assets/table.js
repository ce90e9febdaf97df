// The table. Only the rows in sight are elements, so its cost does not grow with the list.

const ROW = 28;
const SPARE_ROWS = 8;
const MARKS = { accept: "✓", reject: "✕", "": "" };
const VERDICTS = { accept: "Accepted", reject: "Rejected", "": "Undecided" };

/** A name keeps its capitals, but a lemma is not replaced by one of its forms. */
function headwords({ unit, spelling }) {
  return spelling && spaced(spelling).toLowerCase() === spaced(unit) ? spelling : unit;
}

class Table {
  #grid = byId("table");
  #drawn = new Map();
  #units = [];
  #selected;
  #report;
  #decisions;

  constructor(report, decisions, { onSort, onSelect }) {
    [this.#report, this.#decisions] = [report, decisions];
    const { columns } = report;
    const track = ({ id, width }) => (id === "unit" ? `minmax(${width}px, 1fr)` : `${width}px`);
    this.#grid.style.setProperty("--row", `${ROW}px`);
    this.#grid.style.setProperty("--columns", columns.map(track).join(" "));
    this.#grid.style.setProperty("--width", `${columns.reduce((sum, { width }) => sum + width, 0)}px`);
    for (const column of columns) {
      const button = element("button", { title: column.meaning ?? column.name, "aria-label": column.name }, column.label);
      button.onclick = () => onSort(column);
      byId("head").append(element("div", { role: "columnheader", class: Table.#classOf(column) }, button));
    }
    byId("rows").onclick = ({ target }) => {
      const row = target.closest(".row");
      if (row) onSelect(this.#units[row.getAttribute("aria-rowindex") - 2]);
    };
    this.#grid.onscroll = () => this.#draw();
    new ResizeObserver(() => this.#draw()).observe(this.#grid);
  }

  static #classOf({ id, format }) {
    return format ? `${id} number` : id;
  }

  get rowsInSight() {
    return Math.max(1, Math.floor(this.#grid.clientHeight / ROW) - 1);
  }

  showOrder({ column, isDescending }) {
    byId("head").querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    byId("head").children[this.#report.columns.indexOf(column)].setAttribute("aria-sort", isDescending ? "descending" : "ascending");
  }

  show(units, selected) {
    [this.#units, this.#selected] = [units, selected];
    byId("rows").style.height = `${units.length * ROW}px`;
    this.#grid.setAttribute("aria-rowcount", units.length + 1);
    this.#draw();
  }

  /** Scrolls as little as shows the selected row and the two after it. */
  reveal() {
    const top = this.#units.indexOf(this.#selected) * ROW;
    this.#grid.scrollTop = Math.min(top, Math.max(this.#grid.scrollTop, top + 4 * ROW - this.#grid.clientHeight));
    this.#draw();
  }

  #draw() {
    const first = Math.max(0, Math.floor(this.#grid.scrollTop / ROW) - SPARE_ROWS);
    const units = this.#units.slice(first, first + this.rowsInSight + 2 * SPARE_ROWS);
    const rows = new Map(units.map((unit, at) => [unit, this.#drawn.get(unit) ?? this.#row(unit)]));
    units.forEach((unit, at) => this.#update(rows.get(unit), unit, first + at));
    // Rows that stay are not touched, so that a scroll lays out only the new ones.
    const kept = new Set(rows.values());
    for (const row of [...byId("rows").children]) if (!kept.has(row)) row.remove();
    let next = null;
    for (const row of [...kept].reverse()) {
      if (!row.isConnected || row.nextSibling !== next) byId("rows").insertBefore(row, next);
      next = row;
    }
    this.#drawn = rows;
    if (rows.has(this.#selected)) this.#grid.setAttribute("aria-activedescendant", rows.get(this.#selected).id);
    else this.#grid.removeAttribute("aria-activedescendant");
  }

  #row(unit) {
    const cell = (column) => element("div", { role: "gridcell", class: Table.#classOf(column) }, this.#content(unit, column));
    return element("div", { id: `unit-${unit.place + 1}`, class: "row", role: "row" }, ...this.#report.columns.map(cell));
  }

  /** Sets what can change while a row is in sight. */
  #update(row, unit, at) {
    const decision = this.#decisions.of(unit.key);
    if (row.dataset.decision !== decision) {
      row.firstChild.replaceChildren(decision && element("span", { role: "img", "aria-label": VERDICTS[decision] }, MARKS[decision]));
    }
    const state = {
      style: `top: ${at * ROW}px`,
      "aria-rowindex": `${at + 2}`,
      "aria-selected": `${unit === this.#selected}`,
      "data-decision": decision,
      "data-conflict": `${Boolean(this.#decisions.conflictOf(unit.key))}`,
    };
    for (const [name, value] of Object.entries(state)) if (row.getAttribute(name) !== value) row.setAttribute(name, value);
  }

  #content(unit, { id, format }) {
    const value = (id === "unit" ? headwords(unit) : unit[id]) ?? null;
    if (value === null) return "";
    if (Array.isArray(value)) return phrase(value, this.#report.lang);
    return format ? format(value) : visible(String(value));
  }
}
