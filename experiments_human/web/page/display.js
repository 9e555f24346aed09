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
  /** How often the sound was played again, during the last wait for a response. */
  replays = 0;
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
  #loading = false;
  /** Whether the screen that is shown, or about to be, has a sound. */
  #sounding = false;
  #stage = new Stage(() => this.#checkNotice());
  #speaker = STUDY.screens.some(({ sound }) => sound)
    ? new Speaker(() => this.#checkNotice())
    : null;

  /** @param {HTMLElement} main */
  constructor(main) {
    this.element = main;
    this.presses = new Presses(main, this.#stage, (press) => {
      if (press && !this.#notice) this.#waiting.push(press);
      this.#wake();
    });
    this.#checkNotice();
  }

  async measureFrames() {
    const times = [];
    while (times.length < 10) times.push(await nextFrame());
    const [first, ...later] = times;
    const gaps = later.map((time, place) => time - (later[place - 1] ?? first));
    this.frameMilliseconds = gaps.sort((a, b) => a - b)[2] || this.frameMilliseconds;
  }

  /**
   * Fetches the images and recordings of some screens. If that fails, it never returns.
   * @param {ScreenNumber[]} screens
   */
  async load(screens) {
    const files = missingFiles(screens);
    if (!files.length) return;
    this.#loading = true;
    this.#checkNotice();
    await Promise.all(files.map(fetchFile)).catch(
      () => new Promise(() => this.stop("unavailable")),
    );
    this.#loading = false;
    this.#checkNotice();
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
   * If it has a sound, the onset is the sound's.
   * @param {ScreenNumber} screen
   * @param {number | null} due
   * @param {number | null} doubleSeconds
   * @returns {Promise<Onset>}
   */
  async show(screen, due = null, doubleSeconds = null) {
    const elements = drawScreen(screen);
    const speaker = await this.#startSound(STUDY.screens[screen].sound, due);
    const earliest = () => (speaker?.onset ?? due ?? 0) - this.frameMilliseconds / 2;
    do {
      await nextFrame();
      if (this.#timed === "covered") throw new Covered();
    } while (this.#notice || performance.now() < earliest());
    this.update(screen, elements);
    this.#stage.begin(screen);
    this.#waiting = [];
    const time = speaker?.onset ?? performance.now();
    this.presses.begin(time, doubleSeconds);
    const late = Math.round((time - (due ?? time)) / this.frameMilliseconds);
    return { time, late: Math.max(0, late), date: new Date() };
  }

  /**
   * Cuts off the last sound, and plans the start of the next once the browser allows it.
   * @param {string | null} sound
   * @param {number | null} due
   */
  async #startSound(sound, due) {
    const speaker = this.#speaker;
    if (!speaker) return null;
    speaker.stop();
    if (sound) await speaker.load(sound);
    this.#sounding = Boolean(sound);
    this.#checkNotice();
    if (!sound) return null;
    const wasOff = !speaker.allowed;
    while (this.#timed !== "covered" && (this.#notice || !speaker.ready)) await nextFrame();
    // The press that switched the sound on may be a double one, and must not answer this screen.
    if (wasOff) await pause(1000 * STUDY.doublePress.seconds);
    if (this.#timed === "covered") throw new Covered();
    speaker.play(due ?? 0);
    return speaker;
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
   * The next press that gives one of the screen's responses. Others may move its marker, or play its
   * sound again.
   * @param {number} until
   * @param {number} since
   */
  async choose(until = Infinity, since = 0) {
    let mark = this.#marks[0];
    this.replays = 0;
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
      if (!press.choice || press.time < since) continue;
      this.presses.lastAnswer = press;
      if (!this.#sounding || press.choice.response !== "replay") return press;
      this.replays += 1;
      this.#speaker?.play();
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
   * Shows pages, forward and back, and returns the last answer. Declining ends them.
   * @param {ScreenNumber[]} pages
   */
  async read(pages) {
    let response;
    for (let place = 0; place < pages.length; place += response === "back" ? -1 : 1) {
      response = await this.ask(pages[place]);
      if (response === "decline") break;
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

  #checkNotice() {
    // A tablet's own keyboard can take half of the window.
    const typing = isTextBox(document.activeElement);
    const silenced = this.#sounding && !this.#speaker?.allowed;
    const media = this.#loading ? "loading" : silenced ? "sound_off" : null;
    if (!this.#stopped) this.#cover((typing ? null : this.#stage.problem) ?? media);
  }

  /**
   * @param {Notice | null} notice
   * @param {Callback} [save]
   */
  #cover(notice, save) {
    this.#notice = notice;
    drawNotice(notice, save);
    if (notice && this.#timed === "running") {
      this.#timed = "covered";
      this.#speaker?.stop();
    }
    this.#wake();
  }
}
