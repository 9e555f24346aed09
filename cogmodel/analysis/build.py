"""From paths to a report's sections."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.dataset import Dataset
from cogmodel.analysis.inputs import read_inputs
from cogmodel.analysis.learning.sections import learning_studies
from cogmodel.analysis.options import Options, readings_of
from cogmodel.analysis.report.document import Headline, Rank, Section, Subject
from cogmodel.analysis.responses.exclusions import People
from cogmodel.analysis.responses.participation import count_participation
from cogmodel.analysis.responses.pseudonyms import with_key
from cogmodel.analysis.responses.rows.columns import TableReader
from cogmodel.analysis.responses.rows.recoding import Recoding
from cogmodel.analysis.responses.rows.selection import Selection
from cogmodel.analysis.responses.table import Responses
from cogmodel.analysis.results import Results
from cogmodel.analysis.sections.materials import (
    Materials,
    materials_methods,
    materials_of,
    subject_of,
)
from cogmodel.analysis.sections.means import times_by_kind, times_by_kind_part
from cogmodel.analysis.sections.methods import methods_section
from cogmodel.analysis.sections.mixed_model import find_rscript
from cogmodel.analysis.sections.outline import comparison_sections
from cogmodel.analysis.sections.participants import (
    exclusion_rules,
    participants_methods,
    participants_section,
    removals,
)
from cogmodel.analysis.sections.procedure import (
    find_sessions,
    procedure_methods,
    sessions_methods,
    setting_of,
)
from cogmodel.analysis.sections.questionnaire import questionnaire_part, summarise_questionnaire
from cogmodel.analysis.tasks import PARADIGMS, TASKS
from stimuli.io.errors import InputError
from stimuli.io.frames import Frame

_HEADINGS = ("Participants", "Materials", "Procedure", "Models")


def build_sections(
    paths: Sequence[Path | Frame],
    options: Options,
    *,
    columns: Mapping[str, str] | None = None,
    recode: Recoding | None = None,
    select: Selection | None = None,
    items: Path | Frame | None = None,
) -> list[Section]:
    """Read and analyse everything, without writing anything."""
    if not paths:
        raise InputError("there is nothing to report on. Name a folder or a response table.")
    if options.mixed_model:
        find_rscript()
    reader = TableReader(
        PARADIGMS,
        columns=columns,
        items=items,
        factors=options.factor_columns,
        traits=options.trait_columns,
        recode=recode,
        select=select,
    )
    datasets, folders, codes, left_out = read_inputs(paths, reader, options)
    learning = learning_studies(datasets, folders)
    with_own_models = {paradigm for paradigm, study in learning.items() if study.models}

    sections: list[Section] = []
    paragraphs: dict[str, list[str]] = {heading: [] for heading in _HEADINGS}
    comparisons = list(_comparisons(datasets, list(reader.selector.in_words()), options))
    materials = [
        one._replace(has_models=True) if one.paradigm in with_own_models else one
        for one in map(materials_of, comparisons)
    ]
    paragraphs["Materials"] += map(materials_methods, materials)
    for comparison in comparisons:
        comparison = replace(comparison, item_list=items if isinstance(items, Path) else None)
        own = list(PARADIGMS[comparison.paradigm](comparison))
        if comparison.paradigm in learning:
            own += learning[comparison.paradigm].sections(comparison)
        sections += comparison_sections(comparison, own)
    several = sum(dataset.people is not None for dataset in datasets) > 1
    for dataset in datasets:
        example = [one.example for one in materials if one.paradigm is dataset.paradigm][:1]
        paragraphs["Procedure"].append(" ".join([dataset.paradigm.description, *example]).strip())
        if dataset.paradigm in learning:
            paragraphs["Procedure"] += learning[dataset.paradigm].procedure()
        if dataset.responses and dataset.people:
            suffix = f"-{dataset.paradigm.name}" if several else ""
            sections.append(_people(dataset.responses, dataset.people, options, suffix, paragraphs))
    for number, folder in enumerate(folders, start=1):
        _add_folder(sections, folder, number, options)
        paragraphs["Models"].append(TASKS[folder.task].methods(folder, number))
    if left_out:
        sections[0].findings.append(f"Left out of this report on request: {apa.listed(left_out)}.")

    methods = methods_section(sections, folders, paragraphs, options)
    methods.subject = _subject(datasets, folders, materials, sections, options)
    if datasets:
        agents = {dataset.paradigm: dataset.agents() for dataset in datasets}
        agents |= {paradigm: one.with_runs(agents[paradigm]) for paradigm, one in learning.items()}
        keyed = (with_key(table, codes) for table in agents.values())
        methods.data["agents"] = pd.concat(keyed, ignore_index=True)
    return [*sections, methods]


def _subject(
    datasets: Sequence[Dataset],
    folders: Sequence[Results],
    materials: Sequence[Materials],
    sections: Sequence[Section],
    options: Options,
) -> Subject:
    """As the researcher words it, here or in the study's settings. Failing that, in our words."""
    sessions = [find_sessions(d.responses, d.people) for d in datasets if d.responses and d.people]
    title = " ".join((options.title or setting_of(sessions, "title")).split())
    description = " ".join((options.description or setting_of(sessions, "description")).split())
    if materials:
        return subject_of(materials, title, description)
    studies = "; ".join(dict.fromkeys(s.title.partition(": ")[2] for s in sections if not s.minor))
    tasks = " ".join(dict.fromkeys(folder.description for folder in folders))
    return Subject(title or studies[:1].upper() + studies[1:], description or tasks)


def _comparisons(
    datasets: Sequence[Dataset], selection: Sequence[str], options: Options
) -> Iterator[Comparison]:
    """Where there are several, each one's names end in its mode."""
    found = [(dataset, comparison) for dataset in datasets for comparison in dataset.comparisons]
    _check_requests([comparison for _, comparison in found], options)
    modes = [comparison.mode for _, comparison in found]
    for place, (dataset, comparison) in enumerate(found, start=1):
        number = f"-{place}" if modes.count(comparison.mode) > 1 else ""
        yield replace(
            comparison,
            suffix=f"-{comparison.mode}{number}" if len(modes) > 1 else "",
            remarks=[*selection, *removals(dataset.responses.account)] if dataset.responses else [],
            sources=dataset.responses.sources if dataset.responses else (),
        )


def _check_requests(comparisons: Sequence[Comparison], options: Options) -> None:
    if options.mixed_model and not any(comparison.people for comparison in comparisons):
        raise InputError("--mixed-model needs participants. Add a response table or a lab folder.")
    found = {name for comparison in comparisons for name in comparison.design.factors}
    for factor in options.factors:
        if found.isdisjoint(readings_of(factor)):
            name = list(readings_of(factor))[-1]
            raise InputError(
                f"no response table or item list has a column called {name!r}. "
                "Correct the factor's name, or give the list that has it as the items (--items)."
            )


def _people(
    responses: Responses,
    people: People,
    options: Options,
    suffix: str,
    paragraphs: Mapping[str, list[str]],
) -> Section:
    """The section on participants. Their part of the Methods is added to `paragraphs`."""
    counts = count_participation(people, responses.account, options)
    sessions = find_sessions(responses, people)
    who = [*participants_methods(counts, options), *sessions_methods(sessions)]
    paragraphs["Participants"].append(" ".join(who))
    paragraphs["Participants"].append(" ".join(exclusion_rules(counts, options)))
    paragraphs["Materials"].extend(people.paradigm.materials(people.trials))
    paragraphs["Procedure"].extend(procedure_methods(sessions))
    section = participants_section(counts, options, suffix)
    section.inputs, section.results["files"] = responses.files, len(responses.files)
    questionnaire = questionnaire_part(summarise_questionnaire(responses, people))
    times = times_by_kind_part(times_by_kind(people.kept, people.paradigm))
    return section.add(questionnaire, times)


def _add_folder(sections: list[Section], folder: Results, number: int, options: Options) -> None:
    """A folder's own sections, and its warnings at the top."""
    own = list(TASKS[folder.task].sections(folder, number, options))
    sections += own
    for warning in folder.warnings:
        sections[0].findings.insert(0, Headline(Rank.WARNING, warning))
    if missing := folder.missing_conditions:
        remark = f"Study {number} is incomplete: it has no runs of {apa.listed(missing)}."
        (own or sections)[0].findings.insert(0, Headline(Rank.WARNING, remark))
