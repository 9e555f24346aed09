"""Item lists of any measure and design, for the tests of planning."""

from itertools import product

import pandas as pd

from stimuli.phrase import read_items

WITHIN = {"a": ["a1", "a2"], "b": ["b1", "b2"]}


def planned_list(mode, items, within=WITHIN, *, between_items=None, fillers=0):
    """Each item has a version for each combination of `within`, and one level of the other."""
    rows = []
    for item, levels in product(range(items), product(*within.values())):
        row = {"item": item + 1, "condition": "-".join(levels)} | dict(
            zip(within, levels, strict=True)
        )
        for name, own in (between_items or {}).items():
            row[name] = own[item * len(own) // items]
        rows.append(row)
    rows += [{"item": 1000 + n, "condition": "filler"} for n in range(fillers)]
    table = pd.DataFrame(rows)
    texts = [f"Text number {n} ends here now." for n in range(len(table))]
    if mode == "choice":
        return table.assign(context=texts, target="is", rival="are")
    if mode == "pointing":
        trials = [trial for trial in read_items() if trial.kind == "divergent"]
        shown = [trials[item - 1] for item in table["item"]]
        table["phrase"] = [str(trial.phrase) for trial in shown]
        return table.assign(picture=[trial.picture_text for trial in shown], text=texts)
    return table.assign(sentence=texts, critical=3)
