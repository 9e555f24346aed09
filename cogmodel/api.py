"""The analysis from Python. The commands are a thin layer over this."""

import sys
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cogmodel.analysis.options import Options
from stimuli.io.arguments import as_list, takes_numpy_numbers
from stimuli.io.docstrings import shares_parameters
from stimuli.io.frames import ITEMS, Frame, TableLike, as_source, is_data_frame

if TYPE_CHECKING:
    import pandas as pd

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


@takes_numpy_numbers
def simulate_participants(
    items: "TableLike | None" = None,
    *,
    participants: int = 30,
    hierarchical_share: float = 0.9,
    other_reading: str = "linear",
    lapse_rate: float = 0.05,
    mode: str = "pointing",
    columns: Mapping[str, str] | None = None,
    group: str = "simulated",
    seed: int = 0,
) -> "pd.DataFrame":
    """Make up participants' answers, to try an analysis before there is data.

    Each participant keeps to one reading, but for lapses. Every row is marked as simulated, and so
    is any report on them.

    Args:
        items: A choice or phrase list's file or DataFrame, or `question`, `tense`, `passive` or
            `mixed-shapes`. By default, the mode's built-in list.
        participants: How many.
        hierarchical_share: The chance that a participant reads hierarchically, or takes the target.
        other_reading: That of the others, in the phrase task: `linear`, or with several shapes
            also `by_shape` or `by_colour`.
        lapse_rate: The chance of a guess on any trial.
        mode: `pointing`, `verification` or `choice`. A choice list needs none.
        columns: Our column names, each with its header in a choice list.
        group: The name of their group.
        seed: The same seed gives the same answers.

    Returns:
        A response table, with a row per trial.

        - `participant`: such as ``simulated-001``.
        - The item's columns: `phrase` and `picture`, or all those of a choice list. Of such a
          list's rows that share an `item`, a participant gets one, in a Latin square. A `list`
          column is not used.
        - `response`: the chosen text, the position or `absent`, or `yes` or `no`.
        - `rt`: seconds, which mean nothing.
        - `group`: its name.
        - `simulated`: always True.

    Example:
        >>> people = simulate_participants("question", participants=4)
        >>> people["participant"].nunique(), bool(people["simulated"].all())
        (4, True)
    """
    from cogmodel.analysis import simulated
    from cogmodel.analysis.populations import any_population

    people, tested = any_population(
        None if items is None else as_source(items, ITEMS),
        hierarchical_share=hierarchical_share,
        lapse_rate=lapse_rate,
        mode=mode,
        other_reading=other_reading,
        columns=columns,
    )
    return simulated.simulate_participants(people, tested, participants, group=group, seed=seed)


@takes_numpy_numbers
def build_report(
    paths: "TableLike | Iterable[TableLike]",
    *,
    columns: Mapping[str, str] | None = None,
    recode: Mapping[str, Mapping[str, str]] | None = None,
    select: Mapping[str, str | Iterable[str]] | None = None,
    items: "TableLike | None" = None,
    factors: str | Iterable[str] = (),
    group_by: str | None = None,
    mixed_model: bool = False,
    rename: Mapping[str, str] | None = None,
    order: str | Iterable[str] = (),
    leave_out: str | Iterable[str] = (),
    min_accuracy: float = Options.min_accuracy,
    min_answered: float = Options.min_answered,
    min_rt: float = Options.min_rt,
    max_rt: float = Options.max_rt,
    keep_unfinished: bool = False,
    keep: str | Iterable[str] = (),
    exclude: str | Iterable[str] = (),
    rt_unit: str = Options.rt_unit,
    margin: float = Options.margin,
    seed: int = Options.seed,
    test: str = Options.test,
    same_people: bool | None = None,
) -> "Report":
    """Analyse people and models, without writing a file.

    Args:
        paths: One or several of: results or their folders, lab folders, response tables as
            DataFrames or files, and folders or zip files of tables.
        columns: Our column names, each with its header in the tables or in the item list.
            ``"@file"`` stands for the name of the file or sheet.
        recode: Columns, each with what its values stand for: ``{"response": {"j": "yes"}}``.
        select: Columns, each with the value or values of the rows to analyse. The rest is counted.
        items: An item list's file or DataFrame, or a built-in one's name. A table then needs only
            enough to find each item, and gets the list's conditions and factors.
        factors: Columns to cross in ANOVAs by participants and by items. Levels are sorted, unless
            they are given in order, as in ``"subject=singular,plural"``.
        group_by: A question of a lab's questionnaire, whose answers split each group of people.
            ``"age=30,60"`` cuts a number into ranges.
        mixed_model: Whether to fit mixed logistic models, which needs R with lme4.
        rename: Groups of people or models' conditions, each with its new name. Here and in the next
            two, a group is given by its name on the page or in the table `agents`.
        order: Groups to show first, in this order. People stay before models, and baselines last.
        leave_out: Groups to keep out of all figures, tables and tests.
        min_accuracy: The share of the controls that a participant must get right.
        min_answered: The share of their trials that a participant must answer within the limits.
        min_rt: Faster trials are dropped, in seconds. 0 sets no limit.
        max_rt: Slower trials are dropped, in seconds.
        keep_unfinished: Whether to analyse sessions that lack some of their trials.
        keep: Other kinds of sessions to analyse, which are otherwise left out and counted:
            `pilots`, `failed-colour-checks` or `second-finishes`.
        exclude: Participants to leave out and count, by their ID or online by their recruitment ID.
        rt_unit: Of the tables' response times, `s` or `ms`.
        margin: Of equivalence, in percentage points.
        seed: Of all permutations and resampling.
        test: Which test decides: `tukey`, `welch` or `permutation`. With `auto` it is
            Tukey's where its assumptions hold, and otherwise the permutation test.
        same_people: Whether an ID that is in two groups is one person, which makes the test paired.
            If it is None, the report names such IDs and asks.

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

    options = Options(
        factors=tuple(as_list(factors)),
        group_by=group_by,
        mixed_model=mixed_model,
        rename=dict(rename or {}),
        order=tuple(as_list(order)),
        leave_out=tuple(as_list(leave_out)),
        min_accuracy=min_accuracy,
        min_answered=min_answered,
        min_rt=min_rt,
        max_rt=max_rt,
        keep_unfinished=keep_unfinished,
        keep=tuple(as_list(keep)),
        exclude=tuple(map(str, as_list(exclude))),
        rt_unit=rt_unit,
        margin=margin,
        seed=seed,
        test=test,
        same_people=same_people,
    )
    listed = None if items is None else as_source(items, ITEMS)
    sections = build_sections(
        _sources(paths), options, columns=columns, recode=recode, select=select, items=listed
    )
    return Report(sections, inputs=[listed] if isinstance(listed, Path) else [])


@shares_parameters(build_report)
def write_report(
    paths: "TableLike | Iterable[TableLike]",
    *,
    out: Path | str,
    columns: Mapping[str, str] | None = None,
    recode: Mapping[str, Mapping[str, str]] | None = None,
    select: Mapping[str, str | Iterable[str]] | None = None,
    items: "TableLike | None" = None,
    factors: str | Iterable[str] = (),
    group_by: str | None = None,
    mixed_model: bool = False,
    rename: Mapping[str, str] | None = None,
    order: str | Iterable[str] = (),
    leave_out: str | Iterable[str] = (),
    min_accuracy: float = Options.min_accuracy,
    min_answered: float = Options.min_answered,
    min_rt: float = Options.min_rt,
    max_rt: float = Options.max_rt,
    keep_unfinished: bool = False,
    keep: str | Iterable[str] = (),
    exclude: str | Iterable[str] = (),
    rt_unit: str = Options.rt_unit,
    margin: float = Options.margin,
    seed: int = Options.seed,
    test: str = Options.test,
    same_people: bool | None = None,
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
    report = build_report(
        paths,
        columns=columns,
        recode=recode,
        select=select,
        items=items,
        factors=factors,
        group_by=group_by,
        mixed_model=mixed_model,
        rename=rename,
        order=order,
        leave_out=leave_out,
        min_accuracy=min_accuracy,
        min_answered=min_answered,
        min_rt=min_rt,
        max_rt=max_rt,
        keep_unfinished=keep_unfinished,
        keep=keep,
        exclude=exclude,
        rt_unit=rt_unit,
        margin=margin,
        seed=seed,
        test=test,
        same_people=same_people,
    )
    return report.save(out)


def export_data(
    paths: PathLike[str] | str | Iterable[PathLike[str] | str],
    *,
    out: Path | str,
    exclude: str | Iterable[str] = (),
) -> Path:
    """Write lab or online sessions as tidy tables, in which people have the report's codes.

    A report on the export gives the same numbers as one on its source.

    Args:
        paths: One or several of: lab folders, JATOS's results archives, and files that online
            participants sent.
        out: The folder for the tables. An earlier export is replaced.
        exclude: Participants to leave out and count, by their ID or online by their recruitment ID.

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
    for note in write_export(places, Path(out), PARADIGMS, map(str, as_list(exclude))):
        print(f"Note: {note}", file=sys.stderr)
    return Path(out)


def _sources(paths: Any) -> list[Path | Frame]:
    """Several DataFrames are numbered by their place among all that was given."""
    given = [paths] if is_data_frame(paths) else as_list(paths)
    if sum(map(is_data_frame, given)) <= 1:
        return [as_source(one, "responses DataFrame") for one in given]
    return [as_source(one, f"responses DataFrame {n}") for n, one in enumerate(given, start=1)]
