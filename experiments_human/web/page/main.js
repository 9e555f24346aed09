// From consent to the closing screen. Nothing is stored, here or on the server, before consent.

/**
 * What the first start says of the session, as a lab's sidecar would.
 * @param {Host} host
 * @param {SessionRecord} record
 */
async function newSession(host, record) {
  const { order, assigned } = await host.pickOrder(record);
  const { list, blocks } = STUDY.orders[order];
  const planned = blockSizes(blocks).reduce((sum, size) => sum + size);
  const plan = { list: STUDY.lists[list].name, order: order + 1, assigned, planned };
  const where = { study: STUDY.id, host: host.name, pilot: host.pilot };
  return { ...where, ...plan, blocks: blockSizes(blocks), ...STUDY.notes };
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

/**
 * Whether the session in this browser is this person's, and can go on. Only an ID says whose it is.
 * @param {Display} display
 * @param {Host} host
 * @param {SessionRecord} earlier
 */
async function resumes(display, host, earlier) {
  if (!earlier.entries.length || !host.sameSubmission || !fitsStudy(earlier)) return false;
  return host.recruited || (await display.ask(STUDY.messages.returning)) === "same_person";
}

async function runStudy() {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  const host = typeof jsPsychModule === "undefined" ? "unavailable" : await findHost();
  await Promise.allSettled(Array.from(document.fonts, (font) => font.load()));
  const display = new Display(main);
  if (typeof host === "string") return display.stop(host);
  await display.measureFrames();

  const { shelf } = host;
  const earlier = new SessionRecord(shelf);
  if (host.finished) return host.finish(display, earlier);
  if (host.cameBack) return display.stop("closed");
  if (host.list === -1) return display.stop("no_such_list");

  await display.load(STUDY.consent);
  const begun = shelf.get(0);
  const resumed = await resumes(display, host, earlier);
  const consented = resumed || (await display.read(STUDY.consent)) === "agree";
  if (shelf.get(0) !== begun || host.finished) return display.stop("elsewhere");
  if (!consented) return host.decline(display, earlier);

  // Another tab may have added to the session while this one was asking.
  if (!resumed) host.makeRoom(new SessionRecord(shelf));
  shelf.claim(() => display.stop("elsewhere"));
  const record = new SessionRecord(shelf);
  await display.show(STUDY.messages.fixation);
  const session = resumed ? {} : await newSession(host, record);
  host.follow(display, record);
  record.add("start", { ...session, study_result: host.run, ...computer(display) });
  record.watchAbsences();

  await display.load(screensOf(record));
  main.replaceChildren();
  const jsPsych = jsPsychModule.initJsPsych({ display_element: main, use_webaudio: false });
  await jsPsych.run(new Flow(display, record, shelf).forJsPsych(host.recruited));
  return host.finish(display, record);
}

// A page that Back brings out of the browser's memory has lost its connection, and may be outdated.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
runStudy();
