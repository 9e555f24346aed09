"""Time and memory of a report on 200 participants and 2,000 runs, and on ten times that.

The baseline only loads the same files with pandas. The participants are simulated, and the runs
are copies of 20 per condition. Run it on an idle Linux computer:  python -m benchmarks.report_speed

Given the folder that the recipe `agreement` wrote with models, it times that report instead,
without R:  python -m benchmarks.report_speed results/agreement
"""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.sizes import sized

SIZES = sized([(200, 2_000), (2_000, 20_000)], [(4, 20)])
CONDITIONS, TRAINED, UPDATES = 10, sized(20, 1), sized(300, 1)

AGREEMENT = (
    "--rt-unit ms --min-rt 0 --min-accuracy 0.8 "
    "--factor subject --factor attractor --factor modifier"
)
LOAD = """
import pathlib, pandas
pandas.read_csv("people.csv")
pandas.concat(map(pandas.read_parquet, pathlib.Path("models").glob("runs/*/*.parquet")))
"""


def measure(folder: str, *arguments: str) -> tuple[float, float]:
    """Seconds and peak megabytes of a Python process."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def print_row(folder: str, participants: int, runs: int, *options: str) -> None:
    """Measure the report on a folder's `people.csv` and `models`."""
    with tempfile.TemporaryDirectory() as out:
        report = ["-m", "cogmodel", "report", "people.csv", "models", "--out", out, *options]
        seconds, megabytes = measure(folder, *report)
    loading, _ = measure(folder, "-c", LOAD)
    print(
        f"| {participants:,} | {runs:,} | {seconds:.1f} | {megabytes:.0f} | {loading:.1f} "
        f"| {seconds / loading:.1f} |"
    )


def time_agreement_report(folder: str) -> None:
    with Path(folder, "people.csv").open(encoding="utf-8") as file:
        participants = {row["participant"] for row in csv.DictReader(file)}
    runs = list(Path(folder).glob("models/runs/*/*.parquet"))
    print_row(folder, len(participants), len(runs), *AGREEMENT.split())


def time_phrase_reports() -> None:
    with tempfile.TemporaryDirectory() as folder:
        study = f"--study human --runs {TRAINED} --updates {UPDATES} --quiet --out models"
        measure(folder, "-m", "simulations.phrase", *study.split())
        for participants, runs in SIZES:
            for condition in Path(folder).glob("models/runs/*"):
                for run in range(TRAINED, runs // CONDITIONS):
                    original = condition / f"{run % TRAINED + 1:04d}.parquet"
                    shutil.copyfile(original, condition / f"{run + 1:04d}.parquet")
            people = f"simulate-participants --participants {participants} --out people.csv"
            measure(folder, "-m", "cogmodel", *people.split())
            print_row(folder, participants, runs)


if __name__ == "__main__":
    print("| participants | runs | report, s | report, MB | loading only, s | ratio |")
    print("|--:|--:|--:|--:|--:|--:|")
    if len(sys.argv) > 1:
        time_agreement_report(sys.argv[1])
    else:
        time_phrase_reports()
