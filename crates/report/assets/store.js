// The browser's local storage, as JSON values by name.

/** What the browser refuses to store is held until the page closes. */
class Store {
  #refused = new Map();
  #onUnsaved;

  constructor({ onUnsaved }) {
    this.#onUnsaved = onUnsaved;
    this.set("mwu-probe", true);
    this.set("mwu-probe", null);
  }

  #read(use) {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  }

  get(name) {
    return this.#refused.has(name) ? this.#refused.get(name) : this.#read((storage) => JSON.parse(storage.getItem(name)));
  }

  /** `null` removes the item. */
  set(name, value) {
    try {
      if (value === null) localStorage.removeItem(name);
      else localStorage.setItem(name, JSON.stringify(value));
      this.#refused.delete(name);
    } catch {
      this.#refused.set(name, value);
      this.#onUnsaved();
    }
  }

  names() {
    return [...new Set([...(this.#read(Object.keys) ?? []), ...this.#refused.keys()])];
  }
}
