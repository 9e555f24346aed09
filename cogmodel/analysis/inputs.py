"""Reading all that a report is made from: people's answers, and folders of runs."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from cogmodel.analysis.comparison.dataset import Dataset
from cogmodel.analysis.comparison.groups import ModelGroup, told_apart
from cogmodel.analysis.naming import Naming
from cogmodel.analysis.options import Options
from cogmodel.analysis.paradigm import Paradigm
from cogmodel.analysis.responses.groups import ON_REQUEST, arranged, grouped_by
from cogmodel.analysis.responses.left_out import LeftOut
from cogmodel.analysis.responses.pseudonyms import codes_of, under_codes
from cogmodel.analysis.responses.rows.columns import TableReader
from cogmodel.analysis.responses.table import Responses, read_responses
from cogmodel.analysis.responses.training import groups_by_training
from cogmodel.analysis.responses.traits import with_covariate
from cogmodel.analysis.results import Results
from cogmodel.analysis.tasks import PARADIGMS, TASKS, load_results
from cogmodel.runs.folder import MANIFEST
from stimuli.io.errors import InputError
from stimuli.io.frames import Frame


class Inputs(NamedTuple):
    """Everything that was read, with its groups named, ordered and left out as requested."""

    datasets: list[Dataset]
    folders: list[Results]
    codes: dict[str, str]
    """Each participant's code by their ID. Nothing else here knows an ID."""
    left_out: list[str]
    """The groups that were left out on request."""


def read_inputs(paths: Sequence[Path | Frame], reader: TableReader, options: Options) -> Inputs:
    """A path with a manifest is a folder of runs. Any other has people's answers."""
    stored = [path for path in paths if isinstance(path, Path) and (path / MANIFEST).exists()]
    folders = list(map(load_results, stored))
    responses = _read_people([path for path in paths if path not in stored], reader, options)
    codes = codes_of(responses) if responses else {}
    responses = {
        paradigm: _by_training(under_codes(read, codes)) for paradigm, read in responses.items()
    }
    for name in options.covariates:
        responses = with_covariate(responses, name)
    if options.group_by:
        responses = grouped_by(responses, options.group_by)
    naming = Naming(options.rename, options.order, options.leave_out)
    responses = dict(_arranged_people(responses, naming))
    folders = list(_arranged_folders(folders, naming))
    naming.check()
    models = _model_groups(folders, options)
    models.sort(key=lambda model: naming.place([model.name, model.label]))
    models = [m for m in models if m.paradigm.link.same_scale or m.paradigm in responses]
    datasets = [
        Dataset.of(paradigm, responses.get(paradigm), its_models, options)
        for paradigm in PARADIGMS
        if (its_models := [m for m in models if m.paradigm is paradigm]) or paradigm in responses
    ]
    return Inputs(datasets, folders, codes, naming.left_out)


def _read_people(
    paths: Sequence[Path | Frame], reader: TableReader, options: Options
) -> dict[Paradigm, Responses]:
    left_out = LeftOut(options.exclude, options.keep, same_people=bool(options.same_people))
    if not paths:
        left_out.check()
        return {}
    responses = read_responses(
        paths,
        reader,
        rt_unit=options.rt_unit,
        critical=options.critical,
        ids_may_recur=options.same_people is not None,
        left_out=left_out,
    )
    notes = [note for read in responses.values() for note in read.account.for_terminal]
    for note in [*notes, *left_out.notes()]:
        print(f"Note: {note}", file=sys.stderr)
    if (listed := reader.listed.paradigms) and responses.keys().isdisjoint(listed):
        tasks = " or ".join(paradigm.name for paradigm in listed)
        raise InputError(
            f"--items is a list for the {tasks} task, which none of the participants did. "
            "Give their own list, or leave out --items."
        )
    return responses


def _by_training(responses: Responses) -> Responses:
    groups = groups_by_training(responses.trials, responses.training)
    return responses._replace(trials=responses.trials.assign(group=groups))


def _arranged_people(
    responses: Mapping[Paradigm, Responses], naming: Naming
) -> Iterator[tuple[Paradigm, Responses]]:
    """The paradigms that still have people once groups are left out."""
    for paradigm, read in responses.items():
        answers = arranged(read, naming)
        if (answers.trials["set_aside"] != ON_REQUEST).any():
            yield paradigm, answers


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
