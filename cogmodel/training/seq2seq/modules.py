"""Building the seq2seq models that are plain torch modules, and trying out a researcher's."""

from contextlib import nullcontext

import torch
from torch import Tensor, nn

from cogmodel.models.architecture import LM, TRANSFORMER, Architecture
from cogmodel.models.initial_weights import Weights
from cogmodel.models.language_models import RecurrentLM, TransformerLM
from cogmodel.models.transformer import TransformerSeq2Seq
from cogmodel.training.own_model import OwnModel, seeded
from stimuli.syntax.trees import MAX_TOKENS


def build_module(architecture: Architecture, own: OwnModel | None, seed: int = 0) -> nn.Module:
    """A module with the starting weights that it draws from this seed."""
    sizes = architecture.words, architecture.hidden_size, architecture.layers
    with seeded(seed):
        if own:
            return own.build(n_words=architecture.words)
        if architecture.decoder != TRANSFORMER:
            return RecurrentLM(*sizes, architecture.decoder)
        return (TransformerLM if architecture.objective == LM else TransformerSeq2Seq)(*sizes)


def load_module(architecture: Architecture, own: OwnModel | None, weights: Weights) -> nn.Module:
    """A module with a run's weights."""
    module = build_module(architecture, own)
    remedy = "Use the file that the run was trained with."
    with own.explained("loading weights", remedy) if own else nullcontext():
        module.load_state_dict({name: torch.tensor(w) for name, w in weights.items()})
    return module


def try_out(architecture: Architecture, own: OwnModel) -> None:
    """Refuse a module that has the wrong shapes, or sees what it must predict."""
    module, words = build_module(architecture, own).eval(), architecture.words
    inputs, lm = made_up_inputs(architecture), architecture.objective == LM
    tokens = inputs[-1]
    logits = own.try_out(module, *inputs, shape={"batch": 3, "length": 5, "n_words": words})
    with own.explained("forward on fewer words and sentences", "Allow any number of both."):
        early = module(*(x[1:] for x in inputs[:-1]), tokens[1:, :2])
        same = torch.allclose(early, logits[1:, :2], atol=1e-4)
    # Decoding starts with one word of perhaps one sentence, and may go on to the limit.
    longest = MAX_TOKENS + architecture.slots if lm else MAX_TOKENS
    for length in (1, longest):
        sizes = [length] if lm else [architecture.slots, length]
        inputs = [tokens.new_ones(1, size) for size in sizes]
        own.try_out(module, *inputs, shape={"batch": 1, "length": length, "n_words": words})
    if not same:
        raise own.error(
            "its logits depend on later words, on other sentences or on chance. Use a causal "
            "mask or a one-way RNN, batch_first=True, and dropout only if self.training."
        )


def try_on_gpu(architecture: Architecture, own: OwnModel) -> None:
    """Refuse a module that only runs on the CPU."""
    own.try_on_gpu(build_module(architecture, own), *made_up_inputs(architecture))


def made_up_inputs(
    architecture: Architecture, batch: int = 3, read: int = 7, written: int = 5
) -> list[Tensor]:
    """The arguments of a dry run, with so many sentences and words."""
    source, tokens = (
        torch.arange(batch * n).view(batch, n) % architecture.words for n in (read, written)
    )
    return [tokens] if architecture.objective == LM else [source, tokens]
