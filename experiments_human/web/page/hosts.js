// The two places where the page runs: on JATOS, and from disk for a pilot.

const RETRY_MILLISECONDS = 2000;
const PATIENCE_MILLISECONDS = 8000;
const LEAST_TRIES = 12;
const ENTRIES_PER_REQUEST = 50;

function anyOrder() {
  return { order: Math.floor(Math.random() * STUDY.orders.length), assigned: "at random" };
}

/**
 * Whether a request went through. JATOS's promises are jQuery's, which have no `finally`.
 * @param {PromiseLike<unknown>} request
 * @returns {Promise<boolean>}
 */
async function succeeds(request) {
  try {
    await request;
    return true;
  } catch {
    return false;
  }
}

/**
 * A last screen. After a moment, or a press, it leads to the link if there is one.
 * @param {Display} display
 * @param {ScreenNumber} screen
 * @param {string} link
 */
async function leaveBy(display, screen, link) {
  const { onset } = await display.show(screen);
  if (!link) return;
  await display.choose(onset + 1000 * STUDY.feedbackSeconds);
  do location.assign(link);
  while (await display.choose());
}

/** @implements {Host} */
class OnJatos {
  name = "jatos";
  run = jatos.studyResultUuid;
  #recruited;
  #sent = 0;
  #sending = false;

  /** @param {Record<string, string>} parameters Those of the link. They never enter the data. */
  constructor(parameters) {
    jatos.waitSendDataOverlayConfig = { show: false }; // We say that in the study's language.
    this.#recruited = Boolean(parameters.PROLIFIC_PID);
    const who = parameters.PROLIFIC_PID || Object.entries(parameters).sort();
    this.shelf = new Shelf(() => localStorage, JSON.stringify([jatos.studyCode, who]));
  }

  /** JATOS refuses a count that somebody else has changed meanwhile, and then we count again. */
  async pickOrder() {
    const counter = `begun-${STUDY.id}`;
    const deadline = performance.now() + PATIENCE_MILLISECONDS;
    for (let tries = 0; tries < LEAST_TRIES || performance.now() < deadline; tries++) {
      const begun = Number(jatos.batchSession.get(counter) ?? 0);
      if (await succeeds(jatos.batchSession.set(counter, begun + 1))) {
        return { order: begun % STUDY.orders.length, assigned: "in turn" };
      }
      await pause(50 + 400 * Math.random());
    }
    return anyOrder();
  }

  /**
   * Opening the link again starts another study result. That gets every entry, and so is whole.
   * @param {SessionRecord} record
   */
  follow(record) {
    const sent = Number(this.shelf.get(this.run));
    this.#sent = Math.min(sent, record.entries.length);
    record.onEntry = () => this.#send(record);
    record.onEntry();
  }

  /** @param {Display} display */
  async decline(display) {
    await display.show(STUDY.messages.declined);
    await this.#tell(jatos.abortStudyAjax("declined"));
    await leaveBy(display, STUDY.messages.declined, STUDY.declineLink);
  }

  get finished() {
    return Boolean(this.shelf.get("finished"));
  }

  /**
   * @param {Display} display
   * @param {SessionRecord} record
   */
  async finish(display, record) {
    const unsent = () => this.#sent < record.entries.length;
    const { onset } = await display.show(STUDY.messages.sending);
    while (unsent() && performance.now() < onset + PATIENCE_MILLISECONDS) await pause(50);
    if (unsent()) await display.show(STUDY.messages.unsent);
    while (unsent()) {
      if (await display.choose(performance.now() + 200)) record.download();
    }
    await this.#tell(jatos.endStudyAjax(true));
    this.shelf.clear();
    // Without an ID, whoever comes next on this computer is taken to be another person.
    if (this.#recruited) this.shelf.set("finished", "yes");
    await leaveBy(display, STUDY.messages.end, STUDY.completionLink);
  }

  /**
   * Nothing is lost if JATOS does not hear that a run is over, so nobody waits long for that.
   * @param {PromiseLike<unknown>} request
   */
  #tell(request) {
    return Promise.race([succeeds(request), pause(PATIENCE_MILLISECONDS)]);
  }

  /** @param {SessionRecord} record */
  async #send(record) {
    if (this.#sending) return;
    this.#sending = true;
    while (this.#sent < record.entries.length) {
      const end = Math.min(record.entries.length, this.#sent + ENTRIES_PER_REQUEST);
      if (await succeeds(jatos.appendResultData(record.lines(this.#sent, end)))) {
        this.#sent = end;
        this.shelf.set(this.run, String(end));
      } else {
        await pause(RETRY_MILLISECONDS);
      }
    }
    this.#sending = false;
  }
}

/**
 * A reload goes on, and a new tab starts anew. No link is followed.
 * @implements {Host}
 */
class FromDisk {
  name = "disk";
  run = "";
  finished = false;
  shelf = new Shelf(() => sessionStorage, location.search);

  /** `index.html?list=2` asks for a list. */
  async pickOrder() {
    const wanted = new URLSearchParams(location.search).get("list");
    const order = STUDY.orders.findIndex(({ list }) => STUDY.lists[list].name === wanted);
    return order < 0 ? anyOrder() : { order, assigned: "by the link" };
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
 * Null if the page came from JATOS but cannot talk to it. That must not pass for a pilot.
 * @returns {Promise<Host | null>}
 */
async function findHost() {
  if (typeof jatos === "undefined") {
    const fromJatos = location.protocol !== "file:" && location.pathname.includes("/publix/");
    return fromJatos ? null : new FromDisk();
  }
  await new Promise((resolve) => jatos.onLoad(() => resolve(null)));
  return jatos.urlQueryParameters ? new OnJatos(jatos.urlQueryParameters) : null;
}
