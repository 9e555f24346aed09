"""From paths to a report."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.formats import to_csv
from cogmodel.analysis.options import Options
from cogmodel.analysis.people.agents import agents_table
from cogmodel.analysis.people.comparison import Comparison
from cogmodel.analysis.people.comparison_section import comparison_section
from cogmodel.analysis.people.exclusions import People, apply_exclusions
from cogmodel.analysis.people.models import ModelGroup, told_apart
from cogmodel.analysis.people.participants_section import participants_section
from cogmodel.analysis.people.responses import read_responses
from cogmodel.analysis.report.document import Section
from cogmodel.analysis.report.methods_section import methods_section
from cogmodel.analysis.results import Results
from cogmodel.analysis.tasks import PARADIGMS, TASKS, load_results
from cogmodel.runs.folder import MANIFEST
from stimuli.io.errors import InputError, located

MAX_GROUPS_OF_PEOPLE = 12


def build_sections(
    paths: Sequence[Path], columns: Mapping[str, str] | None, options: Options
) -> list[Section]:
    """Read and analyse everything, without writing anything."""
    if not paths:
        raise InputError("there is nothing to report on. Name a folder or a response table.")
    folders = [load_results(path) for path in paths if (path / MANIFEST).exists()]
    others = [path for path in paths if not (path / MANIFEST).exists()]
    ((paradigm, particulars),) = PARADIGMS.items()
    responses = None
    if others:
        responses = read_responses(others, paradigm, columns=columns, rt_unit=options.rt_unit)
    models = _model_groups(folders, options)

    sections, people, comparisons = [], None, []
    if responses is not None:
        people = apply_exclusions(responses.trials, paradigm, options)
        _check_groups(people.trials, responses.files, {model.name for model in models})
        modes = sorted(people.participants["mode"].unique())
        comparisons = [Comparison.of(people, models, mode, options) for mode in modes]
        _check_shared_items(comparisons, people, responses.files)
        sections += [
            comparison_section(c, particulars(c), only_mode=len(modes) == 1) for c in comparisons
        ]
        sections.append(participants_section(responses, people, options))
    paragraphs = [paradigm.description] if others or models else []
    for number, folder in enumerate(folders, start=1):
        task, first = TASKS[folder.task], len(sections)
        sections += task.sections(folder, number, options)
        paragraphs.append(task.methods(folder, number))
        if missing := folder.missing_conditions:
            remark = f"This study is incomplete: it has no runs of {apa.listed(missing)}."
            sections[first].findings.insert(0, remark)
    methods = methods_section(folders, paragraphs, options)
    if others or models:
        methods.files["agents.csv"] = to_csv(agents_table(paradigm, people, models, comparisons))
    return [*sections, methods]


def _model_groups(folders: Sequence[Results], options: Options) -> list[ModelGroup]:
    studies = [list(TASKS[folder.task].groups(folder, options)) for folder in folders]
    answering = [folder for folder, groups in zip(folders, studies, strict=True) if groups]
    for earlier, later in combinations(answering, 2):
        ours, theirs = later.manifest, earlier.manifest
        shared = sorted(ours.conditions.keys() & theirs.conditions.keys())
        if shared and (ours.settings, ours.sources) == (theirs.settings, theirs.sources):
            raise InputError(
                f"{later.path}: the runs of {shared[0]} are also in {earlier.path}. "
                "Give only one of the two folders."
            )
    return told_apart(studies)


def _check_shared_items(
    comparisons: Sequence[Comparison], people: People, files: Sequence[Path]
) -> None:
    left_out = [model for comparison in comparisons for model in comparison.left_out]
    if left_out and not any(comparison.models for comparison in comparisons):
        first = people.trials.loc[people.trials["control"].idxmin()]
        raise InputError(
            f"{files[first['file']]}, row {first['row']}: there are no shared items: the runs in "
            f"{left_out[0].source} answered neither this item nor any other that could be "
            "compared. Run the simulations with --items set to the participants' list."
        )


def _check_groups(trials: pd.DataFrame, files: Sequence[Path], models: set[str]) -> None:
    for number, first in enumerate(trials.drop_duplicates("group").itertuples(), start=1):
        with located(files[first.file], first.row):
            if first.group in models:
                raise InputError(f"a model is also called {first.group!r}. Rename the group.")
            if number > MAX_GROUPS_OF_PEOPLE:
                raise InputError(
                    f"a report compares at most {MAX_GROUPS_OF_PEOPLE} groups of people. "
                    "Check the 'group' column, or make several reports."
                )
