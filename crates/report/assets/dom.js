// Making elements. Text only ever enters the page as text nodes, never as markup.

const byId = (id) => document.getElementById(id);

function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** The second click of a double click would act on whatever the first brought under the pointer. */
function onSingleClick(button, action) {
  button.onclick = ({ detail }) => detail > 1 || action();
  return button;
}

/** Fills a part of the pane or of a dialog, whose section is shown only if there is something in it. */
function fillSection(id, children) {
  byId(id).replaceChildren(...children);
  byId(id).closest("section").hidden = children.length === 0;
}
