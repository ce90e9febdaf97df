// The notice of conflicts, and the dialog in which they are settled.

/** The dialog lists this many of each sort at a time. */
const CONFLICTS_IN_SIGHT = 100;
const CHOICES = { accept: "Accept", reject: "Reject", "": "Clear" };

function disputed(decision, conflict) {
  return `${VERDICTS[decision]} here, but ${VERDICTS[conflict.decision].toLowerCase()} in ${visible(conflict.source)}`;
}

/** Returns a function that shows the conflicts as they are then. */
function offerConflicts({ lang }, decisions, { onSettled }) {
  const button = (label, side, conflicts) =>
    onSingleClick(element("button", { class: side }, label), () => {
      decisions.set(conflicts.map(([key, record]) => [key, record.words, (side === "ours" ? record : record.conflict).decision]));
      onSettled(`Settled ${counted(conflicts.length, "conflict")}`);
    });
  const line = (entry) => {
    const [, { words, decision, conflict }] = entry;
    const text = element("span", {}, element("b", {}, phrase(words, lang)), element("small", {}, disputed(decision, conflict)));
    const keep = `Keep ${VERDICTS[decision].toLowerCase()}`;
    return element("li", {}, text, button(keep, "ours", [entry]), button(CHOICES[conflict.decision], "theirs", [entry]));
  };
  const fill = (id, conflicts, takeAll) => {
    const more = conflicts.length > CONFLICTS_IN_SIGHT ? `, of which the first ${CONFLICTS_IN_SIGHT} are below` : "";
    const count = element("span", { class: "quiet" }, counted(conflicts.length, "unit") + more);
    const all = element("li", {}, count, button("Keep all", "ours", conflicts), button(takeAll, "theirs", conflicts));
    fillSection(id, [...(conflicts.length > 1 ? [all] : []), ...conflicts.slice(0, CONFLICTS_IN_SIGHT).map(line)]);
  };
  const show = () => {
    const conflicts = decisions.conflicts();
    byId("disputed").hidden = conflicts.length === 0;
    byId("disputed-text").textContent = `${counted(conflicts.length, "conflict")}: a file or another review disagrees with this page.`;
    if (conflicts.length === 0) byId("conflicts").close();
    if (!byId("conflicts").open) return;
    fill("differing", conflicts.filter(([, { conflict }]) => conflict.decision), "Change all");
    fill("missing", conflicts.filter(([, { conflict }]) => !conflict.decision), "Clear all");
  };
  byId("show-conflicts").onclick = () => {
    byId("conflicts").showModal();
    show();
  };
  return show;
}
