"""Time a power analysis of a 2 x 2 list of 32 items over ten sample sizes, for each measure.

The baseline gives each simulated study to the report's own tests, one at a time. It is timed on a
few studies of each size, and scaled up. Run it on an idle computer:

    python -m benchmarks.power_speed
"""

import time
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.sizes import sized
from cogmodel import estimate_power
from cogmodel.analysis.planning.materials import NO_CELL, levels_of
from cogmodel.analysis.planning.options import Simulation
from cogmodel.analysis.populations import Plan
from cogmodel.analysis.stats.effects import both_anovas, in_log_odds
from stimuli.io.frames import as_source

EXPERIMENTS, BASELINE_STUDIES = sized(1000, 10), sized(5, 1)
PARTICIPANTS = sized([], [8])
MEANS = {"choice": (90, 80), "reading": (400, 440), "rating": (4, 4.5)}


def item_list(mode: str) -> pd.DataFrame:
    """With 32 fillers."""
    versions = [(item, a + b, a, b) for item, a, b in product(range(32), "pq", "xy")]
    fillers = [(item, "filler", "", "") for item in range(32, 64)]
    table = pd.DataFrame(versions + fillers, columns=["item", "condition", "a", "b"])
    texts = [f"This is text number {number} of the list." for number in table.index]
    if mode == "choice":
        return table.assign(context=texts, target="is", rival="are")
    return table.assign(sentence=texts, critical=4)


def seconds_one_at_a_time(plan: Plan, sizes: pd.DataFrame) -> float:
    study, population = plan.with_means
    rng, start = np.random.default_rng(0), time.perf_counter()
    for participants, items in sizes.itertuples(index=False):
        trials = study.trials(participants, items, whole=population.scale.needs_controls)
        tested = trials.where(keep := trials.cell != NO_CELL)
        table = levels_of(tested.cell, study.factors)
        table = table.assign(participant=tested.participant, item_set=tested.item)
        for _ in range(BASELINE_STUDIES):
            values = population.scale.tested(population.draw(trials, 1, rng), trials.participant)
            one = table.assign(value=values[0, keep]).dropna()
            both_anovas(one, study.factors)
            if population.scale.measure.binary:
                in_log_odds(one.assign(share=one["value"] / 100), study.factors, [("a", "b")])
    return (time.perf_counter() - start) * EXPERIMENTS / BASELINE_STUDIES


def main() -> None:
    print("measure  sizes  seconds  one at a time  ratio")
    for mode, (first, second) in sized(MEANS, {"choice": MEANS["choice"]}).items():
        items = item_list(mode)
        options = {"mode": mode, "factors": ("a", "b"), "means": {"p": first, "q": second}}
        start = time.perf_counter()
        found = estimate_power(
            items, participants=PARTICIPANTS, experiments=EXPERIMENTS, quiet=True, **options
        )
        seconds = time.perf_counter() - start
        sizes = found.table[["participants", "items"]].drop_duplicates()
        plan = Plan(as_source(items, "items"), Simulation(**options))
        baseline = seconds_one_at_a_time(plan, sizes)
        print(
            f"{mode:7}  {len(sizes):5}  {seconds:7.1f}  {baseline:13.0f}  {baseline / seconds:5.0f}"
        )


if __name__ == "__main__":
    main()
