// The search, filters, order and position, which a tab keeps over a reload.

const viewName = ({ about }) => `mwu-view:${JSON.stringify([location.pathname, about.title])}`;
const rowName = (unit) => unit && JSON.stringify([unit.key, unit.tags]);

/** A browser may refuse storage. The page warns of that for decisions, and a view is no loss. */
function withTabStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

function saveView(report, { column, isDescending }, selected) {
  const view = {
    filters: FILTERS.map((id) => byId(id).value),
    wholeWords: byId("whole").checked,
    column: column.id,
    isDescending,
    row: rowName(selected),
    scrollTop: byId("table").scrollTop,
  };
  withTabStorage((storage) => storage.setItem(viewName(report), JSON.stringify(view)));
}

/** Fills in the filters, and returns as much of the rest as this page still has. */
function restoreView(report) {
  const view = withTabStorage((storage) => JSON.parse(storage.getItem(viewName(report))));
  if (!view) return {};
  FILTERS.forEach((id, at) => {
    const field = byId(id);
    field.value = view.filters[at];
    if (field.selectedIndex === -1) field.value = "";
  });
  byId("whole").checked = view.wholeWords;
  const column = report.columns.find(({ id }) => id === view.column);
  const selected = report.units.find((unit) => rowName(unit) === view.row);
  return { order: column && { column, isDescending: view.isDescending }, selected, scrollTop: selected && view.scrollTop };
}
