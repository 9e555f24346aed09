// Following what is left of a session's timeline, with jsPsych. It follows session/flow.py.

class Flow {
  #display;
  #record;
  #shelf;
  #timeline;
  /** How many trials have been on the screen, answered or not. */
  #seen = 0;
  /** In a row, since the last screen that waited for the participant. */
  #timeouts = 0;
  /** @type {ScreenNumber[]} They come before the next trial, if there is one. */
  #pages = [];

  /**
   * @param {Display} display
   * @param {SessionRecord} record
   * @param {Shelf} shelf
   */
  constructor(display, record, shelf) {
    const list = STUDY.lists[orderOf(record).list];
    this.#display = display;
    this.#record = record;
    this.#shelf = shelf;
    this.#timeline = isTablet() ? list.byTouch : list.byKeys;
    // A page of the first release kept no count, so there the next trial may have been seen.
    const unknown = record.all("start").length > 1 ? record.all("trial").length + 1 : 0;
    this.#see(Number(shelf.get("seen") ?? unknown));
  }

  /** @param {boolean} greet False if whoever comes back has been asked who they are. */
  forJsPsych(greet) {
    const trials = [this.#plugin("trial", () => this.#nextTrial())];
    return [
      this.#plugin("opening", () => this.#open(greet)),
      { timeline: trials, loop_function: () => !this.#record.finished },
      this.#plugin("closing", () => this.#close()),
    ];
  }

  /**
   * A jsPsych trial that draws through the display.
   * @param {string} name
   * @param {() => Promise<void>} run
   */
  #plugin(name, run) {
    const display = this.#display;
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

  /** @param {boolean} greet */
  async #open(greet) {
    const [record, timeline] = [this.#record, this.#timeline];
    if (record.all("trial").length) {
      if (greet && !record.all("end").length) await this.#display.read(timeline.welcome_back);
      this.#pages = timeline.reminder;
    } else {
      await this.#question(timeline.questions_before);
      if (!record.all("checks").length) await this.#checkParticipant();
      this.#pages = timeline.introduction;
    }
  }

  async #close() {
    const { questions_before, questions_after, debriefing } = this.#timeline;
    await this.#question([...questions_before, ...questions_after]);
    if (!this.#record.all("end").length) this.#record.add("end", { time: new Date() });
    await this.#display.read(debriefing);
  }

  /** @param {Question[]} questions */
  async #question(questions) {
    const answered = this.#record.all("answer").map((entry) => entry.question);
    for (const question of questions.filter(({ name }) => !answered.includes(name))) {
      const answer = await fillIn(this.#display, question, this.#shelf);
      this.#record.add("answer", { question: question.name, type: question.type, answer });
    }
  }

  async #checkParticipant() {
    /** @type {Record<string, object | null>} */
    const results = { key_check: await this.#checkKeys() };
    for (const { name, pause, questions } of this.#timeline.checks) {
      const answers = [];
      for (const [screen, shown] of questions) {
        await this.#display.hold(pause.screen, pause.seconds ?? 0);
        answers.push({ shown, named: await this.#display.ask(screen) });
      }
      results[name] = { passed: answers.every(({ shown, named }) => shown === named), answers };
    }
    this.#record.add("checks", results);
  }

  /** Someone who has just answered with the mouse needs no keys. Skip ends the whole check. */
  async #checkKeys() {
    const [display, { keys }] = [this.#display, this.#timeline];
    if (display.presses.lastAnswer?.point || !keys.length) return null;
    for (const [place, key] of keys.entries()) {
      const [asking, missed] = STUDY.lists[orderOf(this.#record).list].keyCheck[key];
      await display.show(asking);
      let press = await display.wait();
      while (press?.key !== key && !press?.choice) {
        display.update(missed);
        press = await display.wait();
      }
      display.presses.lastAnswer = press;
      if (press.key !== key) return { passed: false, failed: keys.slice(place) };
    }
    return { passed: true, failed: [] };
  }

  async #nextTrial() {
    const due = trialDue(this.#record);
    if (!due) return;
    const { block, trial } = due;
    let pages = this.#pages;
    if (trial === block.trials[0]) {
      pages = [...pages, pages.length ? block.opening_after_pages : block.opening];
    } else if (this.#timeouts >= STUDY.timeoutsBeforePause) {
      pages = [STUDY.messages.paused];
    }
    if (pages.length) {
      await this.#display.read(pages);
      [this.#pages, this.#timeouts] = [[], 0];
    }
    await this.#runTrial(trial);
  }

  /**
   * A trial is one entry, so it is stored whole or not at all.
   * @param {Trial} trial
   */
  async #runTrial(trial) {
    const [display, record] = [this.#display, this.#record];
    const [{ departures, away }, number] = [record, record.all("trial").length + 1];
    let interrupted = false;
    const taken = await display.untilDone(() => {
      interrupted = this.#seen >= number;
      return takeSteps(display, STUDY.trials[trial[2]].steps, () => {
        if (this.#seen < number) this.#see(number);
      });
    });
    const rows = rowsOf(taken);
    record.add("trial", {
      ...plannedCells(trial, record.list),
      ...listedOf(taken),
      ...(rows.length === 1 ? rows[0] : { rows }),
      interrupted: Number(interrupted),
      left_tab: Number(away || record.departures > departures),
    });
    const timedOut = taken.some(({ step, press }) => choicesOf(step.screen).length && !press);
    this.#timeouts = timedOut ? this.#timeouts + 1 : 0;
    await giveFeedback(display, taken.at(-1)?.consequence);
  }

  /** @param {number} trials */
  #see(trials) {
    this.#seen = trials;
    this.#shelf.set("seen", trials);
  }
}
