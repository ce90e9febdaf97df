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
    this.catchUp();
    this.#withStorage((storage) => {
      storage.setItem(`${this.#prefix}probe`, "1");
      storage.removeItem(`${this.#prefix}probe`);
    });
    addEventListener("storage", ({ key, newValue }) => newValue && this.#load(key, newValue) && onOtherTab());
  }

  /** Reads all that is stored. A tab that was asleep may have missed what another decided. */
  catchUp() {
    this.#withStorage((storage) => Object.keys(storage).forEach((item) => this.#load(item, storage.getItem(item))));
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
    if (record[3] >= this.#timeOf(key)) this.#records.set(key, record);
  }

  #timeOf(key) {
    return this.#records.get(key)?.[3] ?? 0;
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
    // The order of events must hold even if the clock is set back.
    const time = Math.max(Date.now(), this.#downloaded + 1, this.#timeOf(key) + 1);
    const record = [decision, unit, this.#listed(key), time];
    this.#remember(key, record);
    this.#withStorage((storage) => storage.setItem(`${this.#prefix}:${key}`, JSON.stringify(record)));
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
