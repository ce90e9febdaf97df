// Which stored decisions are this page's, and how they are stored.
//
// Chromium has one storage for all local files, and Firefox one for each path. Either may hold several reviews.
// A review has the fingerprint of the corpus with which it began as its id.

/** The items of one review. Each decision is an item of its own, so two tabs never write over each other's work. */
class StoredReview {
  #store;

  constructor(store, id) {
    this.#store = store;
    this.id = id;
  }

  get(name) {
    return this.#store.get(`mwu:${this.id}:${name}`);
  }

  set(name, value) {
    this.#store.set(`mwu:${this.id}:${name}`, value);
  }

  /** The unit's key, if the item of that name is a decision of this review. */
  keyIn(item) {
    const prefix = `mwu:${this.id}::`;
    return item?.startsWith(prefix) ? item.slice(prefix.length) : null;
  }

  keys() {
    return this.#store.names().map((item) => this.keyIn(item)).filter(Boolean).sort();
  }

  /**
   * `filed` is the unit's decision when it last went into a file or came from one. `time` is only shown.
   * `conflict` is the `decision` of a `source` that disagrees.
   */
  read(key) {
    const item = this.get(`:${key}`);
    if (!item) return null;
    const [decision, words, filed, time, conflict = null] = item;
    // Pages of the first release write four fields, and keep the time of the last download instead of `filed`.
    const wasDownloaded = item.length === 4 && time <= this.get("downloaded");
    return { decision, words, filed: wasDownloaded ? decision : filed, time, conflict };
  }

  /** The fields are in the order in which pages of the first release read them. */
  write(key, record) {
    this.set(`:${key}`, record && [record.decision, record.words, record.filed, record.time, record.conflict]);
  }
}

/** The review of the page's corpus, or else that of the page which had this path and title before. */
class Review extends StoredReview {
  #store;
  #corpus;
  #page;
  #title;

  constructor(store, about) {
    const corpus = new StoredReview(store, about.corpus);
    // Units have other keys where case or lemmas are treated otherwise.
    const page = `mwu-page:${JSON.stringify([location.pathname, about.title, about.keeps_case, about.has_lemmas])}`;
    const own = corpus.get("review") ?? (corpus.keys().length ? corpus.id : null);
    const earlier = own ? null : store.get(page);
    super(store, own ?? earlier ?? corpus.id);
    [this.#store, this.#corpus, this.#page, this.#title] = [store, corpus, page, about.title];
    if (earlier) corpus.set("unconfirmed", true);
    if (own || earlier) this.#claim();
  }

  /** Lets later pages find this review. A page on which nothing was decided claims none. */
  #claim() {
    this.#corpus.set("review", this.id);
    this.#store.set(this.#page, this.id);
    this.set("title", this.#title);
  }

  write(key, record) {
    super.write(key, record);
    if (this.#store.get(this.#page) !== this.id) this.#claim();
  }

  /** Whether the review began with another corpus, and the reader has yet to say that this is the same work. */
  get isUnconfirmed() {
    return Boolean(this.#corpus.get("unconfirmed"));
  }

  confirm() {
    this.#corpus.set("unconfirmed", null);
  }

  /** Gives the corpus a review of its own, from the next time that the page is opened. */
  setApart() {
    this.confirm();
    this.#corpus.set("review", this.#corpus.id);
    this.#corpus.set(`offer:${this.id}`, "declined");
  }

  /** The other reviews in this browser, the latest first. */
  others() {
    const ids = new Set(this.#store.names().map((item) => item.match(/^mwu:(\w+)::/)?.[1]));
    const describe = (id) => {
      const other = new StoredReview(this.#store, id);
      const records = other.keys().map((key) => other.read(key)).filter(Boolean);
      const decided = records.filter(({ decision }) => decision);
      return { id, title: other.get("title"), records, decided, time: records.reduce((last, { time }) => Math.max(last, time), 0) };
    };
    return [...ids].filter((id) => id && id !== this.id).map(describe).filter(({ decided }) => decided.length).sort((a, b) => b.time - a.time);
  }
}
