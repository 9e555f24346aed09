"""Every stored run of some checkpoints answers a list of choices or of sentences."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cogmodel.analysis.seq2seq.text import model_name
from cogmodel.runs import choices, surprisals
from cogmodel.runs.folder import MANIFEST, ResultsFolder, RunRecord
from cogmodel.runs.progress import Progress
from cogmodel.runs.run_files import read_weights
from cogmodel.runs.seeds import fingerprint
from cogmodel.seq2seq import authors
from cogmodel.seq2seq.config import Condition
from cogmodel.seq2seq.forced_choice import ChoiceScoring
from cogmodel.seq2seq.loading import load_model
from cogmodel.seq2seq.reading import SentenceScoring
from cogmodel.seq2seq.trained import TrainedModel
from cogmodel.seq2seq.training_methods import training_in_words
from cogmodel.seq2seq.training_set import TrainingSet, begin_a_text
from cogmodel.training.own_model import OwnModel
from stimuli.choice import Item, ItemList
from stimuli.io.errors import InputError
from stimuli.reading import SentenceList
from stimuli.syntax.phenomena import PHENOMENA
from stimuli.syntax.trees import Tokens

_AUTHORS_RATE = re.compile(r"_(0\.\d+)_\d+(?:_\d+)?$")


class StoredRun(NamedTuple):
    """A run's weights on disk. `settings` are those of our training, and None for the authors'.

    `training` is None where the sentences of its training are not known.
    """

    path: Path
    condition: str
    number: int
    hash: str
    settings: dict[str, Any] | None = None
    failed: bool = False
    training: TrainingSet | None = None


def answer_list(
    checkpoints: Sequence[Path],
    items: ItemList | SentenceList,
    out: Path,
    *,
    models: Sequence[str | type],
    index: Path | str | None,
    parse_strategy: str | None,
    device: str,
    quiet: bool,
) -> ResultsFolder:
    """Store the answers that `out` lacks. Each condition is checked before anything is written."""
    own_models = {OwnModel.find(model).name: model for model in models}

    def load(run: StoredRun) -> TrainedModel:
        own = own_models.get(run.settings["decoder"]) if run.settings else None
        return load_model(
            run.path,
            model=own,
            index=index,
            parse_strategy=parse_strategy,
            device=device,
            engine="torch",
        )

    is_choice = isinstance(items, ItemList)
    runs = find_runs(checkpoints)
    if parse_strategy:  # Other trees make another model.
        runs = [run._replace(condition=f"{run.condition}_given_{parse_strategy}") for run in runs]
    versions = {run.condition: version for run in runs if (version := _data_version(run))}
    _check_one_kind_of_data(runs, out)
    unchecked = {run.condition for run in runs if run.training is None}
    conditions: dict[str, dict[str, Any]] = {}
    for run in runs:
        if run.condition not in conditions and not run.failed:
            model = load(run)
            conditions[run.condition] = {
                "model": _name(run, model),
                "scoring": (ChoiceScoring if is_choice else SentenceScoring).method(model),
                "data_version": versions.get(run.condition),
                choices.TRAINING_CHECKED: run.condition not in unchecked,
            }
            if is_choice:
                conditions[run.condition]["why_missing"] = "they were in its training set"
    trained_on = _trained_on(runs, items, load)
    if failed := next((run for run in runs if run.condition not in conditions), None):
        raise InputError(f"{failed.path.parent}: every run failed in training. Leave it out.")
    folder = choices.prepare_folder(
        out,
        items,
        task=choices.TASK if is_choice else surprisals.TASK,
        kind=choices.TRAINED,
        conditions=conditions,
        sources={
            f"training of {name}": training_in_words(run.training, Condition(**run.settings).name)
            for name, run in {run.condition: run for run in runs}.items()
            if run.training and run.settings
        },
        hashes={f"weights of {run.condition}, run {run.number}": run.hash for run in runs},
    )

    finished = {name: set(folder.finished(name)) for name in conditions}
    missing = [run for run in runs if run.number not in finished[run.condition]]
    prepared: dict[tuple[str, Tokens], ChoiceScoring | SentenceScoring] = {}
    progress = Progress(len(missing), len(missing), quiet=quiet)
    with progress:
        for run in missing:
            record = _without_answers(items)
            if not run.failed:
                model = load(run)
                if (key := (run.condition, model.vocabulary.words)) not in prepared:
                    prepared = {key: _prepared(model, items, run.condition)}
                left_out = trained_on[run.condition, run.training]
                record = prepared[key].record(model, left_out, run.path)
                folder.note_engine(run.condition, f"torch on {model.engine.device}")
            folder.store(run.condition, run.number, record)
            progress.advance(cost=1, runs=1)
    return folder


def _without_answers(items: ItemList | SentenceList) -> RunRecord:
    if isinstance(items, ItemList):
        return choices.record(choices.by_option(0, items.items)[:0])
    return surprisals.record([])


def _prepared(
    model: TrainedModel, items: ItemList | SentenceList, name: str
) -> ChoiceScoring | SentenceScoring:
    if isinstance(items, ItemList):
        return ChoiceScoring(model, items, name)
    return SentenceScoring(model, items, name)


def _trained_on(
    runs: Sequence[StoredRun],
    items: ItemList | SentenceList,
    load: Callable[[StoredRun], TrainedModel],
) -> dict[tuple[str, TrainingSet | None], np.ndarray]:
    """By condition and training set, whether that has each item, with any of its choices."""
    texts = lru_cache(maxsize=1)(TrainingSet.texts)
    critical = np.array([not item.is_control for item in items])
    counts = [len(item.options) if isinstance(item, Item) else 1 for item in items]
    firsts = np.cumsum(counts) - counts
    found: dict[tuple[str, TrainingSet | None], np.ndarray] = {}
    for run in runs:
        if run.failed or (key := (run.condition, run.training)) in found:
            continue
        examples = _prepared(load(run), items, run.condition).examples
        seen = np.array(begin_a_text(examples, texts(run.training) if run.training else []))
        found[key] = np.add.reduceat(seen, firsts) > 0
        if critical.any() and found[key][critical].all():
            raise InputError(
                f"{run.path.parent} was trained on every critical item of {items.name}, so none "
                "is left to test it on. Use sentences from outside its training set."
            )
    return found


def _data_version(run: StoredRun) -> int | None:
    return run.training.data_version if run.training else None


def _check_one_kind_of_data(runs: Sequence[StoredRun], out: Path) -> None:
    """Refuse answers that would not belong with each other, or with those that `out` has."""
    where = {_data_version(run): run.path.parent for run in runs}
    stored = ResultsFolder(out).manifest if (out / MANIFEST).is_file() else None
    if stored and stored.settings.get("kind_of_model") == choices.TRAINED:
        if any(choices.TRAINING_CHECKED not in c for c in stored.conditions.values()):
            raise InputError(
                f"{out} has answers that were not checked against the runs' training sets, so "
                "none can be added. Use another folder (--out)."
            )
        where |= {condition["data_version"]: out for condition in stored.conditions.values()}
    places = [f"{path} has version {version}" for version, path in where.items() if version]
    if len(places) > 1:
        raise InputError(
            f"runs on different data versions cannot share a folder: {' and '.join(places)}. "
            "Give each its own --out. A report can take both."
        )


def find_runs(checkpoints: Sequence[Path]) -> list[StoredRun]:
    """The runs in results folders, conditions' folders, the authors' folders or their parent."""
    found: dict[tuple[str, int], StoredRun] = {}
    for path in checkpoints:
        if not path.exists():
            raise InputError(f"{path}: there is no such folder. Check the path.")
        runs = [*_our_runs(path), *_authors_runs(path)]
        if not runs:
            raise InputError(f"{path} does not hold the weights of a finished run. Check the path.")
        for run in runs:
            first = found.setdefault((run.condition, run.number), run)
            if first.hash != run.hash:
                raise InputError(
                    f"{first.path} and {run.path} are both run {run.number} of {run.condition}. "
                    "Give each its own --out."
                )
    return list(found.values())


def _our_runs(path: Path) -> Iterator[StoredRun]:
    patterns = ("*.safetensors", "runs/*/*.safetensors")
    for file in [path] if path.is_file() else sorted(f for p in patterns for f in path.glob(p)):
        weights, info = read_weights(file)
        if "architecture" not in info:
            raise InputError(f"{file} is not a finished seq2seq run. Name a folder of those.")
        condition = Condition(**info["condition"])
        yield StoredRun(
            file,
            condition.name,
            int(file.stem) if file.stem.isdecimal() else 1,
            fingerprint(b"".join(weights[name].tobytes() for name in sorted(weights))),
            asdict(condition),
            info["outcome"] == "failed",
            TrainingSet.of_run(file, condition),
        )


def _authors_runs(path: Path) -> Iterator[StoredRun]:
    """Their folders' names end in the hidden size and the run's number, which starts at 0."""
    for folder in [path, *sorted(path.glob("*/"))] if path.is_dir() else []:
        if files := authors.checkpoint_files(folder):
            name = re.sub(r"[^\w.-]+", "_", folder.resolve().name)
            numbered = re.fullmatch(r"(.+_\d+)_(\d{1,4})", name)
            condition, number = (numbered[1], int(numbered[2])) if numbered else (name, 0)
            content = b"".join(file.read_bytes() for file in files)
            yield StoredRun(folder, f"authors_{condition}", number, fingerprint(content))


def _name(run: StoredRun, model: TrainedModel) -> str:
    """``GRU with location attention, trained on question_main``"""
    if run.settings:
        condition = Condition(**run.settings)
    else:
        rate, architecture = _AUTHORS_RATE.search(run.condition), model.architecture
        condition = Condition(
            task=model.task or "question",
            encoder=architecture.encoder,
            decoder=architecture.decoder,
            attention=architecture.attention,
            hidden_size=architecture.hidden_size,
            lr=float(rate[1]) if rate else Condition.lr,
        )
    strategy = model.parse_strategy if any(model.trees) else Condition.parse_strategy
    name = model_name(asdict(replace(condition, parse_strategy=strategy))).replace("*", "")
    if condition.task not in PHENOMENA:
        name += f", trained on {condition.task}"
    return name if run.settings else f"{name} (McCoy et al.)"
