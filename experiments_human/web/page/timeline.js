// What is left of a session, as a jsPsych timeline. It follows experiments_human/session/flow.py.

/**
 * A jsPsych trial that draws through the display.
 * @param {Display} display
 * @param {string} name
 * @param {() => Promise<object>} run
 */
function jsPsychTrial(display, name, run) {
  class Plugin {
    static info = { name: `cogmodel-${name}`, version: "1", parameters: {}, data: {} };

    /** @param {HTMLElement} element */
    trial(element) {
      display.element = element;
      return run();
    }
  }
  return { type: Plugin };
}

class Flow {
  #display;
  #record;
  #shelf;
  #list;
  #steps;
  /** How many trials have been on the screen, answered or not. */
  #seen = 0;
  /** In a row, since the last screen that waited for the participant. */
  #timeouts = 0;

  /**
   * @param {Display} display
   * @param {SessionRecord} record
   * @param {Shelf} shelf
   */
  constructor(display, record, shelf) {
    const starts = record.all("start");
    const order = STUDY.orders[Number(starts[0].order) - 1];
    this.#display = display;
    this.#record = record;
    this.#shelf = shelf;
    this.#list = STUDY.lists[order.list];
    this.#steps = order.steps;
    // A page of the first release kept no count, so there the next trial may have been seen.
    const unknown = starts.length > 1 ? record.all("trial").length + 1 : 0;
    this.#see(Number(shelf.get("seen") ?? unknown));
  }

  /** @param {boolean} greet False if whoever comes back has been asked who they are. */
  timeline(greet) {
    const { messages } = STUDY;
    const { instructions, introduction } = isTablet() ? this.#list.byTouch : this.#list.byKeys;
    const remaining = this.#steps.slice(this.#record.all("trial").length);
    const answered = this.#record.all("answer").map((entry) => entry.question);
    const unasked = STUDY.questions.filter(({ name }) => !answered.includes(name));
    const begun = remaining.length < this.#steps.length;
    const before = unasked.filter(({ when }) => when === "before" && !begun);

    const timeline = before.map((question) => this.#question(question));
    if (!begun && !this.#record.all("checks").length) timeline.push(this.#checks());
    if (begun && greet && (remaining.length || unasked.length)) {
      timeline.push(this.#pages([messages.resume]));
    }
    for (const [place, step] of remaining.entries()) {
      const [block, number] = step;
      const [lastBlock] = remaining[place - 1] ?? step;
      if (place === 0) {
        const opening = block ? messages.start_or_back : messages.practice_or_back;
        const pages = begun ? instructions : introduction;
        timeline.push(this.#pages(number === 1 ? [...pages, opening] : pages));
      } else if (block !== lastBlock) {
        timeline.push(this.#pages([lastBlock ? STUDY.breaks[lastBlock - 1] : messages.start]));
      }
      timeline.push(jsPsychTrial(this.#display, "trial", () => this.#trial(step)));
    }
    const after = unasked.filter((question) => !before.includes(question));
    return [...timeline, ...after.map((question) => this.#question(question)), this.#debriefing()];
  }

  /** @param {ScreenNumber[]} screens */
  #pages(screens) {
    return jsPsychTrial(this.#display, "pages", () => this.#read(screens));
  }

  #debriefing() {
    return jsPsychTrial(this.#display, "debriefing", () => {
      if (!this.#record.all("end").length) this.#record.add("end", { time: new Date() });
      return this.#read(STUDY.debriefing);
    });
  }

  /** @param {ScreenNumber[]} screens */
  async #read(screens) {
    await this.#display.read(screens);
    this.#timeouts = 0;
    return {};
  }

  /** @param {Question} question */
  #question(question) {
    return jsPsychTrial(this.#display, "question", async () => {
      const answer = await fillIn(this.#display, question, this.#shelf);
      return this.#store("answer", { question: question.name, type: question.type, answer });
    });
  }

  #checks() {
    return jsPsychTrial(this.#display, "checks", async () => {
      const checks = {
        key_check: await this.#checkKeys(),
        colour_check: await this.#checkColours(),
      };
      return this.#store("checks", checks);
    });
  }

  /** Someone who has just answered with the mouse needs no keys. Skip ends the whole check. */
  async #checkKeys() {
    const [display, checks] = [this.#display, STUDY.keyCheck];
    if (isTablet() || display.presses.lastAnswer?.point || !checks.length) return null;
    for (const [place, { key, screen, missed }] of checks.entries()) {
      await display.show(screen);
      let press = await display.wait();
      while (press?.key !== key && !press?.choice) {
        display.update(missed);
        press = await display.wait();
      }
      display.presses.lastAnswer = press;
      if (press.key !== key) {
        return { passed: false, failed: checks.slice(place).map((check) => check.key) };
      }
    }
    return { passed: true, failed: [] };
  }

  async #checkColours() {
    const answers = [];
    for (const { screen, shown } of this.#list.colourCheck) {
      await this.#display.hold(STUDY.messages.fixation, STUDY.fixationSeconds);
      answers.push({ shown, named: await this.#display.ask(screen) });
    }
    const passed = answers.every(({ shown, named }) => shown === named);
    return answers.length ? { passed, answers } : null;
  }

  /** @param {Step} step */
  async #trial(step) {
    const [display, record, trial] = [this.#display, this.#record, STUDY.trials[step[2]]];
    if (this.#timeouts >= STUDY.timeoutsBeforePause) await this.#read([STUDY.messages.paused]);
    const before = { departures: record.departures, away: record.away };
    const { press, cells } = await display.untilDone(() => this.#present(trial));
    const row = this.#store("trial", {
      ...plannedCells(step, this.#list.name),
      ...cells,
      left_tab: Number(before.away || record.departures > before.departures),
    });
    this.#timeouts = press ? 0 : this.#timeouts + 1;
    const chosen = press?.choice && choicesOf(trial.screen).indexOf(press.choice);
    const reaction = chosen === undefined ? trial.tooSlow : trial.reactions[chosen];
    if (reaction.seconds) await display.hold(reaction.screen, reaction.seconds);
    return row;
  }

  /**
   * The cross, the lead-in and the screen to answer.
   * @param {Trial} trial
   */
  async #present(trial) {
    const display = this.#display;
    const number = this.#record.all("trial").length + 1;
    const interrupted = this.#seen >= number;
    const cross = await display.show(STUDY.messages.fixation);
    const screens = [...trial.leadIn.map((stage) => stage.screen), trial.screen];
    const first = await display.show(screens[0], cross.onset + 1000 * STUDY.fixationSeconds);
    this.#see(number);
    const { onset, late, measures } = await this.#leadIn(trial, screens, first);
    const shownAt = new Date();
    const press = await display.choose(onset + (1000 * STUDY.timeoutSeconds || Infinity));
    const cells = {
      ...measures,
      response: press?.choice?.response ?? "",
      rt: press ? Number(((press.time - onset) / 1000).toFixed(4)) : "",
      device: press?.device ?? "",
      onset: shownAt,
      dropped_frames: late,
      interrupted: Number(interrupted),
    };
    return { press, cells };
  }

  /**
   * From the first of a trial's screens to the last, each due when the one before ends.
   * @param {Trial} trial
   * @param {ScreenNumber[]} screens
   * @param {{onset: number, late: number}} first
   */
  async #leadIn({ leadIn }, screens, first) {
    const display = this.#display;
    const frame = display.frameMilliseconds;
    let shown = first;
    const [times, lateWords] = [/** @type {string[]} */ ([]), /** @type {number[]} */ ([])];
    for (const [place, { seconds }] of leadIn.entries()) {
      const press = seconds === null ? await display.choose() : null;
      // Reading on is as quick as a double press.
      if (place + 1 < leadIn.length) display.presses.lastAnswer = null;
      const refreshes = Math.max(1, Math.round((1000 * (seconds ?? 0)) / frame));
      const next = await display.show(
        screens[place + 1],
        press ? null : shown.onset + refreshes * frame,
      );
      if (STUDY.screens[screens[place]].parts.length) {
        times.push((((press?.time ?? next.onset) - shown.onset) / 1000).toFixed(4));
        if (!press && (shown.late || next.late)) lateWords.push(times.length);
      }
      shown = next;
    }
    const words = { word_times: times.join(" "), late_words: lateWords.join(" ") };
    return { ...shown, measures: times.length ? words : {} };
  }

  /** @param {number} trials */
  #see(trials) {
    this.#seen = trials;
    this.#shelf.set("seen", trials);
  }

  /**
   * @param {EventName} name
   * @param {object} cells
   */
  #store(name, cells) {
    this.#record.add(name, cells);
    return cells;
  }
}
