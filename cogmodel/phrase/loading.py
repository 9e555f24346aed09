"""Finding a phrase run on disk, and making it a model again."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from threadpoolctl import threadpool_limits

from cogmodel.inputs.word_vectors import BUILT_IN_SOURCE
from cogmodel.models.architecture import OWN
from cogmodel.models.initial_weights import Weights
from cogmodel.phrase.config import Condition, Settings
from cogmodel.phrase.materials import vectors_by_input
from cogmodel.phrase.run import Simulation
from cogmodel.phrase.trained import TrainedModel
from cogmodel.runs.folder import MANIFEST, ResultsFolder, run_file
from cogmodel.runs.run_files import read_weights
from cogmodel.training.engines import Engine, has_gpu
from cogmodel.training.own_model import OwnModel
from stimuli.io.errors import InputError, check_whole_number
from stimuli.phrase.items import LAB_TEST
from stimuli.phrase.table import trials_in

_ROUNDING = 1e-3
"""How far a probability may lie from the stored one, which another engine may have computed."""


@torch.enable_grad()  # A probe may have turned gradients off, and dry runs and training need them.
def load_model(
    path: Path,
    *,
    condition: str | None,
    run: int | None,
    model: str | type | None,
    vectors: Path | str | None,
    trust_vectors: bool,
) -> TrainedModel:
    """A stored run, which is trained again if its weights were not kept. It must answer as then."""
    folder, name, run = _find_run(path, condition, run)
    stored, info = folder.read_run(name, run)
    simulation = _simulation(folder, name, stored, model, vectors, trust_vectors)
    file = run_file(folder.path, name, run, ".safetensors")
    if file.exists():
        weights, remedy = read_weights(file)[0], ""
    else:
        print(
            f"Run {run} was stored without its weights, so it is trained again. To keep them, "
            "repeat the study with --save-weights (save_weights=True).",
            file=sys.stderr,
        )
        weights = _train_again(simulation, run, info)
        remedy = (
            f" It was trained with {info['engine']} on {info['device']}, which may have rounded "
            "otherwise. Repeat the study with --save-weights, there or in a new folder."
        )
    trained = TrainedModel(simulation, run, weights)
    answers = trained.evaluate(stored).filter(regex="^p_")
    if not np.allclose(answers, stored[answers.columns], atol=_ROUNDING, equal_nan=True):
        if model is not None or vectors is not None:
            remedy = f" Give the model and vectors that it was trained with.{remedy}"
        raise InputError(
            f"{folder.path}: run {run} of {name} does not give its stored answers."
            f"{remedy or f' Delete {file.name}, and load it again.'}"
        )
    return trained


def _find_run(path: Path, condition: str | None, run: int | None) -> tuple[ResultsFolder, str, int]:
    """From a results folder, a condition's folder in it, or one of a run's files."""
    if not path.exists():
        raise InputError(f"{path}: there is no such folder. Check the path.")
    if path.is_file() and path.stem.isdecimal():
        path, run = path.absolute().parent, int(path.stem) if run is None else run
    if (path.absolute().parent.parent / MANIFEST).is_file() and not (path / MANIFEST).is_file():
        path, condition = path.absolute().parent.parent, condition or path.absolute().name
    folder = ResultsFolder(path)
    if folder.manifest.task != "phrase":
        raise InputError(f"{path} holds {folder.manifest.task} runs. Name a phrase folder.")
    names = [name for name in folder.manifest.conditions if folder.finished(name)]
    if not names:
        raise InputError(f"{path} has no finished runs. Repeat the command that made it.")
    if condition is None and len(names) == 1:
        (condition,) = names
    if condition not in names:
        problem = "several conditions" if condition is None else f"no runs of {condition!r}"
        raise InputError(f"{path} has {problem}. Give one as condition=: {', '.join(names)}.")
    runs = folder.finished(condition)
    if run is not None:
        check_whole_number("the run", run, 1, runs[-1])
        if run not in runs:
            raise InputError(f"{path} lacks run {run} of {condition}. Take one such as {runs[0]}.")
    return folder, condition, run or runs[0]


def _simulation(
    folder: ResultsFolder,
    name: str,
    stored: pd.DataFrame,
    model: str | type | None,
    vectors: Path | str | None,
    trust_vectors: bool,
) -> Simulation:
    manifest = folder.manifest
    settings, condition = Settings(**manifest.settings), Condition(**manifest.conditions[name])
    items = trials_in(stored[stored["test"] == LAB_TEST])

    own = None if model is None else OwnModel.find(model)
    if condition.model.startswith(OWN) and (own is None or own.name != condition.model):
        wanted = condition.model.removeprefix(OWN)
        raise InputError(f'{name} is a model of your own. Give it with model="FILE.py:{wanted}".')
    if own and not condition.model.startswith(OWN):
        raise InputError(f"{name} is a built-in model. Drop model=.")

    if not condition.input.startswith("word2vec"):
        return Simulation(settings, condition, items, None, own)
    source = manifest.sources["word vectors"]
    if vectors is None and source != BUILT_IN_SOURCE:
        raise InputError(f"{name} was trained with the vectors {source}. Give them with vectors=.")
    if vectors is not None and source == BUILT_IN_SOURCE:
        raise InputError(f"{name} was trained with the built-in vectors. Drop vectors=.")
    by_input = vectors_by_input(vectors, settings, items, trusted=trust_vectors)
    return Simulation(settings, condition, items, by_input[condition.input], own)


def _train_again(simulation: Simulation, run: int, info: dict[str, Any]) -> Weights:
    on_gpu = info["device"] == "cuda" and has_gpu()
    engine = Engine(info["engine"], "cuda" if on_gpu else "cpu")
    with threadpool_limits(1), engine.one_core_per_worker():
        ((_, record),) = simulation.run([run], engine, lambda _: None)
    return record.weights or {}
