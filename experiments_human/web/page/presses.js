// From the browser's events to what a participant meant: no double, no held key and no pinch.

/** @type {Record<string, string>} */
const KEY_NAMES = { " ": "space", ",": "comma", ".": "period", ";": "semicolon", "/": "slash" };

/** A finger that moves further, in the stage's units, swipes. */
const TAP_DISTANCE = 0.5;
/** A finger that has lain on the screen for longer holds the tablet, and is no part of a pinch. */
const RESTING_MILLISECONDS = 1000;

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

/**
 * @param {Point} first
 * @param {Point} second
 */
function distance(first, second) {
  return Math.hypot(first[0] - second[0], first[1] - second[1]);
}

class Presses {
  /**
   * What the screen offers.
   * @type {Choice[]}
   */
  choices = [];
  /** Whether the screen has a marker. Its keys then do not scroll. */
  marked = false;
  /**
   * The press that ended the last screen. Its double does nothing.
   * @type {Press | null}
   */
  lastAnswer = null;
  /**
   * A finger on a button. It has answered at this time, if it is lifted as a tap.
   * @type {Press | null}
   */
  tap = null;
  /** @type {Map<number, number>} When each finger on the screen came down. */
  #fingers = new Map();
  #tapping = 0;
  /** @type {Set<string>} The keys that went down on this screen. */
  #keys = new Set();
  #onset = 0;
  #doubleSeconds = 0;
  #stage;
  #onPress;

  /**
   * @param {HTMLElement} main
   * @param {Stage} stage
   * @param {(press: Press | null) => void} onPress It gets null for a tap that came to nothing.
   */
  constructor(main, stage, onPress) {
    this.#stage = stage;
    this.#onPress = onPress;
    addEventListener("keydown", (event) => this.#onKey(event));
    addEventListener("pointerdown", (event) => this.#onDown(event));
    addEventListener("pointerup", (event) => this.#onLift(event));
    addEventListener("pointercancel", (event) => this.#onLift(event));
    // A pointer has answered by now. Only assistive tools click without one.
    main.addEventListener("click", (event) => {
      const choice = this.#choiceAt(event.target);
      if (event.detail !== 0 || !choice) return;
      this.#add({ time: event.timeStamp, device: "keyboard", key: "click", choice });
    });
    // A click ends on the next screen. There it must not focus a button, or leave the text box.
    main.addEventListener("mousedown", (event) => {
      if (!isTextBox(event.target)) event.preventDefault();
    });
    main.addEventListener("contextmenu", (event) => {
      if (this.tap) event.preventDefault();
    });
  }

  /**
   * What went down before this time was meant for an earlier screen.
   * @param {number} onset
   * @param {number | null} doubleSeconds As a step has it.
   */
  begin(onset, doubleSeconds) {
    this.#doubleSeconds = doubleSeconds ?? STUDY.doublePress.seconds;
    this.#onset = onset;
    this.#keys.clear();
    this.tap = null;
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const [key, target] = [keyName(event), event.target];
    if (key === "shift" || (target instanceof Element && target.closest("aside"))) return;
    const press = { time: event.timeStamp, device: "keyboard", key };
    const heldOver = event.repeat && !this.#keys.has(key);
    if (heldOver || press.time < this.#onset || this.#doubles(press)) {
      return event.preventDefault();
    }
    this.#keys.add(key);
    const types = isTextBox(target) && (key !== "enter" || target instanceof HTMLTextAreaElement);
    if (key === "tab" || types) return;
    const onButton = target instanceof HTMLButtonElement && /^(space|enter)$/.test(key);
    const choice = onButton ? this.#choiceAt(target) : this.choices.find((one) => one.key === key);
    if (choice || (this.marked && /^(space|left|right|up|down)$/.test(key))) event.preventDefault();
    if (!event.repeat) this.#add({ ...press, choice });
  }

  /** @param {PointerEvent} event */
  #onDown(event) {
    const [time, choice] = [event.timeStamp, this.#choiceAt(event.target)];
    const press = { time, device: event.pointerType, point: this.#pointOf(event), choice };
    if (event.pointerType !== "touch") {
      if (choice && event.button === 0) this.#add(press);
      return;
    }
    if (event.isPrimary) this.#fingers.clear(); // A finger may have left unseen, with its screen.
    const alone = [...this.#fingers.values()].every((down) => time - down > RESTING_MILLISECONDS);
    this.#fingers.set(event.pointerId, time);
    this.tap = alone && choice ? press : null;
    this.#tapping = event.pointerId;
    this.#onPress(null);
  }

  /** @param {PointerEvent} event */
  #onLift(event) {
    this.#fingers.delete(event.pointerId);
    const { tap } = this;
    if (!tap?.point || event.pointerId !== this.#tapping) return;
    this.tap = null;
    const stayed = distance(this.#pointOf(event), tap.point) < TAP_DISTANCE;
    if (event.type === "pointerup" && stayed) this.#add(tap);
    this.#onPress(null);
  }

  /**
   * @param {PointerEvent} event
   * @returns {Point}
   */
  #pointOf({ clientX, clientY }) {
    return [clientX / this.#stage.unit, clientY / this.#stage.unit];
  }

  /** @param {EventTarget | null} target */
  #choiceAt(target) {
    if (!(target instanceof HTMLButtonElement)) return undefined;
    return this.choices.find((choice) => choice.response === target.value);
  }

  /**
   * Whether a press is the second half of a double one, as `Press.doubles` of the lab.
   * @param {Press} press
   */
  #doubles({ time, point, key }) {
    const last = this.lastAnswer;
    if (!last || time - last.time >= 1000 * this.#doubleSeconds) return false;
    if (point && last.point) return distance(point, last.point) < STUDY.doublePress.distance;
    return key !== undefined && key === last.key;
  }

  /** @param {Press} press */
  #add(press) {
    if (press.time >= this.#onset && !this.#doubles(press)) this.#onPress(press);
  }
}
