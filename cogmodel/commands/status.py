"""Show which runs in a results folder are done, running or failed."""

from argparse import ArgumentParser, Namespace
from collections import Counter

EXAMPLE = "cogmodel status results/seq2seq"
_LOGS_SHOWN = 10


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a results folder")


def run(arguments: Namespace) -> None:
    import pandas as pd

    from cogmodel.analysis.apa import aligned, counted
    from cogmodel.runs.folder import ResultsFolder
    from cogmodel.runs.slurm import Ledger
    from cogmodel.runs.status import STATES, unstored_runs

    folder = ResultsFolder(arguments.folder)
    unstored, names = unstored_runs(folder), folder.manifest.conditions
    counts = Counter((name, state) for (name, _), (state, *_) in unstored.items())
    diverged = 0
    for name in names:
        for number in folder.finished(name):
            if folder.info(name, number).get("outcome") == "failed":
                counts[name, "failed"] += 1
                diverged += 1
            else:
                counts[name, "done"] += 1
    table = pd.DataFrame({"condition": n, **{s: counts[n, s] for s in STATES}} for n in names)
    print(*aligned(table), "", sep="\n")
    totals = [f"{total} {state}" for state in STATES if (total := table[state].sum())]
    print(f"Runs: {', '.join(totals) or 'none'}.")

    if diverged:
        print(f"{counted(diverged, 'run')} failed with a loss that was not a number.")
    ended = {
        job: name for (name, _), (state, job, _) in unstored.items() if job and state == "failed"
    }
    for job, name in list(ended.items())[:_LOGS_SHOWN]:
        log = Ledger(folder.path).log(job)
        remark = f"See {log}" if log.exists() else "It never started."
        print(f"Job {job} ended without all its runs of {name}. {remark}")
    if table["unfinished"].any():
        print("Unfinished runs were begun or submitted, but no job is known to be at them now.")
    if ended or table["unfinished"].any():
        print("The command that made the folder trains what is missing, if you repeat it.")
