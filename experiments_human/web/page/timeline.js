// Where a session stands on its timeline, by what it has stored. It follows session/timeline.py.

/** @param {SessionRecord} record */
function orderOf(record) {
  return STUDY.orders[Number(record.entries[0].order) - 1];
}

/**
 * The number of trials in each block that everybody takes, practice first.
 * @param {Block[]} blocks
 */
function blockSizes(blocks) {
  const sizes = blocks
    .filter(({ phase }) => phase !== "training")
    .map(({ trials }) => trials.length);
  return blocks[0].phase === "practice" ? sizes : [0, ...sizes];
}

/**
 * The cells of a trial's rows that are known before it is shown.
 * @param {Trial} trial
 * @param {string} list
 */
function plannedCells([block, number, place], list) {
  return { ...STUDY.blankRow, ...STUDY.trials[place].cells, block, trial: number, list };
}

/**
 * Goes through the blocks with the stored trials: each trial on that way, with its entry if any.
 * @param {SessionRecord} record
 */
function* replay(record) {
  const stored = record.all("trial");
  let passed = null;
  for (const block of orderOf(record).blocks) {
    if (block.phase === passed) continue;
    const { trials, criterion } = block;
    const entries = stored.splice(0, trials.length);
    yield* trials.map((trial, place) => ({ block, trial, entry: entries.at(place) }));
    const met = entries.filter((entry) => criterion && entry[criterion.column] === "1");
    if (criterion && met.length >= criterion.needed) passed = block.phase;
  }
}

/** @param {SessionRecord} record */
function trialDue(record) {
  return [...replay(record)].find(({ entry }) => !entry);
}

/**
 * Whether a session can go on under this export, which may not be the one that began it. New
 * wording or a new link is no obstacle, but other items, another order or another pace are.
 * @param {SessionRecord} record
 */
function fitsStudy(record) {
  const [start, order] = [/** @type {Entry & Notes} */ (record.entries[0]), orderOf(record)];
  if (!order || STUDY.lists[order.list].name !== start.list) return false;
  if (String(blockSizes(order.blocks)) !== String(start.blocks)) return false;
  if (start.item_file.sha256 !== STUDY.notes.item_file.sha256) return false;
  const decisive = STUDY.decisiveSettings.filter((name) => name in start.settings);
  if (decisive.some((name) => start.settings[name] !== STUDY.notes.settings[name])) return false;
  return [...replay(record)].every(({ trial, entry }) => {
    const planned = Object.entries(plannedCells(trial, record.list));
    return !entry || planned.every(([name, cell]) => cell === "" || entry[name] === cell);
  });
}

/**
 * Every screen that this participant can meet: none of another list's trials.
 * @param {SessionRecord} record
 * @returns {ScreenNumber[]}
 */
function screensOf(record) {
  const trials = orderOf(record).blocks.flatMap((block) => block.trials);
  const steps = trials.flatMap(([, , place]) => STUDY.trials[place].steps);
  const consequences = steps.flatMap((step) => Object.values(step.consequences));
  return [
    ...[...STUDY.screens.keys()].filter((number) => !STUDY.screens[number].inTrial),
    ...steps.map((step) => step.screen),
    ...consequences.flatMap((consequence) => consequence?.feedback ?? []),
  ];
}
