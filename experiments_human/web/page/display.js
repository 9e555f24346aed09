// Showing screens on time, and taking keys, clicks and taps.

/** Below this, the smallest letters have under 10 pixels. */
const TOO_SMALL = matchMedia("(max-width: 575px), (max-height: 431px)");

/** @type {Record<string, string>} */
const KEY_NAMES = { " ": "space", ",": "comma", ".": "period", ";": "semicolon", "/": "slash" };

/** @param {number} milliseconds */
function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** @returns {Promise<number>} */
function nextFrame() {
  return new Promise(requestAnimationFrame);
}

/**
 * The lab's name for a key. Digits go by place, for AZERTY and the number pad. So do letters
 * where the keyboard has another script.
 * @param {KeyboardEvent} event
 */
function keyName({ key, code }) {
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(code);
  const letter = /^[ -~]+$/.test(key) ? null : /^Key(\w)$/.exec(code);
  return (digit?.[1] ?? letter?.[1] ?? KEY_NAMES[key] ?? key.replace("Arrow", "")).toLowerCase();
}

/** @param {EventTarget | null} target */
function isTextBox(target) {
  return target instanceof Element && target.matches("input, textarea");
}

class Display {
  /** How often the stage has been covered. */
  coverings = 0;
  frameMilliseconds = 1000 / 60;
  /** @type {Element} */
  element;
  /** @type {Notice | null} */
  #notice = null;
  /** @type {Choice[]} */
  #choices = [];
  /** @type {Press[]} */
  #presses = [];
  #onset = 0;
  #wake = () => {};

  /** @param {HTMLElement} main */
  constructor(main) {
    this.element = main;
    addEventListener("keydown", (event) => this.#onKey(event));
    main.addEventListener("pointerdown", (event) => {
      if (event.button === 0) this.#press(event, event.pointerType);
    });
    // A pointer has answered on its way down. Only assistive tools click without one.
    main.addEventListener("click", (event) => {
      if (event.detail === 0) this.#press(event, "keyboard");
    });
    // A tap ends on the next screen. There it must not focus a button, or leave the text box.
    main.addEventListener("mousedown", (event) => {
      if (!isTextBox(event.target)) event.preventDefault();
    });
    TOO_SMALL.addEventListener("change", () => this.#checkSize());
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
   * Hides the stage, and takes no answer, for good.
   * @param {Notice} notice
   */
  stop(notice) {
    this.#notice = notice;
    drawNotice(notice);
  }

  /**
   * Shows a screen at the next refresh, or at the one nearest to `due`. Forgets earlier presses.
   * @param {ScreenNumber} screen
   * @param {number | null} due
   * @returns {Promise<{onset: number, late: number}>} `late` counts refreshes.
   */
  async show(screen, due = null) {
    const elements = drawScreen(screen);
    const earliest = (due ?? 0) - this.frameMilliseconds / 2;
    do await nextFrame();
    while (this.#notice || performance.now() < earliest);
    this.update(screen, elements);
    this.#presses = [];
    this.#onset = performance.now();
    const late = Math.round((this.#onset - (due ?? this.#onset)) / this.frameMilliseconds);
    return { onset: this.#onset, late: Math.max(0, late) };
  }

  /**
   * Changes what is shown at once, and keeps the presses so far.
   * @param {ScreenNumber} screen
   * @param {Element[]} elements
   */
  update(screen, elements = drawScreen(screen)) {
    this.element.replaceChildren(...elements);
    this.#choices = choicesOf(screen);
    document.body.dataset.screen = STUDY.screens[screen].name;
  }

  /**
   * The next press, or null if there is none by then.
   * @param {number} until
   * @returns {Promise<Press | null>}
   */
  async wait(until = Infinity) {
    while (!this.#presses.length && performance.now() < until) {
      await new Promise((resolve) => {
        this.#wake = () => resolve(null);
        if (until < Infinity) setTimeout(resolve, until - performance.now());
      });
    }
    const press = this.#presses.shift();
    return press && press.time <= until ? press : null;
  }

  /**
   * The next press that gives one of the screen's responses.
   * @param {number} until
   */
  async choose(until = Infinity) {
    for (;;) {
      const press = await this.wait(until);
      if (!press || press.choice) return press;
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
    if (this.#notice && this.#notice !== "too_small") return;
    this.#notice = TOO_SMALL.matches && !typing ? "too_small" : null;
    if (this.#notice) this.coverings += 1;
    drawNotice(this.#notice);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const key = keyName(event);
    if (key === "tab" || key === "shift") return;
    if (isTextBox(event.target) && key !== "enter") return;
    const onButton = event.target instanceof HTMLButtonElement && /^(space|enter)$/.test(key);
    const choice = onButton
      ? this.#choiceAt(event.target)
      : this.#choices.find((one) => one.key === key);
    if (choice) event.preventDefault();
    if (!event.repeat) this.#add({ time: event.timeStamp, device: "keyboard", key, choice });
  }

  /**
   * @param {Event} event
   * @param {string} device
   */
  #press(event, device) {
    const choice = this.#choiceAt(event.target);
    if (choice) this.#add({ time: event.timeStamp, device, choice });
  }

  /** @param {EventTarget | null} target */
  #choiceAt(target) {
    if (!(target instanceof HTMLButtonElement)) return undefined;
    return this.#choices.find((choice) => choice.response === target.value);
  }

  /** @param {Press} press */
  #add(press) {
    if (this.#notice || press.time < this.#onset) return;
    this.#presses.push(press);
    this.#wake();
  }
}
