// Taking a trial's steps, and making rows of what happened. It follows session/trial.py.

/**
 * Each step is due when the last one ends. The last feedback is left to the caller.
 * @param {Display} display
 * @param {Step[]} steps
 * @param {Callback} onSeen Called once something of the item has been shown.
 */
async function takeSteps(display, steps, onSeen) {
  const [taken, frame] = [/** @type {Taken[]} */ ([]), display.frameMilliseconds];
  let due = null;
  for (const step of steps) {
    const last = taken.at(-1);
    await giveFeedback(display, last?.consequence);
    const onset = await display.show(step.screen, due, step.double_seconds);
    if (!step.neutral) onSeen();
    const start = last && step.same_clock ? last.start : onset;
    const [asks, time] = [choicesOf(step.screen).length > 0, 1000 * (step.seconds ?? Infinity)];
    due = asks ? null : onset.time + Math.max(1, Math.round(time / frame)) * frame;
    const [until, since] = [start.time + time, onset.time + 1000 * step.earliest];
    const press = asks || step === steps.at(-1) ? await display.choose(until, since) : null;
    const consequence = step.consequences[press?.choice?.response ?? ""];
    taken.push({ step, onset, start, press, consequence, replays: display.replays });
    if (consequence?.ends_trial) break;
  }
  return taken;
}

/**
 * @param {Display} display
 * @param {Consequence} [consequence]
 */
async function giveFeedback(display, consequence) {
  if (consequence?.seconds && consequence.feedback !== null) {
    await display.hold(consequence.feedback, consequence.seconds);
  }
}

/** @param {Taken[]} taken */
function rowsOf(taken) {
  const stored = taken.filter(({ step }) => step.row);
  return stored.map(({ step, start, press, consequence, replays }) => ({
    ...step.row,
    ...consequence?.cells,
    ...(STUDY.screens[step.screen].sound ? { replays } : {}),
    response: press?.choice?.response ?? "",
    rt: press ? Number(((press.time - start.time) / 1000).toFixed(4)) : "",
    device: press?.device ?? "",
    onset: start.date,
    dropped_frames: start.late,
  }));
}

/**
 * A step lasts until its press. A timed one is late if it came or went a refresh too late.
 * @param {Taken[]} taken
 */
function listedOf(taken) {
  const lists = /** @type {Record<string, (string | number)[]>} */ ({});
  for (const [place, following] of taken.slice(1).entries()) {
    const { step, onset, press } = taken[place];
    if (!step.listed_in) continue;
    for (const column of step.listed_in) lists[column] ??= [];
    const [times, late] = step.listed_in.map((column) => lists[column]);
    times.push((((press ?? following.onset).time - onset.time) / 1000).toFixed(4));
    if (!press && (onset.late || following.onset.late)) late.push(times.length);
  }
  return Object.fromEntries(Object.entries(lists).map(([name, all]) => [name, all.join(" ")]));
}
