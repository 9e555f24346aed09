// Showing screens on time, and waiting for their answers. It follows experiments_human/screens/console.py.

/** @param {number} milliseconds */
function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** @returns {Promise<number>} */
function nextFrame() {
  return new Promise(requestAnimationFrame);
}

/** A notice has covered the stage in the middle of something timed. */
class Covered extends Error {}

class Display {
  frameMilliseconds = 1000 / 60;
  /** @type {Element} */
  element;
  /** @type {Notice | null} */
  #notice = null;
  #stopped = false;
  /** @type {"no" | "running" | "covered"} */
  #timed = "no";
  /** @type {Mark[]} */
  #marks = [];
  /** @type {Press[]} */
  #waiting = [];
  #wake = () => {};
  #stage = new Stage(() => this.#checkSize());

  /** @param {HTMLElement} main */
  constructor(main) {
    this.element = main;
    this.presses = new Presses(main, this.#stage, (press) => {
      if (press && !this.#notice) this.#waiting.push(press);
      this.#wake();
    });
    this.#checkSize();
  }

  async measureFrames() {
    const times = [];
    while (times.length < 10) times.push(await nextFrame());
    const [first, ...later] = times;
    const gaps = later.map((time, place) => time - (later[place - 1] ?? first));
    this.frameMilliseconds = gaps.sort((a, b) => a - b)[2] || this.frameMilliseconds;
  }

  /**
   * Hides the stage, and takes no answer, for good. The first cause is the one that is told.
   * @param {Notice} notice
   * @param {Callback} [save] Offers the participant their answers as a file.
   */
  stop(notice, save) {
    if (!this.#stopped) this.#cover(notice, save);
    this.#stopped = true;
  }

  /**
   * Does something timed. If the stage is covered meanwhile, does it from the start once it is not.
   * @template T
   * @param {() => Promise<T>} action
   */
  async untilDone(action) {
    for (;;) {
      while (this.#notice) await nextFrame();
      this.#timed = "running";
      try {
        return await action();
      } catch (error) {
        if (!(error instanceof Covered)) throw error;
      } finally {
        this.#timed = "no";
      }
    }
  }

  /**
   * Shows a screen at the next refresh, or at the one nearest to `due`. Forgets earlier presses.
   * @param {ScreenNumber} screen
   * @param {number | null} due
   * @param {number | null} doubleSeconds
   * @returns {Promise<Onset>}
   */
  async show(screen, due = null, doubleSeconds = null) {
    const elements = drawScreen(screen);
    const earliest = (due ?? 0) - this.frameMilliseconds / 2;
    do {
      await nextFrame();
      if (this.#timed === "covered") throw new Covered();
    } while (this.#notice || performance.now() < earliest);
    this.update(screen, elements);
    this.#stage.begin(screen);
    this.#waiting = [];
    const time = performance.now();
    this.presses.begin(time, doubleSeconds);
    const late = Math.round((time - (due ?? time)) / this.frameMilliseconds);
    return { time, late: Math.max(0, late), date: new Date() };
  }

  /**
   * Changes what is shown at once, and keeps the presses so far.
   * @param {ScreenNumber} screen
   * @param {Element[]} elements
   */
  update(screen, elements = drawScreen(screen)) {
    this.element.replaceChildren(...elements);
    this.#marks = STUDY.marks[STUDY.screens[screen].marks];
    this.presses.choices = choicesOf(screen);
    this.presses.marked = this.#marks.length > 0;
    document.body.dataset.screen = STUDY.screens[screen].name;
  }

  /**
   * The next press, or null if there is none by then.
   * @param {number} until
   * @returns {Promise<Press | null>}
   */
  async wait(until = Infinity) {
    while (!this.#waiting.length) {
      if (this.#timed === "covered") throw new Covered();
      const left = until - performance.now();
      const tapping = (this.presses.tap?.time ?? Infinity) < until;
      if (left <= 0 && !tapping) return null;
      await new Promise((resolve) => {
        this.#wake = () => resolve(null);
        if (left > 0 && left < Infinity) setTimeout(resolve, left);
      });
    }
    const press = this.#waiting.shift();
    return press && press.time <= until ? press : null;
  }

  /**
   * The next press that gives one of the screen's responses. Other keys may move its marker.
   * @param {number} until
   */
  async choose(until = Infinity) {
    let mark = this.#marks[0];
    for (;;) {
      const press = await this.wait(until);
      if (!press) return null;
      if (!press.choice && mark && press.key) {
        if (press.key === "space" || press.key === "enter") {
          press.choice = this.presses.choices.find(({ response }) => response === mark.response);
        } else if (Object.hasOwn(mark.moves, press.key)) {
          mark = this.#marks[mark.moves[press.key]];
          drawMarker(this.element, mark);
        }
      }
      if (press.choice) {
        this.presses.lastAnswer = press;
        return press;
      }
    }
  }

  /**
   * Shows a screen until it is answered.
   * @param {ScreenNumber} screen
   */
  async ask(screen) {
    await this.show(screen);
    return (await this.choose())?.choice?.response;
  }

  /**
   * Shows pages, forward and back, and returns the answer to the last.
   * @param {ScreenNumber[]} pages
   */
  async read(pages) {
    let response;
    for (let place = 0; place < pages.length; place += response === "back" ? -1 : 1) {
      response = await this.ask(pages[place]);
    }
    return response;
  }

  /**
   * Shows a screen for some time, whatever is pressed.
   * @param {ScreenNumber} screen
   * @param {number} seconds
   */
  async hold(screen, seconds) {
    await this.show(screen);
    await pause(1000 * seconds);
  }

  #checkSize() {
    // A tablet's own keyboard can take half of the window.
    const typing = isTextBox(document.activeElement);
    if (!this.#stopped) this.#cover(typing ? null : this.#stage.problem);
  }

  /**
   * @param {Notice | null} notice
   * @param {Callback} [save]
   */
  #cover(notice, save) {
    this.#notice = notice;
    drawNotice(notice, save);
    if (notice && this.#timed === "running") this.#timed = "covered";
    this.#wake();
  }
}
