// The reader's decisions, over those of the lexicon. A decision is "accept", "reject" or "".

/**
 * Each decision is its own item of localStorage, so two tabs never write over each other's work.
 * A record is [decision, words, what the lexicon said then, time].
 */
class Decisions {
  #records = new Map();
  #history = [];
  #downloaded = 0;
  #lexicon;
  #prefix;
  #onUnsaved;

  constructor({ about, lexicon }, { onOtherTab, onUnsaved }) {
    this.#lexicon = lexicon;
    this.#prefix = `mwu:${about.corpus}:`;
    this.#onUnsaved = onUnsaved;
    this.#withStorage((storage) => {
      for (const item of Object.keys(storage)) this.#load(item, storage.getItem(item));
      storage.setItem(`${this.#prefix}probe`, "1");
      storage.removeItem(`${this.#prefix}probe`);
    });
    addEventListener("storage", ({ key, newValue }) => key && this.#load(key, newValue) && onOtherTab());
  }

  #withStorage(use) {
    try {
      use(localStorage);
    } catch {
      this.#onUnsaved();
    }
  }

  /** Whether the item belongs to this corpus. */
  #load(item, value) {
    if (!item.startsWith(this.#prefix)) return false;
    const name = item.slice(this.#prefix.length);
    if (name === "downloaded") this.#downloaded = Number(value);
    else if (name.startsWith(":")) this.#remember(name.slice(1), JSON.parse(value));
    return true;
  }

  #remember(key, record) {
    if (record) this.#records.set(key, record);
    else this.#records.delete(key);
  }

  #save(key, record) {
    this.#remember(key, record);
    const item = `${this.#prefix}:${key}`;
    this.#withStorage((storage) => (record ? storage.setItem(item, JSON.stringify(record)) : storage.removeItem(item)));
  }

  #listed(key) {
    return this.#lexicon.get(key)?.decision ?? "";
  }

  of(key) {
    const [listed, record] = [this.#listed(key), this.#records.get(key)];
    if (!record) return listed;
    // A decision that was downloaded and came back in a newer lexicon may have been corrected on the way.
    const [decision, , listedThen, time] = record;
    return listed && listed !== listedThen && time <= this.#downloaded ? listed : decision;
  }

  #decide({ key, unit }, decision) {
    this.#save(key, [decision, unit, this.#listed(key), Math.max(Date.now(), this.#downloaded + 1)]);
  }

  set(unit, decision) {
    this.#history.push([unit, this.of(unit.key)]);
    this.#decide(unit, decision);
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  /** Returns the unit whose decision was taken back. */
  undo() {
    const [unit, before] = this.#history.pop();
    this.#decide(unit, before);
    return unit;
  }

  /** Every [words, decision], also of units that this page does not list. */
  all() {
    const words = new Map([...this.#lexicon].map(([key, entry]) => [key, entry.words]));
    for (const key of [...this.#records.keys()].sort()) words.set(key, this.#records.get(key)[1]);
    return [...words].map(([key, unit]) => [unit, this.of(key)]).filter(([, decision]) => decision);
  }

  markDownloaded() {
    this.#downloaded = Math.max(Date.now(), this.#downloaded + 1);
    this.#withStorage((storage) => storage.setItem(`${this.#prefix}downloaded`, this.#downloaded));
  }
}
