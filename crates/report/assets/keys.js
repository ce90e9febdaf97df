// The keyboard.

/** On a layout without Latin letters, a key means what it does on an English one. */
function keyOf({ key, code }) {
  const isOtherScript = /^[^\p{sc=Latin}\P{L}]$/u.test(key) && code.startsWith("Key");
  return (isOtherScript ? code.slice(3) : key).toLowerCase();
}

/** `moves` repeat while their key is held; `commands` do not, lest one press decide many units. */
function listenToKeys({ moves, commands }) {
  addEventListener("keydown", (event) => {
    // Safari ends a composition before its last key, which it marks only with this code.
    if (event.isComposing || event.keyCode === 229 || event.altKey || document.querySelector("dialog[open]")) return;
    const [key, { target }] = [keyOf(event), event];
    if (target.matches("input:not([type=checkbox]), select")) {
      if (key === "escape" || (key === "enter" && target.matches("input")) || (key === "arrowdown" && target.id === "search")) {
        event.preventDefault();
        byId("table").focus();
      }
      return;
    }
    // In the pane, the arrows and the other named keys scroll it.
    if (key.length > 1 && target.id === "pane" && target.matches(":focus-visible")) return;
    const action = event.ctrlKey || event.metaKey ? key === "z" && !event.shiftKey && commands.u : moves[key] ?? commands[key];
    if (!action) return;
    event.preventDefault();
    if (!event.repeat || key in moves) action();
  });
}
