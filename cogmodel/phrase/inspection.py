"""Running one phrase model of any kind in torch, and recording what its layers compute."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from cogmodel.inputs.encoding import EncodedTrials, Encoder
from cogmodel.models.inside.activations import Activations, HiddenStates
from cogmodel.models.inside.own_layers import OwnLayers
from cogmodel.models.inside.recording import recorded
from cogmodel.models.phrase_lstm import PhraseLSTM
from cogmodel.models.structured import StructuredPhrase
from stimuli.phrase.trials import Trial

_NO_WORD = "<empty>"


@torch.no_grad()
def logits(module: nn.Module, trials: EncodedTrials) -> Tensor:
    """(trials, answers)"""
    inputs = torch.tensor(trials.dense())
    if isinstance(module, PhraseLSTM | StructuredPhrase):
        return module(inputs[None])[0]
    return module(inputs)


@torch.no_grad()
def activations(module: nn.Module, trials: Sequence[Trial], encoder: Encoder) -> Activations:
    """The states, and any attention, of one batch."""
    encoded = encoder.encode(trials)
    inputs = torch.tensor(encoded.dense())
    words = np.array([*encoder.vocabulary, _NO_WORD], object)[encoded.words]
    steps = np.c_[words, np.array([trial.picture_text for trial in trials], object)]
    if isinstance(module, PhraseLSTM):
        return _of_lstm(module, inputs, steps)
    if isinstance(module, StructuredPhrase):
        objects = np.array([list(map(str, trial.picture)) for trial in trials], object)
        return _of_structured(module, inputs, objects)
    dry_runs = ([inputs[:1].repeat(count, 1, 1)] for count in (2, 3))
    return OwnLayers(module, *dry_runs).activations([inputs], [steps])


def _of_lstm(module: PhraseLSTM, inputs: Tensor, steps: np.ndarray) -> Activations:
    with recorded({"cell": module.cell}) as calls:
        module(inputs[None])
    hidden, cell = (torch.stack(part, dim=2)[0] for part in zip(*calls["cell"], strict=True))
    # It skips empty steps, so a shorter phrase's states end sooner.
    order = np.argsort(steps == _NO_WORD, axis=1, kind="stable")
    tokens = np.take_along_axis(np.where(steps == _NO_WORD, "", steps), order, axis=1)
    layers: Activations = {}
    for name, states in (("hidden", hidden), ("cell", cell)):
        values = np.take_along_axis(states.numpy(), order[..., None], axis=1)
        values[tokens == ""] = np.nan
        layers[name] = HiddenStates(values, tokens)
    return layers


def _of_structured(module: StructuredPhrase, inputs: Tensor, objects: np.ndarray) -> Activations:
    picked, tally, chosen = module.steps(inputs[None])
    layers = {
        "picked": picked[..., None],
        "tally": tally.expand(*picked.shape, -1),  # The flat model's is the same in every trial.
        "chosen": chosen[..., None],
    }
    return {
        name: HiddenStates(layer[:, 0].transpose(0, 1).numpy(), objects)
        for name, layer in layers.items()
    }
