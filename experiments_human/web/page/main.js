// From consent to the closing screen. Nothing is stored, here or on the server, before consent.

/** @param {Display} display */
async function consents(display) {
  let response;
  for (const screen of STUDY.consent) response = await display.ask(screen);
  return response === "agree";
}

/**
 * What the first start says of the session, as a lab's sidecar would.
 * @param {Host} host
 */
async function newSession(host) {
  const { order, assigned } = await host.pickOrder();
  const { list, steps } = STUDY.orders[order];
  const plan = { list: STUDY.lists[list].name, order: order + 1, assigned, planned: steps.length };
  const blocks = Array(Math.max(...steps.map(([block]) => block)) + 1).fill(0);
  for (const [block] of steps) blocks[block] += 1;
  return { study: STUDY.id, host: host.name, ...plan, blocks, ...STUDY.notes };
}

/** @param {Display} display */
function computer(display) {
  const frameRate = Number((1000 / display.frameMilliseconds).toFixed(2));
  return {
    time: new Date(),
    screen: { width: innerWidth, height: innerHeight, frame_rate: frameRate },
    browser: navigator.userAgent,
  };
}

async function runStudy() {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  const display = new Display(main);
  const host = typeof jsPsychModule === "undefined" ? null : await findHost();
  if (!host) return display.stop("unavailable");
  await Promise.allSettled(Array.from(document.fonts, (font) => font.load()));
  await display.measureFrames();

  const isNew = () => !host.finished && !host.shelf.get(0);
  if (isNew() && !(await consents(display))) {
    if (!isNew()) return display.stop("elsewhere");
    return host.decline(display);
  }
  host.shelf.claim(() => display.stop("elsewhere"));
  const record = new SessionRecord(host.shelf);
  if (host.finished) return host.finish(display, record);

  await display.show(STUDY.messages.fixation);
  const session = record.entries.length ? {} : await newSession(host);
  host.follow(record);
  record.add("start", { ...session, study_result: host.run, ...computer(display) });
  record.watchAbsences();

  main.replaceChildren();
  const jsPsych = jsPsychModule.initJsPsych({ display_element: main, use_webaudio: false });
  await jsPsych.run(new Flow(display, record).timeline());
  return host.finish(display, record);
}

runStudy();
