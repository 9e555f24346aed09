// The stage's size: as large as fits the window, times the browser's zoom.

/** Below this, the smallest letters have under 10 pixels. */
const [LEAST_WIDTH, LEAST_HEIGHT] = [576, 432];

function isTablet() {
  return matchMedia("(pointer: coarse)").matches;
}

class Stage {
  /** The history keeps it over a reload, so the browser's storage is not needed for it. */
  #zoom = Number(history.state?.zoom ?? 1);
  #ratio = devicePixelRatio;
  #width = innerWidth;
  #inTrial = false;

  /** @param {Callback} onResize */
  constructor(onResize) {
    this.#draw();
    addEventListener("resize", () => {
      this.#followZoom();
      this.#draw();
      onResize();
    });
  }

  /** One of its 16 by 12 units, in pixels. */
  get unit() {
    const zoomed = this.#zoom * this.#fitted;
    if (!this.#inTrial) return zoomed;
    // Shapes beyond the window's edge would change what "second" means, so a trial stays whole.
    const { width, top, bottom } = STUDY.trialArea;
    const largest = Math.min(innerWidth / width, innerHeight / (top - bottom));
    return Math.max(this.#fitted, Math.min(zoomed, largest));
  }

  get #fitted() {
    return Math.min(innerWidth / 16, innerHeight / 12);
  }

  /**
   * What the participant must do about the window, if anything.
   * @returns {Notice | null}
   */
  get problem() {
    if (this.#holds(LEAST_WIDTH, LEAST_HEIGHT)) return null;
    return isTablet() && this.#holds(LEAST_HEIGHT, LEAST_WIDTH) ? "turn" : "too_small";
  }

  /**
   * Where the stage is zoomed beyond the window, brings a new screen's beginning into view.
   * @param {ScreenNumber} screen
   */
  begin(screen) {
    this.#inTrial = STUDY.screens[screen].inTrial;
    if (this.#zoom === 1) return;
    this.#draw();
    if (!this.#inTrial) this.#centreOn(isReadFromTop(screen) ? 6 : 0);
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  #holds(width, height) {
    const [across, down] = [width, height].map((size) => Math.floor(size / this.#zoom));
    return matchMedia(`(min-width: ${across}px) and (min-height: ${down}px)`).matches;
  }

  /** Zooming changes the size of a pixel, and not the window's. Another monitor changes both. */
  #followZoom() {
    const change = devicePixelRatio / this.#ratio;
    if (change !== 1 && Math.abs((change * innerWidth) / this.#width - 1) < 0.02) {
      this.#zoom = Math.max(1, Number((this.#zoom * change).toFixed(3)));
      history.replaceState({ zoom: this.#zoom }, "");
    }
    [this.#ratio, this.#width] = [devicePixelRatio, innerWidth];
  }

  #draw() {
    document.body.style.setProperty("--zoom", String(this.unit / this.#fitted));
    document.documentElement.style.overflow = this.#zoom > 1 && !this.#inTrial ? "auto" : "hidden";
    if (this.#inTrial) this.#centreOn((STUDY.trialArea.top + STUDY.trialArea.bottom) / 2);
  }

  /** @param {number} y */
  #centreOn(y) {
    const { scrollWidth, scrollHeight, clientWidth, clientHeight } = document.documentElement;
    scrollTo((scrollWidth - clientWidth) / 2, (scrollHeight - clientHeight) / 2 - y * this.unit);
  }
}
