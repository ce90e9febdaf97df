// Making elements. Text only ever enters the page as text nodes, never as markup.

const byId = (id) => document.getElementById(id);

function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Fills a part of the pane, whose section is shown only if there is something in it. */
function fillSection(id, children) {
  byId(id).replaceChildren(...children);
  byId(id).closest("section").hidden = children.length === 0;
}
