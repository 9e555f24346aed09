"""From paths to a report."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.formats import to_csv
from cogmodel.analysis.loading import load_results
from cogmodel.analysis.options import Options
from cogmodel.analysis.people.comparison import Comparison
from cogmodel.analysis.people.exclusions import People, apply_exclusions
from cogmodel.analysis.people.models import model_groups
from cogmodel.analysis.people.responses import read_responses
from cogmodel.analysis.phrase.results import PhraseResults
from cogmodel.analysis.pretrained.results import PretrainedResults
from cogmodel.analysis.report.comparison_section import comparison_section
from cogmodel.analysis.report.document import Section
from cogmodel.analysis.report.methods_section import PHRASE_TASK, methods_section
from cogmodel.analysis.report.participants_section import agents_table, participants_section
from cogmodel.analysis.report.phrase_sections import phrase_methods, phrase_sections
from cogmodel.analysis.report.pretrained_sections import pretrained_methods, pretrained_sections
from cogmodel.analysis.report.seq2seq_methods import seq2seq_methods
from cogmodel.analysis.report.seq2seq_sections import seq2seq_sections
from cogmodel.runs.folder import MANIFEST
from stimuli.io.errors import InputError, located
from stimuli.phrase.scoring import separates

MAX_GROUPS_OF_PEOPLE = 12


def build_sections(
    paths: Sequence[Path], columns: Mapping[str, str] | None, options: Options
) -> list[Section]:
    """Read and analyse everything, without writing anything."""
    if not paths:
        raise InputError("there is nothing to report on. Name a folder or a response table.")
    folders = [load_results(path) for path in paths if (path / MANIFEST).exists()]
    others = [path for path in paths if not (path / MANIFEST).exists()]
    responses = read_responses(others, columns=columns, rt_unit=options.rt_unit) if others else None
    models = model_groups(folders, options.min_accuracy)

    sections, people, comparisons = [], None, []
    if responses is not None:
        people = apply_exclusions(responses.trials, options)
        _check_groups(people.trials, responses.files, {model.name for model in models})
        modes = sorted(people.participants["mode"].unique())
        comparisons = [Comparison.of(people, models, mode, options) for mode in modes]
        _check_shared_items(comparisons, people, responses.files)
        sections += [comparison_section(c, only_mode=len(modes) == 1) for c in comparisons]
        sections.append(participants_section(responses, people, options))
    paragraphs = [PHRASE_TASK] if others or models else []
    for number, folder in enumerate(folders, start=1):
        first = len(sections)
        if isinstance(folder, PhraseResults):
            sections += phrase_sections(folder, number, options)
            paragraphs.append(phrase_methods(folder, number))
        elif isinstance(folder, PretrainedResults):
            sections += pretrained_sections(folder, number, options)
            paragraphs.append(pretrained_methods(folder, number))
        else:
            sections += seq2seq_sections(folder, number, options)
            paragraphs.append(seq2seq_methods(folder, number))
        started = set(folder.summary["condition"])
        if missing := [name for name in folder.conditions if name not in started]:
            remark = f"This study is incomplete: it has no runs of {apa.listed(missing)}."
            sections[first].findings.insert(0, remark)
    methods = methods_section(folders, paragraphs, options)
    if others or models:
        methods.files["agents.csv"] = to_csv(agents_table(people, models, comparisons))
    return [*sections, methods]


def _check_shared_items(
    comparisons: Sequence[Comparison], people: People, files: Sequence[Path]
) -> None:
    left_out = [model for comparison in comparisons for model in comparison.left_out]
    if left_out and not any(comparison.models for comparison in comparisons):
        first = people.trials.loc[separates(people.trials["kind"]).idxmax()]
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
