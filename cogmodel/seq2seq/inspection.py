"""Running one seq2seq model of any kind in torch, and recording what its layers compute.

A batch holds examples of one length and tree shape, so that no model sees padding.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from cogmodel.inputs.sentences import START, Vocabulary
from cogmodel.models.architecture import LM, Architecture
from cogmodel.models.batch import Encoding, Sentences, TrainingNoise
from cogmodel.models.cells import State
from cogmodel.models.initial_weights import Weights
from cogmodel.models.inside.activations import Activations, AttentionWeights, HiddenStates, merged
from cogmodel.models.inside.own_layers import OwnLayers
from cogmodel.models.inside.recording import recorded
from cogmodel.models.language_models import RecurrentLM
from cogmodel.models.seq2seq import Seq2Seq
from cogmodel.models.sequential import SequentialDecoder
from cogmodel.models.transformer import LayerStack
from cogmodel.models.trees import TreeDecoder, TreeEncoder
from cogmodel.training.own_model import OwnModel
from cogmodel.training.seq2seq.modules import load_module, made_up_inputs
from cogmodel.training.seq2seq.torch_engine import TorchSeq2Seq
from stimuli.syntax.examples import Example
from stimuli.syntax.trees import Tokens, Tree, leaves, right_branching, without_brackets

EMPTY_SLOT = "<empty>"
_AT_ONCE = 250


class _Sentence(NamedTuple):
    """What one side of a model goes through: word numbers, and the tree if it needs one."""

    numbers: Sequence[int]
    tree: Tree | None


class _Side(NamedTuple):
    """A batch of inputs, or of outputs."""

    numbers: Tensor  # (batch, words)
    tokens: np.ndarray  # (batch, words)
    tree: Any  # the shape that all have, or None


@torch.no_grad()
def activations(
    architecture: Architecture,
    weights: Weights,
    vocabulary: Vocabulary,
    own: OwnModel | None,
    examples: Sequence[Example],
    strategies: tuple[str | None, str | None],
) -> Activations:
    """The states and attention of a model that reads each input, and is fed its target."""
    record = _recorder(architecture, weights, vocabulary, own)
    pairs = [
        (
            _sentence(example.input, example.input_tree, strategies[0], vocabulary),
            _sentence(example.target, example.target_tree, strategies[1], vocabulary),
        )
        for example in examples
    ]
    alike = defaultdict(list)
    for row, pair in enumerate(pairs):
        alike[tuple((len(side.numbers), _shape(side.tree)) for side in pair)].append(row)
    words, batches = np.array(vocabulary.words, object), []
    for group in alike.values():
        for start in range(0, len(group), _AT_ONCE):
            rows, sides = group[start : start + _AT_ONCE], []
            for sentences in zip(*(pairs[row] for row in rows), strict=True):
                numbers = np.array([sentence.numbers for sentence in sentences], np.int64)
                sides.append(_Side(torch.tensor(numbers), words[numbers], sentences[0].tree))
            batches.append((rows, record(*sides)))
    return merged(batches)


def _sentence(
    tokens: Tokens, tree: Tree | None, strategy: str | None, vocabulary: Vocabulary
) -> _Sentence:
    if strategy is None:
        tree = None
    elif tree is None or len(tokens) != len(leaves(tree)):  # The brackets are no leaves.
        tokens = without_brackets(tokens)
    if strategy == "right_branching":
        tree = right_branching(tokens)
    return _Sentence([vocabulary.numbers[token] for token in tokens], tree)


def _shape(tree: Tree | None) -> Tree:
    return (_shape(tree[0]), _shape(tree[1])) if isinstance(tree, tuple) else ""


def _recorder(
    architecture: Architecture, weights: Weights, vocabulary: Vocabulary, own: OwnModel | None
) -> Callable[[_Side, _Side], Activations]:
    if architecture.of_cells:
        is_end = vocabulary.is_end
        model = TorchSeq2Seq(architecture, is_end).model([weights])
        return partial(_of_encoder_decoder, model, torch.tensor(is_end))
    module, lm = load_module(architecture, own, weights).eval(), architecture.objective == LM
    if own:
        dry_runs = made_up_inputs(architecture), made_up_inputs(architecture, 2, 6, 4)
        return partial(_of_own_model, OwnLayers(module, *dry_runs), lm)
    if isinstance(module, RecurrentLM):
        return partial(_of_recurrent_lm, module)
    return partial(_of_transformer_lm if lm else _of_transformer, module)


def _of_encoder_decoder(
    model: Seq2Seq, is_end: Tensor, source: _Side, output: _Side
) -> Activations:
    found: Activations = {}
    if isinstance(model.encoder, TreeEncoder):
        words = model.encoder.embedding(source.numbers[None])
        nodes = _composed(model.encoder, source.tree, iter(words.unbind(dim=2)))
        found["encoder.nodes"] = _of_nodes(nodes, source)
        encoding = Encoding((nodes[0],), words, _stacked(source).mask)
    else:
        with recorded({"encoder": model.encoder.cell}) as calls:
            encoding = model.encoder(_stacked(source))
        found |= _of_cell("encoder", calls["encoder"], source.tokens)
    if isinstance(model.decoder, TreeDecoder):
        nodes = list(_unfolded(model.decoder, output.tree, encoding.state[0]))
        return found | {"decoder.nodes": _of_nodes(nodes, output)}
    return found | _of_sequential_decoder(model.decoder, encoding, is_end, source, output)


def _of_sequential_decoder(
    decoder: SequentialDecoder, encoding: Encoding, is_end: Tensor, source: _Side, output: _Side
) -> Activations:
    target = _stacked(output)
    noise = TrainingNoise(torch.tensor([True]), torch.ones(*target.tokens.shape, 1))
    attention = {"decoder.cross": decoder.attention} if decoder.attention else {}
    with recorded({"decoder": decoder.cell}) as calls, recorded(attention, weights=True) as weights:
        decoder(encoding, target, noise, is_end)
    found = _of_cell("decoder", calls["decoder"], output.tokens)
    for name, steps in weights.items():
        values = torch.stack(steps, dim=2).transpose(0, 1).numpy()  # The run's axis is the head's.
        slots = np.full((len(values), values.shape[-1]), EMPTY_SLOT, object)
        slots[:, : source.tokens.shape[1]] = source.tokens
        found[name] = AttentionWeights(values, output.tokens, slots)
    return found


def _stacked(side: _Side) -> Sentences:
    """As a stack of one run, without trees."""
    tokens = side.numbers[None]
    return Sentences(tokens, torch.ones_like(tokens, dtype=torch.bool), torch.empty(0))


def _of_cell(name: str, steps: Sequence[State], tokens: np.ndarray) -> Activations:
    """From a state per step, each part of shape (1, batch, size)."""
    parts = [torch.stack(part, dim=2)[0].numpy() for part in zip(*steps, strict=True)]
    names = ["hidden", "cell", *(f"state{n}" for n in range(3, len(parts) + 1))]
    return {
        f"{name}.{part}": HiddenStates(values, tokens)
        for part, values in zip(names, parts, strict=False)
    }


def _composed(encoder: TreeEncoder, tree: Tree, words: Iterator[Tensor]) -> list[Tensor]:
    """Each node's vector, with a parent before its children."""
    if isinstance(tree, str):
        return [next(words)]
    left, right = (_composed(encoder, child, words) for child in tree)
    return [encoder.parent(left[0], right[0]), *left, *right]


def _unfolded(decoder: TreeDecoder, tree: Tree, node: Tensor) -> Iterator[Tensor]:
    """Each node's vector, with a parent before its children."""
    yield node
    if not isinstance(tree, str):
        for subtree, child in zip(tree, decoder.split(node), strict=True):
            yield from _unfolded(decoder, subtree, child)


def _of_nodes(nodes: list[Tensor], side: _Side) -> HiddenStates:
    spans = list(_spans(side.tree, 0))
    tokens = np.array([[" ".join(words[span]) for span in spans] for words in side.tokens], object)
    return HiddenStates(torch.stack(nodes, dim=2)[0].numpy(), tokens)


def _spans(tree: Tree, start: int) -> Iterator[slice]:
    yield slice(start, start + len(leaves(tree)))
    if not isinstance(tree, str):
        yield from _spans(tree[0], start)
        yield from _spans(tree[1], start + len(leaves(tree[0])))


def _as_one_text(source: _Side, output: _Side) -> _Side:
    """What a language model reads: the start, the input and the output."""
    numbers = pad(torch.cat([source.numbers, output.numbers], dim=1), (1, 0))
    start = np.full((len(numbers), 1), START, object)
    return _Side(numbers, np.hstack([start, source.tokens, output.tokens]), None)


def _fed_to_decoder(output: _Side) -> Tensor:
    return pad(output.numbers[:, :-1], (1, 0))


def _of_recurrent_lm(module: RecurrentLM, source: _Side, output: _Side) -> Activations:
    """Word by word, since torch returns only the top layer's states for a whole sentence."""
    text, cache, steps = _as_one_text(source, output), dict[nn.Module, Any](), []
    for word in text.numbers.split(1, dim=1):
        module(word, cache)
        steps.append(cache[module] if isinstance(cache[module], tuple) else (cache[module],))
    found: Activations = {}
    for n in range(module.recurrent.num_layers):
        of_layer = [tuple(part[n : n + 1] for part in state) for state in steps]
        found |= _of_cell(f"layer{n + 1}", of_layer, text.tokens)
    return found


def _of_transformer_lm(module: Any, source: _Side, output: _Side) -> Activations:
    text = _as_one_text(source, output)
    return _of_layer_stack("", module.reader, text.tokens, None, lambda: module(text.numbers))


def _of_transformer(module: Any, source: _Side, output: _Side) -> Activations:
    encode = partial(module.encoder, source.numbers, None, {})
    decode = partial(module, source.numbers, _fed_to_decoder(output))
    return _of_layer_stack(
        "encoder.", module.encoder, source.tokens, None, encode
    ) | _of_layer_stack("decoder.", module.decoder, output.tokens, source.tokens, decode)


def _of_layer_stack(
    prefix: str,
    stack: LayerStack,
    tokens: np.ndarray,
    source_tokens: np.ndarray | None,
    forward: Callable[[], Any],
) -> Activations:
    """One side of a Transformer, during `forward`."""
    blocks: Mapping[str, Any] = {f"{prefix}layer{n}": b for n, b in enumerate(stack.blocks, 1)}
    layers = {f"{name}.hidden": block for name, block in blocks.items()}
    layers[f"{prefix}final"] = stack.norm
    attention = {f"{name}.self": block.self_attention for name, block in blocks.items()}
    keys = dict.fromkeys(attention, tokens)
    if source_tokens is not None:
        cross = {f"{name}.cross": block.cross for name, block in blocks.items()}
        attention, keys = attention | cross, keys | dict.fromkeys(cross, source_tokens)
    with recorded(layers) as states, recorded(attention, weights=True) as weights:
        forward()
    found: Activations = {name: HiddenStates(x.numpy(), tokens) for name, (x,) in states.items()}
    for name, (values,) in weights.items():
        found[name] = AttentionWeights(values.numpy(), tokens, keys[name])
    return found


def _of_own_model(layers: OwnLayers, lm: bool, source: _Side, output: _Side) -> Activations:
    if lm:
        text = _as_one_text(source, output)
        return layers.activations([text.numbers], [text.tokens])
    inputs = source.numbers, _fed_to_decoder(output)
    return layers.activations(inputs, [source.tokens, output.tokens])
