"""Reading the checkpoints that McCoy et al. (2020) released."""

import pickle
import re
from pathlib import Path

import numpy as np
import torch

from cogmodel.inputs.sentences import Vocabulary
from cogmodel.models.architecture import LEAST_SLOTS, TREE, Architecture
from cogmodel.models.initial_weights import Weights
from stimuli.io.errors import InputError, located
from stimuli.io.tables import read_text

_JOINT_GATES = {
    "ONLSTM": ("wi", "wf", "wg", "wo", "wftilde", "witilde"),
    "SquashedLSTM": ("wi", "wf", "wg", "wo"),
    "UnsquashedGRU": ("wr", "wz", "wv"),
}
_TREE_GATES = ("rl", "rr", "zl", "zr", "z")


def checkpoint_files(folder: Path) -> list[Path]:
    """The encoder's and the decoder's file, if the folder is one of the authors'."""
    found = [sorted(folder.glob(f"*.{side}*")) for side in ("encoder", "decoder")]
    if any(len(files) > 1 for files in found):
        raise InputError(f"{folder} holds several checkpoints. Give each a folder of its own.")
    return [files[0] for files in found] if all(found) else []


def read_checkpoint(folder: Path) -> tuple[Architecture, Weights]:
    """The authors' model in this project's terms. Their files are read as tensors only."""
    encoder, decoder = map(_tensors, checkpoint_files(folder))
    try:
        words, size = encoder["embedding.weight"].shape
        attention = "content" if "v" in decoder else "none"
        attention = "location" if "attn.weight" in decoder else attention
        architecture = Architecture(
            encoder=_unit(encoder),
            decoder=_unit(decoder),
            attention=attention,
            hidden_size=size,
            words=words,
            slots=len(decoder["attn.bias"]) if attention == "location" else LEAST_SLOTS,
        )
        weights = _within("encoder", _encoder(encoder, architecture.encoder))
        weights |= _within("decoder", _decoder(decoder, architecture))
    except KeyError as error:
        raise InputError(f"{folder} is not a model of McCoy et al.: it lacks {error}.") from None
    return architecture, weights


def read_index(path: Path, words: int) -> Vocabulary:
    """The authors' `index.txt`: a word, a tab and its row. Of two rows, input uses the later."""
    rows, numbers = [f"<{row}>" for row in range(words)], {}
    for line, text in enumerate(read_text(path, 2**22).splitlines(), start=1):
        if text.strip():
            match = re.fullmatch(r"\s*(\S+)\s+(\d+)\s*", text.lower())
            with located(f"{path}, line {line}"):
                if not match or int(match[2]) >= words:
                    raise InputError(f"write a word, a tab and a number below {words}.")
            rows[int(match[2])], numbers[match[1]] = match[1], int(match[2])
    return Vocabulary(rows, numbers)


def _tensors(path: Path) -> Weights:
    try:
        saved = torch.load(path, map_location="cpu", weights_only=True)
        return {name: tensor.numpy() for name, tensor in saved.items()}
    except (pickle.UnpicklingError, RuntimeError, EOFError, AttributeError, ValueError, OSError):
        raise InputError(
            f"{path} is damaged, or holds more than tensors. Download it again."
        ) from None


def _unit(released: Weights) -> str:
    if "rnn.weight_hh_l0" in released:
        rows, size = released["rnn.weight_hh_l0"].shape
        return {1: "SRN", 3: "GRU", 4: "LSTM"}[rows // size]
    return next(
        (u for u, gates in _JOINT_GATES.items() if f"rnn.{gates[-1]}.bias" in released), TREE
    )


def _within(prefix: str, weights: Weights) -> Weights:
    return {f"{prefix}.{name}": value for name, value in weights.items()}


def _linear(released: Weights, layer: str, *names: str) -> Weights:
    """Several of their linear maps side by side, as one of ours."""
    weight = np.concatenate([released[f"{name}.weight"] for name in names]).T
    bias = np.concatenate([released[f"{name}.bias"] for name in names])
    return {f"{layer}.weight": weight, f"{layer}.bias": bias}


def _torch_cell(released: Weights, name: str) -> Weights:
    return {
        f"{layer}.{kind}": released[f"{name}.{kind}_{side}_l0"].T
        for layer, side in (("input", "ih"), ("recurrent", "hh"))
        for kind in ("weight", "bias")
    }


def _sequential(released: Weights, unit: str) -> Weights:
    if unit in _JOINT_GATES:
        cell = _linear(released, "input", *(f"rnn.{gate}" for gate in _JOINT_GATES[unit]))
        cell["input.weight"], cell["recurrent.weight"] = np.split(cell["input.weight"], 2)
    else:
        cell = _torch_cell(released, "rnn")
    if unit == "UnsquashedGRU":
        cell |= _linear(released, "candidate_input", "rnn.wx")
        cell |= _linear(released, "candidate_recurrent", "rnn.urh")
    return {"embedding.weight": released["embedding.weight"], **_within("cell", cell)}


def _encoder(released: Weights, unit: str) -> Weights:
    if unit != TREE:
        return _sequential(released, unit)
    weights = {"embedding.weight": released["embedding.weight"]}
    for side in ("left", "right"):
        weights |= _linear(released, f"{side}_gates", *(f"{side[0]}_{g}" for g in _TREE_GATES))
        weights |= _linear(released, side, side[0])
    return weights


def _decoder(released: Weights, architecture: Architecture) -> Weights:
    if architecture.decoder == TREE:
        weights = _linear(released, "output", "word_out")
        for side in ("left", "right"):
            cell = _torch_cell(released, f"rnn_{side[0]}")
            cell["input.weight"] = cell["input.weight"][:0]  # It only ever multiplied zeros.
            weights |= _within(side, cell)
        return weights
    weights = _sequential(released, architecture.decoder) | _linear(released, "output", "out")
    if architecture.attention == "none":
        return weights
    attention = _linear(released, "combine", "attn_combine")
    if architecture.attention == "location":
        attention |= _linear(released, "query", "attn")
    else:
        attention |= _linear(released, "query", "attn_layer") | {"v.weight": released["v"][:, None]}
        parts = np.split(attention["query.weight"], [architecture.hidden_size])
        attention["key.weight"], attention["query.weight"] = parts
    return weights | _within("attention", attention)
