// What a session's order says of its rows, and whether stored rows agree with that.

/**
 * The number of trials in each block, practice first.
 * @param {Step[]} steps
 */
function blockSizes(steps) {
  const sizes = Array(Math.max(...steps.map(([block]) => block)) + 1).fill(0);
  for (const [block] of steps) sizes[block] += 1;
  return sizes;
}

/**
 * The cells of a trial's row that are known before it is shown.
 * @param {Step} step
 * @param {string} list
 */
function plannedCells([block, number, place], list) {
  return { ...STUDY.blankRow, ...STUDY.trials[place].cells, block, trial: number, list };
}

/**
 * Whether a session can go on under this export, which may not be the one that began it. New
 * wording or a new link is no obstacle, but other items, another order or another pace are.
 * @param {SessionRecord} record
 */
function fitsStudy(record) {
  const start = /** @type {Entry & Notes} */ (record.entries[0]);
  const order = STUDY.orders[Number(start.order) - 1];
  if (!order || STUDY.lists[order.list].name !== start.list) return false;
  if (String(blockSizes(order.steps)) !== String(start.blocks)) return false;
  if (start.item_file.sha256 !== STUDY.notes.item_file.sha256) return false;
  const decisive = Object.keys(start.settings).filter((name) =>
    /^(mode|language|presentation|.*_seconds)$/.test(name),
  );
  if (decisive.some((name) => start.settings[name] !== STUDY.notes.settings[name])) return false;
  return record.all("trial").every((row, place) => {
    const planned = Object.entries(plannedCells(order.steps[place], record.list));
    return planned.every(([name, cell]) => cell === "" || row[name] === cell);
  });
}
