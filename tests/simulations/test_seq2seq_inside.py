"""The hidden states and attention of seq2seq models, against torch's layers and their outputs."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn

from cogmodel import InputError
from cogmodel.inputs.sentences import START, Vocabulary
from cogmodel.seq2seq.config import Condition
from cogmodel.seq2seq.trained import TrainedModel
from cogmodel.seq2seq.trainers import starting_weights
from cogmodel.training.engines import Engine
from cogmodel.training.own_model import OwnModel
from cogmodel.training.seq2seq.modules import load_module
from stimuli.syntax import TASKS

SHORT, LONG = "my yak does read . quest", "my yak who does sleep does read . quest"
SENTENCES = [LONG, SHORT, "my newt does read . decl"]
VOCABULARY = Vocabulary([START, *TASKS["question"].vocabulary])
EXAMPLE = Path(__file__).parents[2] / "examples" / "own_seq2seq_model.py"


def model_of(own=None, **settings):
    condition = Condition.as_in_paper(task="question", hidden_size=8, **settings)
    architecture = condition.architecture(words=len(VOCABULARY.words))
    return TrainedModel(
        architecture=architecture,
        weights=starting_weights(architecture, own, seed=1),
        vocabulary=VOCABULARY,
        task="question",
        parse_strategy=condition.parse_strategy,
        engine=Engine("torch", "cpu"),
        own=own,
    )


def numbers(sentence):
    return [VOCABULARY.numbers[word] for word in sentence.split()]


def written(model, states, layer):
    """The words that the output layer makes of some states."""
    weight, bias = (model.weights[f"{layer}.{part}"] for part in ("weight", "bias"))
    logits = states @ (weight if model.architecture.of_cells else weight.T) + bias
    return " ".join(VOCABULARY.words[n] for n in logits.argmax(axis=1))


def same(ours, theirs):
    np.testing.assert_allclose(ours, torch.as_tensor(theirs).detach(), atol=1e-5)


def test_an_encoders_states_are_torchs_and_padding_is_no_number():
    model, stock = model_of(encoder="LSTM", decoder="LSTM"), nn.LSTM(8, 8)
    maps = [f"encoder.cell.{m}.{p}" for p in ("weight", "bias") for m in ("input", "recurrent")]
    for parameter, name in zip(stock.parameters(), maps, strict=True):
        parameter.data = torch.tensor(model.weights[name].T)
    hidden, (_, cell) = stock(
        torch.tensor(model.weights["encoder.embedding.weight"][numbers(SHORT)])
    )
    states = model.hidden_states(SENTENCES, teacher_forcing=True)
    ours = states["encoder.hidden"]
    same(ours.values[1, :6], hidden)
    same(states["encoder.cell"].last[1], cell[0])
    assert ours.tokens[1].tolist() == [*SHORT.split(), "", "", ""]
    assert (np.isnan(ours.values) == ~ours.mask[..., None]).all()
    assert " ".join(states["decoder.hidden"].tokens[1]).strip() == "does my yak read ?"
    assert model.attention(SHORT, teacher_forcing=True) == {}


@pytest.mark.parametrize(
    ("settings", "layer", "output"),
    [
        ({"attention": "content"}, "decoder.hidden", "decoder.output"),
        ({"encoder": "Tree"}, "decoder.hidden", "decoder.output"),
        ({"decoder": "Transformer", "layers": 1}, "decoder.final", "output"),
    ],
)
def test_a_decoders_states_write_its_answer(settings, layer, output):
    model = model_of(**settings)
    states = model.hidden_states(SHORT)[layer]
    assert written(model, states.values[0], output) == " ".join(states.tokens[0])
    assert " ".join(states.tokens[0]) == model.answer(SHORT)


def test_location_attention_ranges_over_empty_slots_too():
    model = model_of(attention="location")
    (attention,) = model.attention(SENTENCES, teacher_forcing=True).values()
    assert attention.values.shape == (3, 1, 8, 20)
    assert attention.keys[1].tolist() == SHORT.split() + ["<empty>"] * 14
    encoded = model.hidden_states(SHORT, teacher_forcing=True)["encoder.hidden"].last[0]
    query = np.r_[model.weights["decoder.embedding.weight"][0], encoded]
    weight, bias = (model.weights[f"decoder.attention.query.{p}"] for p in ("weight", "bias"))
    same(attention.values[1, 0, 0], torch.tensor(query @ weight + bias).softmax(dim=0))
    assert np.isnan(attention.values[1, 0, 5:]).all()


@pytest.mark.parametrize("strategy", ["correct", "right_branching"])
def test_tree_nodes_come_root_first(strategy):
    model = model_of(encoder="Tree", decoder="Tree", parse_strategy=strategy)
    states = model.hidden_states(SENTENCES)
    source, output = states["encoder.nodes"], states["decoder.nodes"]
    assert source.tokens[1, 0] == SHORT
    assert source.mask.sum(axis=1).tolist() == [17, 11, 11]
    assert ("my yak" in source.tokens[1]) == (strategy == "correct")
    same(output.values[:, 0], source.values[:, 0])
    is_leaf = [len(token.split()) == 1 for token in output.tokens[0]]
    assert written(model, output.values[0, is_leaf], "decoder.output") == model.answer(LONG)


def test_a_transformers_attention_is_torchs():
    model = model_of(decoder="Transformer")
    block = load_module(model.architecture, None, model.weights).decoder.blocks[1]
    ours, stock = block.self_attention, nn.MultiheadAttention(8, 4)
    stock.in_proj_weight.data = torch.cat([ours.query.weight, ours.key_value.weight])
    stock.in_proj_bias.data = torch.cat([ours.query.bias, ours.key_value.bias])
    below = model.hidden_states(SHORT, teacher_forcing=True)["decoder.layer1.hidden"].values[0]
    x, later = block.norms[0](torch.tensor(below)), torch.ones(5, 5).triu(1).bool()
    attention = model.attention(SENTENCES, teacher_forcing=True)
    _, theirs = stock(x, x, x, attn_mask=later, average_attn_weights=False)
    same(attention["decoder.layer2.self"].values[1, :, :5, :5], theirs)
    assert attention["decoder.layer1.cross"].values.shape == (3, 4, 8, 9)
    assert len(attention) == 6


@pytest.mark.parametrize(
    ("unit", "top"), [("GRU", "layer2.hidden"), ("LSTM", "layer2.hidden"), ("Transformer", "final")]
)
def test_a_language_models_states_give_its_logits(unit, top):
    model = model_of(decoder=unit, objective="lm", layers=2)
    states = model.hidden_states(SHORT, teacher_forcing=True)[top]
    text = f"{START} {SHORT} does my yak read ?"
    assert " ".join(states.tokens[0]) == text
    module = load_module(model.architecture, None, model.weights).eval()
    logits = module.output(torch.tensor(states.values)).detach()
    same(logits, module(torch.tensor([numbers(text)])))


def test_a_model_of_plain_sentences_only_reads():
    model = replace(model_of(objective="lm"), plain=True, task=None)
    states = model.hidden_states(["my yak does read.", "my yak"])["layer1.hidden"]
    assert states.tokens[1].tolist() == [START, "my", "yak", ".", "", ""]
    same(states.values[0, :3], states.values[1, :3])


def test_an_own_models_axes_are_told_apart_though_their_lengths_agree(tmp_path):
    own = OwnModel.find(f"{EXAMPLE}:DotAttention")
    model = model_of(own, encoder=own.name, decoder=own.name)
    (data := tmp_path / "mine.txt").write_text(f"{SHORT}\tdoes my yak read read ?\n")
    states = model.hidden_states(data, teacher_forcing=True)
    (attention,) = model.attention(data, teacher_forcing=True).values()
    assert (attention.queries[0, 0], attention.keys[0, 0]) == ("does", "my")
    scores = states["decoder"].values[0] @ states["encoder"].values[0].T
    same(attention.values[0, 0], torch.tensor(scores).softmax(dim=1))


@pytest.mark.parametrize(
    ("sentences", "message"),
    [([], "no sentences"), ([SHORT, "my gnu . quest"], "sentence 2: .*gnu"), ("a.gen", "a.gen")],
)
def test_sentences_that_are_refused(sentences, message):
    with pytest.raises(InputError, match=message):
        model_of().hidden_states(sentences)


@pytest.mark.slow
@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"item": [1, 2, 3], "Input": SENTENCES}),
        pd.DataFrame({"sentence": SENTENCES, "condition": "a"}),
        pd.DataFrame([s.rsplit(" ", 1) for s in SENTENCES], columns=["input", "task"]),
    ],
)
def test_a_whole_data_frame_gives_what_its_sentences_do(frame):
    model = model_of(attention="location")
    for layers, name in [
        (model.hidden_states, "encoder.hidden"),
        (model.attention, "decoder.cross"),
    ]:
        np.testing.assert_array_equal(layers(frame)[name].values, layers(SENTENCES)[name].values)


def test_a_model_of_plain_sentences_reads_the_table_that_it_gave():
    model = replace(model_of(objective="lm"), plain=True, task=None)
    surprisals = model.evaluate(pd.DataFrame({"sentence": ["my yak does read."]}))
    tokens = model.hidden_states(surprisals)["layer1.hidden"].tokens
    assert tokens.tolist() == [[START, "my", "yak", "does", "read", "."]]
