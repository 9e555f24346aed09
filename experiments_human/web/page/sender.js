// Getting every line of the data to JATOS, and finding out when it will never take them.

const RETRY_MILLISECONDS = 2000;
const LINES_PER_REQUEST = 50;
const UUID = /^[\da-f-]{36}$/;

/**
 * How a request failed, or null if it went through.
 * @param {PromiseLike<unknown>} request
 */
async function failureOf(request) {
  try {
    await request;
    return null;
  } catch (error) {
    const message = String(error);
    return { message, status: Number(/ failed: (\d{3})\b/.exec(message)?.[1] ?? 0) };
  }
}

/**
 * The notice for a failure that trying again cannot mend.
 * @param {{message: string, status: number}} failure
 * @returns {Notice | null}
 */
function refusalIn({ message, status }) {
  if (message.includes("run is invalid")) return "elsewhere"; // JATOS has sent CLOSED.
  if (status === 413) return "full";
  const passing = status === 408 || status === 429;
  return status >= 400 && status < 500 && !passing ? "refused" : null;
}

/** Opening the link again starts another run. That gets every line, and so is whole. */
class Sender {
  /** @type {Notice | null} */
  refusal = null;
  #shelf;
  #record;
  #onRefusal;
  /** @type {string[]} What an earlier session in this browser had yet to send. It goes first. */
  #leftOver;
  #sent;
  #atOnce = LINES_PER_REQUEST;
  #sending = false;

  /**
   * @param {Shelf} shelf
   * @param {SessionRecord} record
   * @param {(refusal: Notice) => void} onRefusal
   */
  constructor(shelf, record, onRefusal = () => {}) {
    this.#shelf = shelf;
    this.#record = record;
    this.#onRefusal = onRefusal;
    this.#leftOver = JSON.parse(shelf.get("left over") ?? "[]");
    this.#sent = Math.min(Number(shelf.get(jatos.studyResultUuid)), this.#total);
  }

  get done() {
    return this.#sent >= this.#total;
  }

  /** Clears the shelf for another session, but for the lines that no run has got. */
  handOver() {
    const shelf = this.#shelf;
    const runs = shelf.names().filter((name) => UUID.test(name));
    const stored = Math.max(0, ...runs.map((run) => Number(shelf.get(run))));
    const unsent = this.#lines(stored, this.#total);
    shelf.clear();
    if (unsent.length) shelf.set("left over", JSON.stringify(unsent));
  }

  async send() {
    if (this.#sending) return;
    this.#sending = true;
    while (!this.done && !this.refusal) {
      const lines = this.#lines(this.#sent, this.#sent + this.#atOnce);
      const failure = await failureOf(jatos.appendResultData(lines.join("")));
      if (!failure) {
        this.#sent += lines.length;
        this.#shelf.set(jatos.studyResultUuid, this.#sent);
      } else if (failure.status === 413 && lines.length > 1) {
        this.#atOnce = 1; // The limit may be on a request, and not on the result.
      } else {
        this.refusal = refusalIn(failure);
        if (this.refusal) this.#onRefusal(this.refusal);
        else await pause(RETRY_MILLISECONDS);
      }
    }
    this.#sending = false;
  }

  get #total() {
    return this.#leftOver.length + this.#record.entries.length;
  }

  /**
   * @param {number} start
   * @param {number} end
   */
  #lines(start, end) {
    const [from, to] = [start, end].map((place) => Math.max(0, place - this.#leftOver.length));
    return [...this.#leftOver.slice(start, end), ...this.#record.lines(from, to)];
  }
}
