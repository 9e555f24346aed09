"""The commands that read data."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from cogmodel import export_data, write_report
from stimuli.io.errors import InputError, located
from stimuli.io.options import Flag, Folder, takes
from stimuli.io.writing import write_atomically

_Paths = Annotated[Sequence[Path], Flag("PATH")]
_Column = Annotated[str, Flag("COLUMN")]
_LOGS_SHOWN = 10


@takes(write_report)
def report(paths: _Paths, **options: Any) -> None:
    """Write the model-versus-human report.

    Example:
        cogmodel report results/lab results/phrase-human-paper --out results/report
    """
    print(f"The report is {write_report(paths, **options)}")


@takes(export_data)
def export(paths: _Paths, **options: Any) -> None:
    """Write a lab folder or an online archive as tidy tables, under codes.

    Example:
        cogmodel export results/lab --out results/export
    """
    print(f"The export is {export_data(paths, **options)}")
    print(
        "Take out its folder not-for-sharing, with the IDs and typed answers, before you share it."
    )


def payments(
    paths: _Paths,
    *,
    out: Path = Path("payments.csv"),
    parameter: Annotated[str, Flag("NAME")] = "PROLIFIC_PID",
) -> None:
    """Match recruitment IDs to online participants, and say who finished.

    Args:
        paths: JATOS's results archive, and any files that participants sent.
        out: The table.
        parameter: The part of the study's link that holds the ID.

    Example:
        cogmodel payments results.zip --out payments.csv
    """
    from cogmodel.analysis.formats import to_csv
    from cogmodel.analysis.responses.payments import read_payments

    table, doubts = read_payments(paths, parameter)
    header = ",".join(table.columns).encode()
    if out.is_file() and header not in out.read_bytes().splitlines()[:1]:
        raise InputError(f"{out} exists, and is not as this command wrote it. Give another --out.")
    out.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(out, to_csv(table))
    counts = table["status"].value_counts(sort=False)
    print(", ".join(f"{count} {status}" for status, count in counts.items()))
    for doubt in doubts:
        print(f"Note: {doubt}")
    print(f"The table is {out}. It identifies people, so keep it apart from the data.")


def anova(
    file: Path,
    *,
    value: _Column,
    group: _Column,
    participant: Annotated[str | None, Flag("COLUMN")] = None,
    decimal: Annotated[str | None, Flag("MARK", choices=(".", ","))] = None,
    json: bool = False,
) -> None:
    """One-way ANOVA and pairwise tests on any tidy table.

    Args:
        file: CSV, TSV, xlsx or JSON, or a folder or zip of those.
        value: The scores.
        group: The groups.
        participant: Average each person's rows first, with repeated measures if people recur in
            groups. By default the column `participant`, if somebody has several rows in a group.
        decimal: The decimal mark, a point or a comma, for numbers such as 1,234.
        json: Print JSON.

    Example:
        cogmodel anova results/report/agents.csv --value compared_hierarchical --group group
    """
    from cogmodel.analysis.formats import to_json
    from cogmodel.analysis.one_way import in_words, one_way
    from cogmodel.analysis.responses.scores import read_scores

    scores = read_scores(file, value, group, decimal, participant)
    with located(file):
        result = one_way(scores)
    print(to_json(result) if json else "\n".join(in_words(result)))


def status(path: Folder) -> None:
    """Show which runs in a results folder are done, running or failed.

    Args:
        path: A results folder.

    Example:
        cogmodel status results/seq2seq
    """
    import pandas as pd

    from cogmodel.analysis.apa import aligned, counted
    from cogmodel.runs.folder import ResultsFolder
    from cogmodel.runs.slurm import Ledger
    from cogmodel.runs.status import STATES, unstored_runs

    folder = ResultsFolder(path)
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
