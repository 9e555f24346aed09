// The study's images and recordings: fetched beforehand, and played at a known time.

/** @type {Map<string, string>} The scripts that web/media.py writes put their FLAC here, in base64. */
const RECORDINGS = new Map();
/** @type {Map<string, HTMLImageElement>} */
const IMAGES = new Map();

/** A start is asked for so long ahead, to be in time for the next piece of sound. */
const LEAD_SECONDS = 0.05;

/**
 * The files that some screens need, and that have yet to be fetched.
 * @param {ScreenNumber[]} screens
 */
function missingFiles(screens) {
  const files = screens.flatMap((number) => {
    const { sound, parts } = STUDY.screens[number];
    const images = parts.map((part) => STUDY.parts[part]).filter((part) => "file" in part);
    return [...(sound ? [sound] : []), ...images.map(({ file }) => file)];
  });
  return [...new Set(files)].filter((file) => !RECORDINGS.has(file) && !IMAGES.has(file));
}

/** @param {string} file */
async function fetchFile(file) {
  const element = file.endsWith(".js") ? document.createElement("script") : new Image();
  await new Promise((resolve, reject) => {
    Object.assign(element, { onload: resolve, onerror: reject, src: file });
    if (element instanceof HTMLScriptElement) document.head.append(element);
  });
  if (element instanceof HTMLImageElement) IMAGES.set(file, element);
  else if (!RECORDINGS.has(file)) throw new Error(`${file} holds no recording`);
}

class Speaker {
  #context = new AudioContext({ latencyHint: "interactive" });
  /** @type {AudioBuffer | null} */
  #buffer = null;
  /** @type {AudioBufferSourceNode | null} */
  #source = null;
  #start = 0;
  #changed = 0;

  /** @param {Callback} onChange Called when the browser allows sound, or takes it away. */
  constructor(onChange) {
    // Without this, an iPad that is set to silent plays nothing.
    if ("audioSession" in navigator) Object(navigator.audioSession).type = "playback";
    this.#context.addEventListener("statechange", () => {
      this.#changed = performance.now();
      onChange();
    });
    // A browser allows sound only in answer to something that the participant does.
    for (const name of ["pointerdown", "pointerup", "touchend", "keydown"]) {
      addEventListener(name, () => this.allowed || this.#context.resume(), { capture: true });
    }
  }

  get allowed() {
    return this.#context.state === "running";
  }

  /**
   * Decodes a recording, and gives the browser a moment to allow it.
   * @param {string} file
   */
  async load(file) {
    const bytes = Uint8Array.from(atob(RECORDINGS.get(file) ?? ""), (sign) => sign.charCodeAt(0));
    this.#buffer = await this.#context.decodeAudioData(bytes.buffer);
    if (!this.allowed) await Promise.race([this.#context.resume(), pause(300)]);
  }

  /** Whether the browser's word on when its samples leave the computer is from after any pause. */
  get ready() {
    const { performanceTime = 0 } = this.#context.getOutputTimestamp();
    return this.allowed && performanceTime > this.#changed;
  }

  /**
   * Has the recording start at a time of `performance.now()`, or as soon as it can.
   * @param {number} due
   */
  play(due = 0) {
    this.stop();
    this.#start = this.#context.currentTime + LEAD_SECONDS;
    this.#start += Math.max(0, due - this.onset) / 1000;
    this.#source = new AudioBufferSourceNode(this.#context, { buffer: this.#buffer });
    this.#source.connect(this.#context.destination);
    this.#source.start(this.#start);
  }

  /** When the first sample leaves the computer, as the browser reports it. */
  get onset() {
    const { contextTime = 0, performanceTime = 0 } = this.#context.getOutputTimestamp();
    return performanceTime + 1000 * (this.#start - contextTime);
  }

  stop() {
    this.#source?.stop();
    this.#source = null;
  }
}
