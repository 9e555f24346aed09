// The two places where the page runs: on JATOS, and from disk for a pilot.

const PATIENCE_MILLISECONDS = 8000;
/** As in {{%PROLIFIC_PID%}}, where the recruiter should have put an ID. Payments have it too. */
const UNFILLED = /[{}%]/;
/** Ends the address of a page whose run is over. */
const CLOSED = "#closed";
const PROBE = new URL("style.css", location.href);

/**
 * The server's answer, whatever it is, or null if there is no connection.
 * @param {URL | string} address
 */
function reach(address) {
  const signal = AbortSignal.timeout(PATIENCE_MILLISECONDS);
  return fetch(address, { cache: "no-store", signal }).catch(() => null);
}

/**
 * Waits for something that is not worth waiting long for.
 * @param {() => unknown} condition
 */
async function briefly(condition) {
  const deadline = performance.now() + PATIENCE_MILLISECONDS;
  while (!condition() && performance.now() < deadline) await pause(50);
}

/**
 * A last screen. After a moment, or a press, it leads to the link if there is one.
 * @param {Display} display
 * @param {"end" | "declined"} name
 * @param {string} link
 * @param {number} seconds
 */
async function leaveBy(display, name, link, seconds = STUDY.feedbackSeconds) {
  const onset = await display.show(STUDY.messages[name]);
  if (!link) return;
  display.element.append(drawLink(link));
  await display.choose(onset.time + 1000 * seconds);
  do {
    // Without a connection, the browser's error page would take the link's place.
    if (!(await reach(PROBE))) {
      await display.show(STUDY.messages[`${name}_offline`]);
      display.element.append(drawLink(link));
      while (!(await reach(PROBE))) await pause(RETRY_MILLISECONDS);
    }
    location.assign(link);
  } while (await display.choose());
}

class OnJatos {
  name = "jatos";
  /** The UUID under which JATOS's metadata has this opening of the link. */
  run = jatos.studyResultUuid;
  /** Whether the researcher is trying the study. */
  pilot = jatos.workerType === "Jatos";
  /** Whether Back or a reload led here from a run that is over. */
  cameBack = location.hash === CLOSED;
  #parameters;
  #submission;
  #now;
  /** @type {Seat | null} */
  #seat = null;
  /** @type {Sender | null} */
  #sender = null;

  /**
   * @param {Record<string, string>} parameters Those of the link. They never enter the data.
   * @param {number} ahead By how many milliseconds the server's clock is ahead of this one.
   */
  constructor(parameters, ahead) {
    const recruit = parameters.PROLIFIC_PID ?? "";
    /** Whether the link says who has opened it. */
    this.recruited = recruit.trim() !== "" && !UNFILLED.test(recruit);
    this.list = listNamed(parameters.list);
    this.#parameters = parameters;
    this.#submission = parameters.SESSION_ID ?? "";
    this.#now = () => Date.now() + ahead;
    const who = recruit || Object.entries(parameters).sort();
    this.shelf = new Shelf(() => localStorage, JSON.stringify([jatos.studyCode, who]));
  }

  /** Whether this person has opened the link again after finishing. */
  get finished() {
    return this.recruited && this.shelf.get("finished") === `submission ${this.#submission}`;
  }

  /** False if the shelf is from an earlier submission on Prolific. */
  get sameSubmission() {
    return (this.shelf.get("submission") ?? this.#submission) === this.#submission;
  }

  /**
   * Clears the shelf for a new session.
   * @param {SessionRecord} earlier
   */
  makeRoom(earlier) {
    new Sender(this.shelf, earlier).handOver();
    this.shelf.set("submission", this.#submission);
  }

  /** @param {SessionRecord} record */
  async pickOrder(record) {
    return this.#seatOf(record)?.take(this.list) ?? anyOrder(this.list);
  }

  /**
   * From the record's next entry on, stores them all.
   * @param {Display} display
   * @param {SessionRecord} record
   */
  follow(display, record) {
    const seat = this.#seatOf(record);
    // If the server is full, the session is worth finishing, since it can be handed in as a file.
    const sender = new Sender(this.shelf, record, (refusal) => {
      if (refusal !== "full") display.stop(refusal, () => record.download());
    });
    this.#sender = sender;
    record.onEntry = () => {
      sender.send();
      seat?.keep();
    };
    addEventListener("pagehide", () => this.shelf.lost || seat?.leave());
  }

  /**
   * @param {Display} display
   * @param {SessionRecord} earlier
   */
  async decline(display, earlier) {
    await display.show(STUDY.messages.declined);
    // JATOS deletes the data of an aborted run. After a reload, those may be somebody else's.
    const used = earlier.all("start").some((start) => start.study_result === this.run);
    const abort = jatos.abortStudyWithoutRedirect ?? jatos.abortStudyAjax;
    if (!used) await this.#close(abort("declined"));
    await leaveBy(display, "declined", STUDY.declineLink);
  }

  /**
   * @param {Display} display
   * @param {SessionRecord} record
   */
  async finish(display, record) {
    const sender = this.#sender;
    const unsent = () => sender && !sender.done && !sender.refusal;
    await display.show(STUDY.messages.sending);
    await briefly(() => !unsent());
    if (unsent()) await display.show(STUDY.messages.unsent);
    while (unsent()) {
      if (await display.choose(performance.now() + 200)) record.download();
    }
    if (sender?.refusal) return display.stop(sender.refusal, () => record.download());
    await briefly(() => this.#seat?.settled ?? true);

    const end = jatos.endStudyWithoutRedirect ?? jatos.endStudyAjax;
    const closing = this.#close(end(true));
    this.shelf.clear();
    // Without an ID, whoever comes next on this computer is taken to be another person.
    if (this.recruited) this.shelf.set("finished", `submission ${this.#submission}`);
    await closing;
    const seconds = this.cameBack ? Infinity : STUDY.feedbackSeconds;
    await leaveBy(display, "end", STUDY.completionLink, seconds);
  }

  /**
   * A pilot takes nobody's seat.
   * @param {SessionRecord} record
   */
  #seatOf(record) {
    if (!this.pilot) this.#seat ??= new Seat(record, this.#now);
    return this.#seat;
  }

  /**
   * Nothing is lost if JATOS does not hear that a run is over, so nobody waits long for that.
   * It has only an error page for such a run, so Back and reload now go by the study's link.
   * @param {PromiseLike<unknown>} request
   */
  #close(request) {
    const link = `../../${jatos.studyCode}?${new URLSearchParams(this.#parameters)}`;
    history.replaceState(history.state, "", link + CLOSED);
    return Promise.race([failureOf(request), pause(PATIENCE_MILLISECONDS)]);
  }
}

/** A reload goes on. A new tab, or a new export, starts anew. No link is followed. */
class FromDisk {
  name = "disk";
  run = "";
  pilot = true;
  cameBack = false;
  recruited = false;
  finished = false;
  sameSubmission = true;
  list = listNamed(new URLSearchParams(location.search).get("list"));
  shelf = new Shelf(() => sessionStorage, STUDY.id + location.search);

  makeRoom() {
    this.shelf.clear();
  }

  async pickOrder() {
    return anyOrder(this.list);
  }

  follow() {}

  /** @param {Display} display */
  async decline(display) {
    await display.show(STUDY.messages.declined);
  }

  /**
   * @param {Display} display
   * @param {SessionRecord} record
   */
  async finish(display, record) {
    await display.show(STUDY.messages.pilot_end);
    this.shelf.clear();
    do record.download();
    while (await display.choose());
  }
}

/**
 * A notice if the page came from JATOS but cannot talk to it. That must not pass for a pilot.
 * @returns {Promise<Host | Notice>}
 */
async function findHost() {
  if (typeof jatos === "undefined") {
    const fromJatos = location.protocol !== "file:" && location.pathname.includes("/publix/");
    return fromJatos ? "unavailable" : new FromDisk();
  }
  await new Promise((resolve) => jatos.onLoad(() => resolve(null)));
  if (!jatos.urlQueryParameters) {
    return (await reach("initData"))?.status === 403 ? "closed" : "unavailable";
  }
  const serverTime = Date.parse((await reach(PROBE))?.headers.get("Date") ?? "");
  return new OnJatos(jatos.urlQueryParameters, serverTime - Date.now() || 0);
}
