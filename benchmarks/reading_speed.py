"""Time and memory of a report on 2,000 readers, and on ten times as many, without R.

The table has the shape of the SAP Benchmark's: three words of 14 sentences for each reader, who
are simulated. The baseline only loads it with pandas and takes each condition's means. Run it on an
idle Linux computer:  python -m benchmarks.reading_speed
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.report_speed import measure
from benchmarks.sizes import sized

READERS = sized([2_000, 20_000], [8])
ITEMS, EACH, CRITICAL = 36, 14, 8
SENTENCE = "While assistant {} worked{} the long training seemed unnecessarily demanding to him."
LOAD = """
import pandas
pandas.read_csv("people.csv").groupby(["condition", "position", "participant"])["rt"].mean()
"""


def simulated_readers(count: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    person, turn, word = np.indices((count, EACH, 3)).reshape(3, -1)
    item, is_hard = (person + turn) % ITEMS, (person // ITEMS + turn) % 2
    sentences = np.array(
        [[SENTENCE.format(n, mark) for mark in (",", "")] for n in range(ITEMS)], object
    )
    return pd.DataFrame(
        {
            "participant": person,
            "simulated": 1,
            "item": item,
            "condition": np.where(is_hard, "ambiguous", "unambiguous"),
            "sentence": sentences[item, is_hard],
            "critical": CRITICAL,
            "position": CRITICAL + word,
            "rt": np.round(rng.lognormal(6 + 0.2 * is_hard, 0.4)),
        }
    )


if __name__ == "__main__":
    print("| readers | words | report, s | report, MB | loading only, s | ratio |")
    print("|--:|--:|--:|--:|--:|--:|")
    for readers in READERS:
        with tempfile.TemporaryDirectory() as folder:
            simulated_readers(readers).to_csv(Path(folder, "people.csv"), index=False)
            report = "-m cogmodel report people.csv --rt-unit ms --out report"
            seconds, megabytes = measure(folder, *report.split())
            loading, _ = measure(folder, "-c", LOAD)
        print(
            f"| {readers:,} | {3 * EACH * readers:,} | {seconds:.1f} | {megabytes:.0f} "
            f"| {loading:.1f} | {seconds / loading:.1f} |"
        )
