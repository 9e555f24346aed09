// One participant's data: a list of entries that only grows, and from which a reload goes on.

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

  get list() {
    return String(this.entries[0]?.list);
  }

  /** A session counts once its trials are done. */
  get finished() {
    return this.entries.length > 0 && !trialDue(this);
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
    if (this.#shelf.lost) return;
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
    return lines.map((line) => line.replace(/[\u0080-\uffff]/g, escaped));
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
    link.href = URL.createObjectURL(new Blob(this.lines(), { type: "application/jsonl" }));
    link.download = `answers-${this.participant}.jsonl`;
    link.click();
  }
}
