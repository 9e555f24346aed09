"""Made-up choice studies: item lists, people's answers, and folders of models' probabilities."""

from itertools import product

import numpy as np
import pandas as pd

from cogmodel.runs import choices
from cogmodel.runs.scoring_version import SCORING
from stimuli.choice import read_list
from stimuli.io.frames import as_source

FACTORS = ["gap", "island"]


def item_list(count=12, fillers=4, word="Who"):
    """A 2 x 2 design. The targets alternate, so that no constant answer pays."""
    cells = list(product(["no", "yes"], repeat=2))
    rows = [
        (str(n), f"{gap}-{island}", f"{word} {n} {gap} {island}", gap, island)
        for n in range(count)
        for gap, island in cells
    ]
    rows += [(f"f{n}", "filler", f"Filler {n}", "", "") for n in range(fillers)]
    table = pd.DataFrame(rows, columns=["item", "condition", "context", *FACTORS])
    flipped = table.index // 4 % 2 == 1
    return table.assign(
        target=np.where(flipped, "was", "were"), rival=np.where(flipped, "were", "was")
    )


def answered(items, p, people, rng, group="human", latin_square=True):
    """People who take each text's target with the probability `p`, and every filler's."""
    filler = (items["condition"] == "filler").to_numpy()
    p, version = np.where(filler, 1, p), items.index % 4 + items.index // 4
    tables = []
    for n in range(people):
        shown = filler | (version % 4 == n % 4) | (not latin_square)
        right = rng.random(len(items)) < p
        table = items.assign(
            participant=f"{group}-{n}",
            group=group,
            response=items["target"].where(right, items["rival"]),
            rt=np.round(rng.lognormal(0, 0.2, len(items)), 4),
        )
        tables.append(table[shown])
    return pd.concat(tables, ignore_index=True)


def stored(out, items, kind, p_target):
    """A results folder in which each model's runs gave these probabilities."""
    about = {"scoring": "Made up.", "parameters": 1, "precision": "float32", **SCORING}
    conditions = {name: {"model": name, **about} for name in p_target}
    listed = read_list(items if isinstance(items, str) else as_source(items, "items"))
    folder = choices.prepare_folder(
        out, listed, kind=kind, conditions=conditions, sources={}, hashes={}
    )
    for name, runs in p_target.items():
        for number, p in enumerate(runs, start=1):
            folder.store(name, number, choices.record(np.log(np.transpose([p, 1 - p]))))
    return out


def percent_right(trials):
    """Each answered critical trial's 100 or 0, beside its other columns."""
    trials = trials[(trials["condition"] != "filler") & (trials["response"] != "")]
    return trials.assign(right=100.0 * (trials["response"] == trials["target"]))
