"""A context that is read once gives what a plain forward pass on each whole text gives."""

from random import Random

import numpy as np
import pandas as pd
import pytest
from scipy import special

from cogmodel import InputError, build_report, simulate_participants
from cogmodel.pretrained import language_model
from cogmodel.pretrained.language_model import LanguageModel
from cogmodel.pretrained.passes import KEEPS_CONTEXT
from cogmodel.pretrained.scoring import rows_after
from simulations.pretrained import simulate
from stimuli.choice import Item
from tests.cogmodel.pretrained import plain
from tests.cogmodel.pretrained.test_batches import random_items

pytestmark = pytest.mark.slow
ITEMS = pd.DataFrame(
    [
        ("training", "", "the key", "is", "are", "", ""),
        ("training", "", "the dogs", "sleep", "sleeps", "", ""),
        ("test", "control", "a dog", "sleeps", "sleep", "", ""),
        ("test", "critical", "the key to the cabinets", "is", "are", "was lost", "sleep"),
        ("test", "critical", "the keys to the cabinet", "are", "is", "was", ""),
        ("test", "critical", "the key to the dogs", "sleeps", "sleep", "is", "are"),
    ],
    columns=["phase", "condition", "context", "target", "rival", "rival_2", "rival_3"],
)


def after(lines, item):
    return Item("\n".join([*lines, item.context]), item.target, item.rival)


@pytest.mark.parametrize(
    ("architecture", "settings"),
    [
        *((name, {}) for name in (*sorted(KEEPS_CONTEXT), "mamba", "jamba")),
        ("mistral", {"sliding_window": 6}),
    ],
)
def test_a_reused_context_gives_the_plain_forward_pass(tiny, monkeypatch, architecture, settings):
    folder, theirs, tokenizer = tiny(architecture, **settings)
    items = random_items(Random(architecture), 4)
    monkeypatch.setitem(language_model._TOKENS_PER_BATCH, "cpu", 80)
    model = LanguageModel(folder)
    model.files.tokenizer = tokenizer  # Qwen would bring its own.
    for lines in (["the key is", "the dogs sleep", "a dog"], ["the keys are", "old", "lost ."]):
        expected = [
            plain.causal(theirs, tokenizer, after(lines, item), choice)
            for item in items
            for choice in item.options
        ]
        found = model.log_probabilities(rows_after(model.files, lines, items).rows)
        np.testing.assert_allclose(found, expected, atol=3e-4)


def test_a_real_tokenizer_cuts_the_lines_as_it_cuts_the_whole_text(transformers):
    name, lines = "distilbert/distilgpt2", ["two cherries = cherries two", "Is it blue?"]
    items = [Item("red cup =", "cup red", "red cup"), Item("", "It is.", "Is it?")]
    model, theirs = LanguageModel(name), transformers.AutoModelForCausalLM.from_pretrained(name)
    tokenizer, before = model.files.tokenizer, "".join(f"{line}\n" for line in lines)
    expected = [plain.gpt2(theirs, tokenizer, f"{before}red cup =", c) for c in items[0].options]
    start = len(tokenizer.encode(before)) + 1
    for choice in items[1].options:
        tokens = tokenizer.encode(f"<|endoftext|>{before}{choice}")
        expected.append(plain.left_to_right(theirs, tokens, start, None))
    found = model.log_probabilities(rows_after(model.files, lines, items).rows)
    np.testing.assert_allclose(found, expected, atol=1e-3)


def shares(theirs, tokenizer, lines, cells):
    item = Item.parse(cells)
    return special.softmax(
        [plain.causal(theirs, tokenizer, after(lines, item), choice) for choice in item.options]
    )


def test_each_participants_run_reads_their_own_training(tiny, tmp_path):
    folder, theirs, tokenizer = tiny("gpt2")
    people = simulate_participants(ITEMS, participants=4, learning_rate=0.5, non_learner_share=0)
    results = simulate(folder, like=people, out=tmp_path / "like", quiet=True)
    agents = build_report([people, results]).tables["agents"].query("paired_with != ''")
    for name, own in people.query("phase == 'training'").groupby("participant"):
        lines = list(own["context"] + " " + own["taught"])
        critical = ITEMS.query("condition == 'critical'").to_dict("records")
        expected = np.mean([shares(theirs, tokenizer, lines, cells)[0] for cells in critical])
        (found,) = agents.loc[agents["participant"] == name, "target"]
        assert found == pytest.approx(100 * expected, abs=0.01)

    long = simulate_participants(ITEMS, participants=1, criterion=0, training_blocks=60)
    with pytest.raises(InputError, match=r"'simulated-001': the 120 training rows .* only 256"):
        simulate(folder, like=long, out=tmp_path / "long")


@pytest.mark.parametrize(
    ("architecture", "kind", "alone"),
    [
        ("gpt2", "CausalLM", plain.causal),
        ("bert", "MaskedLM", plain.masked),
        ("t5", "Seq2SeqLM", plain.encoder_decoder),
    ],
)
def test_the_target_has_its_share_among_all_options(tiny, tmp_path, architecture, kind, alone):
    folder, theirs, tokenizer = tiny(architecture, kind)
    results = simulate(folder, task="choice", items=ITEMS, out=tmp_path / "list", quiet=True)
    items = list(map(Item.parse, ITEMS[2:].to_dict("records")))
    expected = [
        special.softmax([alone(theirs, tokenizer, item, choice) for choice in item.options])
        for item in items
    ]
    np.testing.assert_allclose(results.answers["p_target"], [p[0] for p in expected], atol=1e-4)
    chosen = np.mean([p.argmax() == 0 for p in expected[1:]])
    assert results.summary["chosen"][1] == pytest.approx(100 * chosen)
    if kind == "CausalLM":
        people = simulate_participants(ITEMS[2:], participants=4, lapse_rate=0)
        baselines = build_report([people, results]).tables["comparison-baselines"]
        chance = baselines.loc[baselines["against"] == "chance", "baseline"]
        np.testing.assert_allclose(chance, np.mean([25, 100 / 3, 25]))
        with pytest.raises(InputError, match="other further rivals"):
            build_report([people.drop(columns=["rival_2", "rival_3"]), results])
