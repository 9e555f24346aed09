"""Does a neural network read language hierarchically, as people do?"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from cogmodel.analysis.options import Options
from stimuli.io.errors import InputError

__all__ = ["InputError", "load_results", "write_report"]


def load_results(path: Path | str) -> Any:
    """Open a results folder, without training anything. Its tables depend on its task."""
    from cogmodel.analysis import tasks

    return tasks.load_results(path)


def write_report(
    paths: Path | str | Iterable[Path | str],
    *,
    out: Path | str,
    columns: Mapping[str, str] | None = None,
    recode: Mapping[str, Mapping[str, str]] | None = None,
    select: Mapping[str, str | Iterable[str]] | None = None,
    items: Path | str | None = None,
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
    rt_unit: str = Options.rt_unit,
    margin: float = Options.margin,
    seed: int = Options.seed,
    test: str = Options.test,
    same_people: bool | None = None,
) -> Path:
    """Analyse people and models, as ``cogmodel report`` does.

    Args:
        paths: Results folders, lab folders, response tables, and folders or zip files of tables.
        out: The folder for the report's files.
        columns: Our column names, each with its header in the tables or in the item list.
            ``"@file"`` stands for the name of the file or sheet.
        recode: Columns, each with what its values stand for: ``{"response": {"j": "yes"}}``.
        select: Columns, each with the value or values of the rows to analyse. The rest is counted.
        items: An item list, or `question` or `tense`. A table then needs only enough to find each
            item, and gets the list's conditions and factors.
        factors: Columns to cross in ANOVAs by participants and by items. Levels are sorted, unless
            they are given in order, as in ``"subject=singular,plural"``.
        group_by: A question of a lab's questionnaire, whose answers split each group of people.
            ``"age=30,60"`` cuts a number into ranges.
        mixed_model: Whether to fit mixed logistic models, which needs R with lme4.
        rename: Groups of people or models' conditions, each with its new name. Here and in the next
            two, a group is given by its name on the page or in `agents.csv`.
        order: Groups to show first, in this order. People stay before models, and baselines last.
        leave_out: Groups to keep out of all figures, tables and tests.
        min_accuracy: The share of the controls that a participant must get right.
        min_answered: The share of their trials that a participant must answer within the limits.
        min_rt: Faster trials are dropped, in seconds. 0 sets no limit.
        max_rt: Slower trials are dropped, in seconds.
        keep_unfinished: Whether to analyse unfinished lab sessions.
        rt_unit: Of the tables' response times, `s` or `ms`.
        margin: Of equivalence, in percentage points.
        seed: Of all permutations and resampling.
        test: Which test decides: `tukey`, `welch`, `permutation` or `guarded`. With `auto` it is
            Tukey's where its assumptions hold, and otherwise the permutation test.
        same_people: Whether an ID that is in two groups is one person, which makes the test paired.
            If it is None, the report names such IDs and asks.

    Returns:
        The path of the report's page.

    Example:
        >>> write_report(["people.csv", "results/gpt2"], out="report", factors=["subject"])
    """
    from cogmodel.analysis.build import build_sections
    from cogmodel.analysis.report.writer import write

    options = Options(
        factors=_several(factors),
        group_by=group_by,
        mixed_model=mixed_model,
        rename=dict(rename or {}),
        order=_several(order),
        leave_out=_several(leave_out),
        min_accuracy=min_accuracy,
        min_answered=min_answered,
        min_rt=min_rt,
        max_rt=max_rt,
        keep_unfinished=keep_unfinished,
        rt_unit=rt_unit,
        margin=margin,
        seed=seed,
        test=test,
        same_people=same_people,
    )
    sources = [Path(paths)] if isinstance(paths, Path | str) else list(map(Path, paths))
    sections = build_sections(
        sources, options, columns=columns, recode=recode, select=select, items=items
    )
    return write(sections, Path(out), inputs=[Path(items)] if items else [])


def _several(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
