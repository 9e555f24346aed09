"""The analysis from Python. The commands are a thin layer over this."""

import sys
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cogmodel.analysis.options import Exclusions, Options, Recode, Select
from cogmodel.analysis.planning.options import Comparisons, Learning, Simulation, Sizes
from stimuli.io.arguments import as_list
from stimuli.io.frames import ITEMS, TableLike, as_source, as_sources
from stimuli.io.options import Columns, Flag, Folder, among, options_of, takes

if TYPE_CHECKING:
    import pandas as pd

    from cogmodel.analysis.planning.results import Power
    from cogmodel.analysis.report.writer import Report


def load_results(path: PathLike[str] | str) -> Any:
    """Open a results folder, without training anything.

    Args:
        path: The folder, or results that are to be read again.

    Returns:
        What the function that made the folder returned, which describes its tables. `tables`
        names the main ones, `figure()` draws them, and a notebook shows both.

    Example:
        >>> from simulations.phrase import simulate
        >>> _ = simulate("mixed", runs=1, updates=20, out="lstm", quiet=True)
        >>> list(load_results("lstm").conditions)
        ['mixed-0.5-100-one-hot']
    """
    from cogmodel.analysis import tasks

    return tasks.load_results(Path(path))


@takes(Simulation, Learning)
def simulate_participants(
    items: "TableLike | None" = None,
    *,
    participants: int = 30,
    group: Annotated[str, Flag("NAME")] = "simulated",
    **options: Any,
) -> "pd.DataFrame":
    """Make up participants' answers, to try an analysis before there is data.

    With `means`, `factors`, a `pilot` or an SD, and on any list of sentences, people and items vary
    around each condition's mean. Otherwise each participant keeps to one reading, but for lapses.
    They first go through the list's training, if it has any.
    Every row is marked as simulated, and so is any report on them.

    Args:
        items: A list's file or DataFrame, or `question`, `tense`, `passive` or `mixed-shapes`. By
            default, the mode's built-in list.
        participants: How many. They take the lists in turn.
        group: The name of their group.

    Returns:
        A response table, with a row per trial, or in reading per word.

        - `participant`: such as ``simulated-001``.
        - All the list's columns. Of its rows that share an `item`, a participant gets one, by its
          `list` column or else in a Latin square.
        - `response`: the chosen text, the position or `absent`, or `yes` or `no`. Sentences have
          a `rating`, or each word's `position` and `word`.
        - `rt`: seconds, which mean something only in reading.
        - `group`: its name.
        - `simulated`: always True.

    Example:
        >>> people = simulate_participants("question", participants=4, means={"object": 60})
        >>> people["participant"].nunique(), bool(people["simulated"].all())
        (4, True)
    """
    from cogmodel.analysis.populations import Plan

    plan = Plan(None if items is None else as_source(items, ITEMS), among(options, Simulation))
    return plan.participants(participants, group, among(options, Learning))


@takes(simulate_participants, Sizes, Comparisons, without=["group", *options_of(Learning)])
def estimate_power(items: "TableLike | None" = None, **options: Any) -> "Power":
    """Find how many participants and items a study needs, by simulating it.

    Power is the share of simulated studies in which the report's own rule names an effect. A phrase
    list without `means` or `factors` has a comparison between groups instead.

    Returns:
        The result, which prints its table and its sentences.

        - `table`: a row per `effect` and number of `participants` and `items`, with the `power`
          from 0 to 1, and its 95% interval from `low` to `high`.
        - `conclusions`: for each effect, what is enough, or that only more items would help.
        - `assumptions` and `preregistration`: the means and SDs, and a paragraph to paste.
        - `figure()` draws the table, and `save(out)` writes it all into a folder.

    Example:
        >>> means = {"positive": 90, "negative": 70}
        >>> found = estimate_power("question", factors="auxiliary", means=means, participants=20)
        >>> found.table[["effect", "participants", "items"]].values.tolist()
        [['auxiliary', 20, 36]]
    """
    from cogmodel.analysis.populations import Plan

    sizes, against = among(options, Sizes), among(options, Comparisons)
    plan = Plan(None if items is None else as_source(items, ITEMS), among(options, Simulation))
    return plan.power(sizes, against)


@takes(Options)
def build_report(
    paths: "TableLike | Iterable[TableLike]",
    *,
    columns: Columns = None,
    recode: Recode = None,
    select: Select = None,
    items: "TableLike | None" = None,
    **options: Any,
) -> "Report":
    """Analyse people and models, without writing a file.

    Args:
        paths: One or several of: results or their folders, lab folders, response tables as
            DataFrames or files, and folders or zip files of tables.
        columns: Our column names, each with its header in the tables or in the item list.
            ``@file`` stands for the name of the file or sheet.
        items: An item list's file or DataFrame, or a built-in one's name. A table then needs only
            enough to find each item, and gets the list's conditions and factors.

    Returns:
        The report, which a notebook shows as a page.

        - `answer`: the sentences at the top of the page.
        - `tables`: DataFrames by name. `agents` has a row per participant or run, with its `group`,
          `participant`, scores in percent, `trials`, whether it is `excluded`, and the `reason`.
          It alone has IDs. Everything else names people by the `code` beside them.
        - `figures`: matplotlib figures by name.
        - `save(out)`: writes what `write_report` does.

    Example:
        >>> from cogmodel import simulate_participants
        >>> people = simulate_participants("question", participants=4, lapse_rate=0)
        >>> report = build_report(people)
        >>> len(report.tables["agents"]), report.simulated
        (4, True)
    """
    from cogmodel.analysis.build import build_sections
    from cogmodel.analysis.report.writer import Report

    chosen = Options(**options)
    listed = None if items is None else as_source(items, ITEMS)
    sections = build_sections(
        as_sources(paths), chosen, columns=columns, recode=recode, select=select, items=listed
    )
    return Report(sections, inputs=[listed] if isinstance(listed, Path) else [])


@takes(build_report)
def write_report(
    paths: "TableLike | Iterable[TableLike]", *, out: Folder = "results/report", **options: Any
) -> Path:
    """Analyse people and models as `build_report` does, and write the report's files.

    Args:
        out: The folder for the page, its tables and its figures. An earlier report is replaced.

    Returns:
        The path of the report's page.

    Example:
        >>> from cogmodel import simulate_participants
        >>> people = simulate_participants(participants=4)
        >>> write_report(people, out="report").name
        'report.html'
    """
    return build_report(paths, **options).save(out)


@takes(Exclusions)
def export_data(
    paths: PathLike[str] | str | Iterable[PathLike[str] | str],
    *,
    out: Folder = "results/export",
    exclude: Sequence[str] = (),
) -> Path:
    """Write lab or online sessions as tidy tables, in which people have the report's codes.

    A report on the export gives the same numbers as one on its source.

    Args:
        paths: One or several of: lab folders, JATOS's results archives, and files that online
            participants sent.
        out: The folder for the tables. An earlier export is replaced.

    Returns:
        The folder, with `trials.csv`, `participants.csv` and `questionnaire.csv`. Its folder
        `not-for-sharing` has the IDs and what people typed.

    Example:
        >>> out = export_data("results/lab", out="results/export")
        >>> sorted(file.name for file in out.glob("*.csv"))
        ['participants.csv', 'questionnaire.csv', 'trials.csv']
    """
    from cogmodel.analysis.responses.export import write_export
    from cogmodel.analysis.tasks import PARADIGMS

    places = [Path(path) for path in as_list(paths)]
    for note in write_export(places, Path(out), PARADIGMS, exclude):
        print(f"Note: {note}", file=sys.stderr)
    return Path(out)
