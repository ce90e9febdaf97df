// The reader's decisions, over those of the lexicon. A decision is "accept", "reject" or "".
//
// There is one rule: a file never changes what was decided on the page. It fills in the other units, and where it
// disagrees there is a conflict, which stays until the reader settles it.

const LEXICON = "the lexicon";

/** A short name for a long text, by FNV-1a. */
function digest(text) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at += 1) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(16);
}

class Decisions {
  #records = new Map();
  #history = [];
  #lexicon;
  #review;
  #ownKey;
  #expressions;

  constructor({ lexicon, ownKey, expressions }, review) {
    [this.#lexicon, this.#ownKey, this.#expressions, this.#review] = [lexicon, ownKey, expressions, review];
    this.catchUp();
  }

  /** Reads all that is stored. A tab that was asleep may have missed what another decided. */
  catchUp() {
    this.#records.clear();
    const keys = this.#review.keys();
    for (const key of keys) if (!this.#isForm(key)) this.#read(key);
    this.#adopt(keys.filter((key) => this.#isForm(key)));
  }

  /** Reads an item that another tab has changed, and says whether it is one of these decisions. */
  follow(item) {
    const key = this.#review.keyIn(item);
    if (key && this.#isForm(key)) this.#adopt([key]);
    else if (key) this.#read(key);
    return Boolean(key);
  }

  #isForm(key) {
    return this.#ownKey(key) !== key && this.#expressions.has(this.#ownKey(key));
  }

  /**
   * Takes in, once, what a page with a row for each form decided on the forms with these keys. Their own items stay as
   * they are, for such a page. Acceptances come first, as in `byUnit`.
   */
  #adopt(forms) {
    const isNew = ([form, record]) => record && this.#review.get(`adopted:${form}`) !== `${record.decision}${record.time}`;
    const order = ([, { decision }]) => ["accept", "reject", ""].indexOf(decision);
    for (const [form, record] of forms.map((key) => [key, this.#review.read(key)]).filter(isNew).sort((a, b) => order(a) - order(b))) {
      const [key, { decision, words }] = [this.#ownKey(form), record];
      const own = this.#read(key);
      if (!own && (decision || this.#listed(key))) this.#write(key, { ...record, words: this.#expressions.get(key).unit });
      else if (decision && decision !== own.decision) this.#write(key, { ...own, conflict: { decision, source: formNamed(words) } });
      this.#review.set(`adopted:${form}`, `${decision}${record.time}`);
    }
  }

  #read(key) {
    const record = this.#review.read(key);
    if (record) this.#records.set(key, record);
    else this.#records.delete(key);
    return record;
  }

  #write(key, record) {
    this.#review.write(key, record);
    this.#read(key);
  }

  #listed(key) {
    return this.#lexicon.get(key)?.decision ?? "";
  }

  /** The unit's record, or one that says what the lexicon does. */
  #recordOf(key, words) {
    const decision = this.#listed(key);
    return this.#records.get(key) ?? { decision, words, filed: decision, time: Date.now(), conflict: null };
  }

  of(key) {
    return this.#records.get(key)?.decision ?? this.#listed(key);
  }

  conflictOf(key) {
    return this.#records.get(key)?.conflict;
  }

  /** Every [key, {words, decision, conflict}], in the lexicon's order and then in that of the keys. */
  entries() {
    return [...new Map([...this.#lexicon, ...[...this.#records].sort(([a], [b]) => (a < b ? -1 : 1))])];
  }

  conflicts() {
    return [...this.#records].filter(([, { conflict }]) => conflict);
  }

  get notDownloaded() {
    return [...this.#records.values()].filter(({ decision, filed }) => decision !== filed).length;
  }

  markDownloaded() {
    for (const [key, record] of this.#records) if (record.filed !== record.decision) this.#write(key, { ...record, filed: record.decision });
  }

  /** Writes each [key, record], as one step to undo. */
  #change(changes) {
    if (changes.length) this.#history.push(changes.map(([key, { filed }]) => [key, this.#records.get(key), filed]));
    for (const [key, record] of changes) this.#write(key, record);
  }

  /** Makes each [key, words, decision], which also settles the unit's conflict. */
  set(choices) {
    // To clear a unit that nobody has decided is no decision.
    const real = choices.filter(([key, , decision]) => this.#read(key) || decision || this.#listed(key));
    this.#change(real.map(([key, words, decision]) => [key, { ...this.#recordOf(key, words), decision, time: Date.now(), conflict: null }]));
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  /** Returns the keys of the units whose last change was taken back. */
  undo() {
    return this.#history.pop().map(([key, before, filedThen]) => {
      const now = this.#read(key);
      // A download since then is not undone, so the unit needs a record that differs from the file.
      if (now && (before || now.filed !== filedThen)) this.#write(key, { ...now, decision: this.#listed(key), conflict: null, ...before, filed: now.filed });
      else this.#write(key, null);
      return key;
    });
  }

  /**
   * The records that change where `theirs`, a map of keys to {words, decision}, disagrees with `ours`.
   * A whole file also disagrees by lacking a decision that has been in a file.
   */
  #disputes(ours, theirs, source, isWholeFile) {
    return ours.flatMap(([key, { words }]) => {
      const [record, entry] = [this.#recordOf(key, words), theirs.get(key)];
      const decision = entry?.decision ?? "";
      if (decision !== record.decision && (entry || (isWholeFile && record.filed))) return [[key, { ...record, conflict: { decision, source } }]];
      return record.conflict?.source === source ? [[key, { ...record, conflict: null }]] : [];
    });
  }

  /**
   * Compares the lexicon once for each time that the page was made, so that what is decided here afterwards is no
   * conflict. `made` tells two such pages apart, since deleting a new row gives the very same lexicon again.
   */
  compareLexicon(made) {
    const name = `compared:${digest(JSON.stringify([location.pathname, made, [...this.#lexicon]]))}`;
    if (this.#review.get(name)) return;
    for (const [key, record] of this.#disputes([...this.#records], this.#lexicon, LEXICON, true)) this.#write(key, record);
    for (const [key, { words, conflict }] of this.#lexicon) {
      if (conflict && !this.#records.has(key)) this.#write(key, { ...this.#recordOf(key, words), conflict });
    }
    this.#review.set(name, true);
  }

  /** Takes in `theirs`, a map of keys to entries of a file or records of another review, and counts the outcome. */
  load(theirs, source, { isWholeFile }) {
    this.catchUp();
    const disputes = this.#disputes(this.entries(), theirs, source, isWholeFile);
    const fresh = [...theirs].filter(([key]) => !this.#records.has(key) && !this.#lexicon.has(key));
    this.#change([...disputes, ...fresh.map(([key, entry]) => [key, { filed: entry.decision, time: Date.now(), conflict: null, ...entry }])]);
    const conflicts = [...disputes, ...fresh].filter(([, { conflict }]) => conflict).length;
    return { added: fresh.filter(([, { decision }]) => decision).length, conflicts };
  }
}
