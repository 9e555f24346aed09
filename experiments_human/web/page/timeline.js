// What is left of a session, as a jsPsych timeline. It follows experiments_human/flow.py.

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
  #list;
  #steps;
  /** Whether the next trial may have been seen before a reload. */
  #interrupted;

  /**
   * @param {Display} display
   * @param {SessionRecord} record
   */
  constructor(display, record) {
    const starts = record.all("start");
    const order = STUDY.orders[Number(starts[0].order) - 1];
    this.#display = display;
    this.#record = record;
    this.#list = STUDY.lists[order.list];
    this.#steps = order.steps;
    this.#interrupted = starts.length > 1;
  }

  timeline() {
    const { messages } = STUDY;
    const { instructions, examples } = this.#list;
    const remaining = this.#steps.slice(this.#record.all("trial").length);
    const answered = this.#record.all("answer").map((entry) => entry.question);
    const unasked = STUDY.questions.filter(({ name }) => !answered.includes(name));
    const begun = remaining.length < this.#steps.length;
    const before = unasked.filter(({ when }) => when === "before" && !begun);

    const timeline = before.map((question) => this.#question(question));
    if (!begun) {
      if (!this.#record.all("checks").length) timeline.push(this.#checks());
      timeline.push(this.#pages([...instructions, ...examples]));
    } else if (remaining.length) {
      timeline.push(this.#pages([messages.resume, ...instructions]));
    } else if (unasked.length) {
      timeline.push(this.#pages([messages.resume]));
    }
    for (const [place, step] of remaining.entries()) {
      const [block, number] = step;
      const [lastBlock] = remaining[place - 1] ?? step;
      if (number === 1) timeline.push(this.#pages([block ? messages.start : messages.practice]));
      else if (block !== lastBlock) timeline.push(this.#pages([STUDY.breaks[lastBlock - 1]]));
      timeline.push(jsPsychTrial(this.#display, "trial", () => this.#trial(step)));
    }
    const after = unasked.filter((question) => !before.includes(question));
    return [...timeline, ...after.map((question) => this.#question(question)), this.#debriefing()];
  }

  /** @param {ScreenNumber[]} screens */
  #pages(screens) {
    return jsPsychTrial(this.#display, "pages", () => this.#read(screens));
  }

  /** Whoever has answered everything has finished, even if they close the debriefing. */
  #debriefing() {
    return jsPsychTrial(this.#display, "debriefing", () => {
      if (!this.#record.all("end").length) this.#record.add("end", { time: new Date() });
      return this.#read(STUDY.debriefing);
    });
  }

  /** @param {ScreenNumber[]} screens */
  async #read(screens) {
    for (const screen of screens) await this.#display.ask(screen);
    return {};
  }

  /** @param {Question} question */
  #question(question) {
    return jsPsychTrial(this.#display, "question", async () => {
      const answer = await fillIn(this.#display, question);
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

  async #checkKeys() {
    const tablet = matchMedia("(pointer: coarse)").matches;
    if (tablet || !STUDY.keyCheck.length) return null;
    const failed = [];
    for (const { key, screen, missed } of STUDY.keyCheck) {
      await this.#display.show(screen);
      let press = await this.#display.wait();
      while (press?.key !== key && !press?.choice) {
        this.#display.update(missed);
        press = await this.#display.wait();
      }
      if (press.key !== key) failed.push(key);
    }
    return { passed: !failed.length, failed };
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
  async #trial([block, number, place]) {
    const [display, record, trial] = [this.#display, this.#record, STUDY.trials[place]];
    const cross = await display.show(STUDY.messages.fixation);
    const before = {
      coverings: display.coverings,
      departures: record.departures,
      away: record.away,
    };
    const { onset, late, measures } = await this.#leadIn(trial, cross.onset);
    const shownAt = new Date();
    const press = await display.choose(onset + (1000 * STUDY.timeoutSeconds || Infinity));
    const row = this.#store("trial", {
      ...STUDY.blankRow,
      ...trial.cells,
      ...measures,
      block,
      trial: number,
      list: this.#list.name,
      response: press?.choice?.response ?? "",
      rt: press ? Number(((press.time - onset) / 1000).toFixed(4)) : "",
      device: press?.device ?? "",
      onset: shownAt,
      dropped_frames: late,
      interrupted: Number(this.#interrupted || display.coverings > before.coverings),
      left_tab: Number(before.away || record.departures > before.departures),
    });
    this.#interrupted = false;
    const chosen = press?.choice && choicesOf(trial.screen).indexOf(press.choice);
    const reaction = chosen === undefined ? trial.tooSlow : trial.reactions[chosen];
    if (reaction.seconds) await display.hold(reaction.screen, reaction.seconds);
    return row;
  }

  /**
   * From the cross to the screen to answer, each screen due when the last one ends.
   * @param {Trial} trial
   * @param {number} crossOnset
   */
  async #leadIn({ leadIn, screen }, crossOnset) {
    const display = this.#display;
    const frame = display.frameMilliseconds;
    const screens = [...leadIn.map((stage) => stage.screen), screen];
    let shown = await display.show(screens[0], crossOnset + 1000 * STUDY.fixationSeconds);
    const [times, lateWords] = [/** @type {string[]} */ ([]), /** @type {number[]} */ ([])];
    for (const [place, { seconds }] of leadIn.entries()) {
      const press = seconds === null ? await display.choose() : null;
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

  /**
   * @param {EventName} name
   * @param {object} cells
   */
  #store(name, cells) {
    this.#record.add(name, cells);
    return cells;
  }
}
