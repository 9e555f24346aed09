// One participant's data: a list of entries that only grows, and from which a reload goes on.

/** The browser's storage under one name. If it is blocked or full, only a reload suffers. */
class Shelf {
  /** Whether another tab has taken the session over. */
  lost = false;
  #storage;
  #prefix;

  /**
   * @param {() => Storage} storage Merely naming a blocked one throws.
   * @param {string} owner
   */
  constructor(storage, owner) {
    this.#storage = storage;
    this.#prefix = `cogmodel ${STUDY.id} ${JSON.stringify(owner)} `;
  }

  /** @param {string | number} name */
  get(name) {
    return this.#use((storage) => storage.getItem(this.#prefix + name));
  }

  /**
   * @param {string | number} name
   * @param {string} value
   */
  set(name, value) {
    this.#use((storage) => storage.setItem(this.#prefix + name, value));
  }

  clear() {
    this.#use((storage) => {
      for (const key of Object.keys(storage)) {
        if (key.startsWith(this.#prefix)) storage.removeItem(key);
      }
    });
  }

  /**
   * Two tabs must not both go on with a session. The one that was opened last keeps it.
   * @param {Callback} onLoss
   */
  claim(onLoss) {
    this.set("tab", randomCode());
    addEventListener("storage", ({ key, newValue }) => {
      if (key !== `${this.#prefix}tab` || !newValue) return;
      this.lost = true;
      onLoss();
    });
  }

  /**
   * @template T
   * @param {(storage: Storage) => T} action
   */
  #use(action) {
    try {
      return this.lost ? null : action(this.#storage());
    } catch {
      return null;
    }
  }
}

/** It starts with a letter, so that a spreadsheet keeps it as text. */
function randomCode() {
  const signs = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ";
  const draws = crypto.getRandomValues(new Uint8Array(8));
  return `W${Array.from(draws, (draw) => signs[draw % signs.length]).join("")}`;
}

/**
 * As JSON may write it.
 * @param {string} sign
 */
function escaped(sign) {
  return `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

class SessionRecord {
  /** @type {Entry[]} */
  entries = [];
  /** How often the participant has left the tab, and whether they are away now. */
  departures = 0;
  away = false;
  onEntry = () => {};
  #shelf;

  /** @param {Shelf} shelf */
  constructor(shelf) {
    this.#shelf = shelf;
    for (let line = shelf.get(0); line; line = shelf.get(this.entries.length)) {
      this.entries.push(JSON.parse(line));
    }
    this.participant = this.entries[0]?.participant ?? randomCode();
  }

  /** @param {EventName} name */
  all(name) {
    return this.entries.filter((entry) => entry.web_event === name);
  }

  /**
   * @param {EventName} name
   * @param {object} cells
   */
  add(name, cells) {
    if (this.#shelf.lost) return; // A trial that was left open may still time out.
    const who = { participant: this.participant, session: 1 };
    const entry = { web_format: STUDY.format, web_event: name, ...who, ...cells, ...who };
    this.#shelf.set(this.entries.length, JSON.stringify(entry));
    this.entries.push(entry);
    this.onEntry();
  }

  /**
   * Some entries as JSON lines, in ASCII. A file cut inside a letter would no longer be UTF-8.
   * @param {number} [start]
   * @param {number} [end]
   */
  lines(start, end) {
    const lines = this.entries.slice(start, end).map((entry) => `${JSON.stringify(entry)}\n`);
    return lines.join("").replace(/[\u0080-\uffff]/g, escaped);
  }

  /** An absence is noted on return, so that a reload is not taken for one. */
  watchAbsences() {
    let since = new Date();
    const leave = () => {
      if (this.away) return;
      this.away = true;
      this.departures += 1;
      since = new Date();
    };
    const comeBack = () => {
      if (this.away && !this.all("end").length) {
        this.add("away", { time: since, seconds: (Date.now() - since.getTime()) / 1000 });
      }
      this.away = false;
    };
    addEventListener("blur", leave);
    addEventListener("focus", comeBack);
    document.addEventListener("visibilitychange", () => (document.hidden ? leave() : comeBack()));
  }

  download() {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([this.lines()], { type: "application/jsonl" }));
    link.download = `answers-${this.participant}.jsonl`;
    link.click();
  }
}
