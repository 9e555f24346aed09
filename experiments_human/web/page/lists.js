// Who gets which list. In JATOS's batch session, each participant has a seat on theirs.

/** A seat is free again if its holder has done nothing for so long. */
const SEAT_MILLISECONDS = 5 * 60_000;
const RENEWAL_MILLISECONDS = 60_000;
const LEAST_TRIES = 12;

/**
 * The place in `Study.lists` of the one that a link names: null if none, and -1 if none such.
 * @param {string | null | undefined} name
 */
function listNamed(name) {
  const wanted = name?.trim().toLowerCase();
  return wanted ? STUDY.lists.findIndex((list) => list.name.toLowerCase() === wanted) : null;
}

/**
 * The place in `Study.orders` of a list's first, second or later order. They go round the lists.
 * @param {number} list
 * @param {number} turn
 */
function orderOn(list, turn) {
  return (list + turn * STUDY.lists.length) % STUDY.orders.length;
}

/**
 * Where there is nobody to ask which lists are taken.
 * @param {number | null} wanted
 * @returns {Assignment}
 */
function anyOrder(wanted) {
  const order = Math.floor(Math.random() * STUDY.orders.length);
  if (wanted === null) return { order, assigned: "at random" };
  return { order: orderOn(wanted, order), assigned: "by the link" };
}

/**
 * The list with the fewest who have finished or are at work. Of two such, the one with fewer
 * finishers, since those at work may yet drop out.
 * @param {SeatState[]} seats
 * @param {number} now
 */
function leastUsed(seats, now) {
  const counts = STUDY.lists.map(({ name }, list) => {
    const own = seats.filter((seat) => seat.list === name);
    const finished = own.filter((seat) => seat.finished).length;
    const atWork = own.filter((seat) => (seat.until ?? 0) > now).length;
    return { list, finished, taken: finished + atWork };
  });
  return counts.sort((a, b) => a.taken - b.taken || a.finished - b.finished)[0].list;
}

/** Seats go by the list's name, so they outlast a new export of the study. */
class Seat {
  #name;
  #record;
  #now;
  #renewed = -Infinity;
  #writing = false;
  #finishNoted = false;

  /**
   * @param {SessionRecord} record
   * @param {() => number} now The server's time. Participants' own clocks differ.
   */
  constructor(record, now) {
    this.#name = `seat-${record.participant}`;
    this.#record = record;
    this.#now = now;
  }

  /**
   * JATOS refuses the seat if anybody's has changed meanwhile, and then we count again.
   * @param {number | null} wanted
   * @returns {Promise<Assignment>}
   */
  async take(wanted) {
    const deadline = performance.now() + PATIENCE_MILLISECONDS;
    for (let tries = 0; tries < LEAST_TRIES || performance.now() < deadline; tries++) {
      const seats = Object.entries(jatos.batchSession.getAll() ?? {})
        .filter(([name]) => name.startsWith("seat-") && name !== this.#name)
        .map(([, seat]) => /** @type {SeatState} */ (seat));
      const list = wanted ?? leastUsed(seats, this.#now());
      const { name } = STUDY.lists[list];
      jatos.batchSessionVersioning = true;
      if (await this.#write({ list: name, until: this.#now() + SEAT_MILLISECONDS })) {
        this.#renewed = this.#now();
        const order = orderOn(list, seats.filter((seat) => seat.list === name).length);
        return { order, assigned: wanted === null ? "least used" : "by the link" };
      }
      await pause(50 + 400 * Math.random());
    }
    return anyOrder(wanted);
  }

  /** Whether JATOS knows that this seat is taken for good. */
  get settled() {
    return this.#finishNoted;
  }

  /** After each entry: says now and then that its holder is at work, and in the end for good. */
  async keep() {
    if (this.#writing) return;
    this.#writing = true;
    jatos.batchSessionVersioning = false; // Nobody else writes this seat.
    if (!this.#record.finished && this.#now() > this.#renewed + RENEWAL_MILLISECONDS) {
      const until = this.#now() + SEAT_MILLISECONDS;
      if (await this.#write({ list: this.#record.list, until })) this.#renewed = this.#now();
    }
    while (this.#record.finished && !this.#finishNoted) {
      this.#finishNoted = await this.#write({ list: this.#record.list, finished: true });
      if (!this.#finishNoted) await pause(RETRY_MILLISECONDS);
    }
    this.#writing = false;
  }

  /** Whoever closes the page frees the seat at once, for the one who replaces them. */
  leave() {
    if (!this.#record.finished) this.#write({ list: this.#record.list });
  }

  /** @param {SeatState} seat */
  async #write(seat) {
    return !(await failureOf(jatos.batchSession.set(this.#name, seat)));
  }
}
