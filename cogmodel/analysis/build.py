"""From paths to a report."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.dataset import Dataset
from cogmodel.analysis.comparison.groups import ModelGroup, told_apart
from cogmodel.analysis.naming import Naming
from cogmodel.analysis.options import Options, readings_of
from cogmodel.analysis.paradigm import Paradigm
from cogmodel.analysis.report.document import Headline, Rank, Section
from cogmodel.analysis.responses.exclusions import set_aside_reasons
from cogmodel.analysis.responses.groups import ON_REQUEST, arranged, grouped_by
from cogmodel.analysis.responses.left_out import LeftOut
from cogmodel.analysis.responses.pseudonyms import codes_of, under_codes, with_key
from cogmodel.analysis.responses.rows.columns import TableReader
from cogmodel.analysis.responses.rows.recoding import Recoding
from cogmodel.analysis.responses.rows.selection import Selection
from cogmodel.analysis.responses.table import Responses, read_responses
from cogmodel.analysis.results import Results
from cogmodel.analysis.sections.methods import participants_methods, procedure_methods
from cogmodel.analysis.sections.methods_section import methods_section
from cogmodel.analysis.sections.mixed_model import find_rscript
from cogmodel.analysis.sections.outline import comparison_sections
from cogmodel.analysis.sections.participants_section import participants_section, removals
from cogmodel.analysis.tasks import PARADIGMS, TASKS, load_results
from cogmodel.runs.folder import MANIFEST
from stimuli.io.errors import InputError
from stimuli.io.frames import Frame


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
    stored = [path for path in paths if isinstance(path, Path) and (path / MANIFEST).exists()]
    folders, others = list(map(load_results, stored)), [p for p in paths if p not in stored]
    reader = TableReader(
        PARADIGMS,
        columns=columns,
        items=items,
        factors=options.factor_columns,
        recode=recode,
        select=select,
    )
    responses, codes = _under_codes(others, reader, options)
    if responses and reader.listed and reader.listed not in responses:
        raise InputError(
            f"{items} is a list for the {reader.listed.name} task, which none of the participants "
            "did. Give their own list, or leave out --items."
        )
    if options.group_by:
        responses = grouped_by(responses, options.group_by)
    naming = Naming(options.rename, options.order, options.leave_out)
    responses = {paradigm: arranged(answers, naming) for paradigm, answers in responses.items()}
    responses = {
        paradigm: answers
        for paradigm, answers in responses.items()
        if (set_aside_reasons(answers.trials) != ON_REQUEST).any()
    }
    folders = list(_arranged_folders(folders, naming))
    naming.check()
    models = _model_groups(folders, options)
    models.sort(key=lambda model: naming.place([model.name, model.label]))
    studies = [
        Dataset.of(paradigm, responses.get(paradigm), of_paradigm, options)
        for paradigm in PARADIGMS
        if (of_paradigm := [m for m in models if m.paradigm is paradigm]) or paradigm in responses
    ]

    sections = list(_people_and_models(studies, options, list(reader.selector.in_words())))
    paragraphs = []
    for number, folder in enumerate(folders, start=1):
        task = TASKS[folder.task]
        own_sections = list(task.sections(folder, number, options))
        sections += own_sections
        paragraphs.append(task.methods(folder, number))
        for warning in folder.warnings:
            sections[0].findings.insert(0, Headline(Rank.WARNING, warning))
        if missing := folder.missing_conditions:
            remark = f"Study {number} is incomplete: it has no runs of {apa.listed(missing)}."
            (own_sections or sections)[0].findings.insert(0, Headline(Rank.WARNING, remark))
    if naming.left_out:
        remark = f"Left out of this report on request: {apa.listed(naming.left_out)}."
        sections[0].findings.append(remark)
    parts = _on_people(studies, options) | {"Models": paragraphs}
    methods = methods_section(sections, folders, parts, options)
    if studies:
        agents = (with_key(study.agents(), codes) for study in studies)
        methods.data["agents"] = pd.concat(agents, ignore_index=True)
    return [*sections, methods]


def _under_codes(
    paths: Sequence[Path | Frame], reader: TableReader, options: Options
) -> tuple[dict[Paradigm, Responses], dict[str, str]]:
    """People's answers, and each ID's code. From here on, nothing knows an ID but that key."""
    left_out = LeftOut(options.exclude, options.keep, same_people=bool(options.same_people))
    if not paths:
        left_out.check()
        return {}, {}
    responses = read_responses(
        paths,
        reader,
        rt_unit=options.rt_unit,
        ids_may_recur=options.same_people is not None,
        left_out=left_out,
    )
    notes = [note for read in responses.values() for note in read.account.for_terminal]
    for note in [*notes, *left_out.notes()]:
        print(f"Note: {note}", file=sys.stderr)
    codes = codes_of(responses)
    return {paradigm: under_codes(read, codes) for paradigm, read in responses.items()}, codes


def _people_and_models(
    studies: Sequence[Dataset], options: Options, selection: Sequence[str]
) -> Iterator[Section]:
    """Where there are several comparisons, each one's names end in its mode."""
    comparisons = [
        replace(
            comparison, remarks=[*selection, *removals(study.responses)] if study.responses else []
        )
        for study in studies
        for comparison in study.comparisons
    ]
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
    modes = [comparison.mode for comparison in comparisons]
    for place, comparison in enumerate(comparisons):
        if len(modes) > 1:
            number = f"-{place + 1}" if modes.count(comparison.mode) > 1 else ""
            comparison = replace(comparison, suffix=f"-{comparison.mode}{number}")
        yield from comparison_sections(comparison, PARADIGMS[comparison.paradigm](comparison))
    several = sum(study.people is not None for study in studies) > 1
    for study in studies:
        if study.responses and study.people:
            suffix = f"-{study.paradigm.name}" if several else ""
            yield participants_section(study.responses, study.people, options, suffix)


def _on_people(studies: Sequence[Dataset], options: Options) -> dict[str, list[str]]:
    """The first parts of the Methods, by their headings."""
    parts: dict[str, list[str]] = {"Participants": [], "Procedure": []}
    for study in studies:
        if study.responses and study.people:
            parts["Participants"].append(
                participants_methods(study.responses, study.people, options)
            )
            parts["Procedure"] += procedure_methods(study.responses, study.people)
        else:
            parts["Procedure"].append(study.paradigm.description)
    return parts


def _arranged_folders(folders: Sequence[Results], naming: Naming) -> Iterator[Results]:
    """The folders that still have runs once conditions are left out."""
    for number, folder in enumerate(folders, start=1):
        names = {}
        for name, condition in folder.conditions.items():
            label = TASKS[folder.task].label(condition)
            names[name] = [label, f"{name} in study {number}", f"{label} in study {number}"]
        folder.arrange(naming.arrange(names))
        if len(folder.missing_conditions) < len(folder.conditions):
            yield folder


def _model_groups(folders: Sequence[Results], options: Options) -> list[ModelGroup]:
    studies = [list(TASKS[folder.task].groups(folder, options)) for folder in folders]
    answering = [folder for folder, groups in zip(folders, studies, strict=True) if groups]
    for earlier, later in combinations(answering, 2):
        ours, theirs = later.manifest, earlier.manifest
        shared = sorted(ours.conditions.keys() & theirs.conditions.keys())
        alike = all(
            vars(ours)[part] == vars(theirs)[part] for part in ("settings", "sources", "hashes")
        )
        if shared and alike:
            raise InputError(
                f"{later.path}: the runs of {shared[0]} are also in {earlier.path}. "
                "Give only one of the two folders."
            )
    return told_apart(studies)
