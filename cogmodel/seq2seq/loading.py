"""Finding a trained seq2seq model on disk, ours or the authors'."""

import sys
from pathlib import Path

from cogmodel.inputs.sentences import Vocabulary
from cogmodel.models.architecture import OWN, Architecture
from cogmodel.runs.run_files import read_weights
from cogmodel.seq2seq import authors
from cogmodel.seq2seq.config import known_strategy
from cogmodel.seq2seq.trained import TrainedModel
from cogmodel.training.engines import Engine
from cogmodel.training.own_model import OwnModel
from stimuli.io.errors import InputError
from stimuli.syntax.grammar_file import grammar_from_text
from stimuli.syntax.tasks import TASKS, built_in_name


def load_model(
    checkpoint: Path | str,
    *,
    run: int | None = None,
    index: Path | str | None = None,
    parse_strategy: str | None = None,
    model: str | type | None = None,
    device: str = "auto",
    engine: str = "auto",
) -> TrainedModel:
    """Load a run from a results folder, a condition's folder, its file, or the authors' folder.

    The authors' models need their `index.txt`, which is looked for in the folders above. A
    researcher's own needs its `model`, since a results folder is never trusted to name code.
    """
    path, own = Path(checkpoint), None if model is None else OwnModel.find(model)
    if not path.exists():
        raise InputError(f"{path}: there is no such folder. Check the path.")
    if path.is_dir() and authors.checkpoint_files(path):
        architecture, weights = authors.read_checkpoint(path)
        vocabulary = authors.read_index(Path(index or _find_index(path)), architecture.words)
        task = max((name for name in TASKS if path.name.startswith(name)), key=len, default=None)
        strategy = "right_branching" if "RB" in path.name else "correct"
        plain, grammar = False, None
    else:
        weights, info = read_weights(path if path.is_file() else _find_run(path, run))
        if "architecture" not in info:
            raise InputError(f"{path} is not a finished seq2seq run. Name a run's weights.")
        if info["outcome"] == "failed":
            raise InputError(f"{path}: this run failed in training. Choose another with --run.")
        architecture = Architecture(**info["architecture"])
        vocabulary = Vocabulary(info["vocabulary"])
        task, strategy = info["condition"]["task"], info["condition"]["parse_strategy"]
        plain = info.get("plain", False)
        grammar = grammar_from_text(info["grammar"], path) if info.get("grammar") else None
    name = architecture.decoder.removeprefix(OWN)
    if (own.name if own else None) != (architecture.decoder if architecture.own else None):
        remedy = f"Give it with --model FILE.py:{name}." if architecture.own else "Drop --model."
        raise InputError(f"{path} holds the weights of the model {name}. {remedy}")
    if own and own.hashes != info["hashes"]:
        print(f"Note: the source of {name} has changed since this run.", file=sys.stderr)
    return TrainedModel(
        own=own,
        plain=plain,
        architecture=architecture,
        weights=weights,
        vocabulary=vocabulary,
        task=built_in_name(task or ""),
        grammar=grammar,
        parse_strategy=known_strategy(parse_strategy or strategy),
        engine=Engine.choose(engine, device),
    )


def _find_index(folder: Path) -> Path:
    for above in [folder.absolute(), *folder.absolute().parents[:3]]:
        if (above / "index.txt").is_file():
            return above / "index.txt"
    raise InputError(f"{folder} needs the authors' word list. Give it with --index index.txt.")


def _find_run(folder: Path, run: int | None) -> Path:
    name = "*.safetensors" if run is None else f"{run:04d}.safetensors"
    files = sorted([*folder.glob(name), *folder.glob(f"runs/*/{name}")])
    if not files:
        which = "a finished run" if run is None else f"run {run}"
        raise InputError(f"{folder} does not hold the weights of {which}. Check the path.")
    if files[0].parent != files[-1].parent:
        raise InputError(f"{folder} has several conditions. Name one, such as {files[0].parent}.")
    return files[0]
