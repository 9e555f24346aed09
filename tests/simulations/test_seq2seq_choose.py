import shutil
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
import torch

from cogmodel import InputError, load_results
from cogmodel.inputs.sentences import START, Vocabulary, encode
from cogmodel.runs.folder import run_file
from cogmodel.runs.run_files import write_weights
from cogmodel.seq2seq import forced_choice
from cogmodel.seq2seq.config import Condition
from cogmodel.seq2seq.trainers import starting_weights
from cogmodel.training.own_model import OwnModel
from simulations.seq2seq import choose, load_model
from simulations.seq2seq.__main__ import main
from stimuli.choice import Item, ItemList, read_list
from stimuli.syntax import TASKS
from stimuli.syntax.parsing import parse
from stimuli.syntax.trees import bracketed

OWN = f"{Path(__file__).parents[2] / 'examples' / 'own_seq2seq_model.py'}:DotAttention"


def store(out, run=1, outcome="fixed", model=None, seed=0, **settings):
    """An untrained run, as training would leave it."""
    own = OwnModel.find(model) if model else None
    settings |= {"encoder": own.name, "decoder": own.name} if own else {"hidden_size": 8}
    condition = Condition.as_in_paper(**{"task": "question"} | settings)
    vocabulary = Vocabulary([START, *TASKS[condition.task].vocabulary])
    architecture = condition.architecture(words=len(vocabulary.words))
    info = {
        "outcome": outcome,
        "condition": asdict(condition),
        "architecture": asdict(architecture),
        "vocabulary": vocabulary.words,
        "hashes": own.hashes if own else {},
    }
    file = run_file(out, condition.name, run, ".safetensors")
    write_weights(file, starting_weights(architecture, own, seed + run), info)
    return file


def scores(model, items):
    examples = forced_choice.as_examples(model, ItemList(items, "list"), "the model")
    return forced_choice.log_probabilities(model, encode(examples, model.vocabulary, model.trees))


@pytest.mark.parametrize(
    "settings",
    [
        {"attention": "content"},
        {"encoder": "Tree", "decoder": "LSTM"},
        {"decoder": "Transformer"},
        {"objective": "lm", "decoder": "LSTM"},
        {"model": OWN},
    ],
)
def test_all_continuations_of_an_output_add_up_to_it(tmp_path, settings):
    model = load_model(store(tmp_path, **settings), model=settings.get("model"), device="cpu")
    model = replace(model, task=None)  # which would forbid the start token as a word
    context, words = "My yak does high-five the newt.", model.vocabulary.words
    items = [Item(context, f"? {word}", "?") for word in words]
    logs = np.exp(scores(model, [*items, *read_list("question")]))[: 2 * len(words)]
    assert logs[::2].sum() == pytest.approx(logs[1], rel=1e-4)
    first_words = scores(model, [Item(context, "?", word) for word in words])[1::2]
    assert np.exp(first_words).sum() == pytest.approx(1, rel=1e-4)


def test_the_authors_gru_scores_as_torchs_own_layers_do(reference):
    folder = reference / "seq2seq" / "checkpoints" / "question_GRU_GRU_none_0.001_256_0"
    model = load_model(folder, device="cpu")
    encoder, decoder = (
        torch.load(folder / f"question.{side}.0.0.0", map_location="cpu")
        for side in ("encoder", "decoder")
    )

    def numbers(text):
        return [model.vocabulary.numbers[word] for word in text.split()]

    def read(weights, embedded, state=None):
        gru = torch.nn.GRU(256, 256)
        gru.load_state_dict({k[4:]: v for k, v in weights.items() if k.startswith("rnn.")})
        return gru(embedded, state)

    source = numbers("my yak who does read doesn't swim . quest")
    _, state = read(encoder, encoder["embedding.weight"][source])
    expected = []
    for text in ("doesn't my yak who does read swim ?", "does my yak who read doesn't swim ?"):
        output = numbers(text)
        states, _ = read(decoder, decoder["embedding.weight"][[0, *output[:-1]]].relu(), state)
        logs = (states @ decoder["out.weight"].T + decoder["out.bias"]).log_softmax(dim=-1)
        expected.append(logs[range(len(output)), output].sum().item())
    item = Item(
        "My yak who does read doesn\u2019t swim.",
        "Doesn't my yak who does read swim?",
        "Does my yak who read doesn't swim?",
    )
    np.testing.assert_allclose(scores(model, [item]), expected, atol=1e-3)


def test_the_authors_folders_are_runs(reference, tmp_path, capsys):
    theirs = reference / "seq2seq" / "checkpoints" / "question_Tree_Tree_none_0.001_256_0"
    for run in (0, 7):
        folder = tmp_path / "models" / f"{theirs.name[:-1]}{run}"
        shutil.copytree(theirs, folder, copy_function=shutil.copyfile)
    words = ["choose", "--checkpoint", str(tmp_path / "models"), "--out", str(tmp_path / "out")]
    words += ["--index", str(reference / "seq2seq" / "index.txt"), "--items"]
    assert main([*words, "tense"]) == 2
    assert "tense.csv, row 2: " in capsys.readouterr().err
    assert not (tmp_path / "out").exists()

    assert main([*words, "question"]) == 0
    assert "each choice's own tree" in capsys.readouterr().out
    answers = load_results(tmp_path / "out").answers
    assert (set(answers["model"]), set(answers["run"])) == ({"Tree to Tree (McCoy et al.)"}, {0, 7})
    assert answers["p_target"].min() > 0.9


def test_every_run_answers_and_failed_ones_are_counted(tmp_path):
    trained, out = tmp_path / "trained", tmp_path / "out"
    store(trained, 1, "failed"), store(trained, 2), store(trained, 3), store(trained, model=OWN)
    store(trained, task="question_bracket")
    store(trained, encoder="Tree", decoder="Tree", parse_strategy="right_branching")
    with pytest.raises(InputError, match=r"--model FILE\.py:DotAttention"):
        choose(trained, "question", out=out)
    results = choose(trained, "question", out=out, model=OWN, quiet=True)
    assert results.is_sample
    assert sorted(results.models[["model", "runs", "failed"]].to_numpy().tolist()) == [
        ["GRU (8 units)", 2, 1],
        ["GRU (8 units), trained on question_bracket", 1, 0],
        ["Tree to Tree (right-branching) (8 units)", 1, 0],
        ["own DotAttention", 1, 0],
    ]
    contexts = [item.context for item in read_list("question")]
    assert list(results.answers["context"]) == contexts * 5
    assert "1 run that failed" in str(results)

    store(trained, 2, seed=5)
    with pytest.raises(InputError, match="run 2 differ"):
        choose(trained, "question", out=out, model=OWN)


@pytest.mark.parametrize(
    ("settings", "item", "message"),
    [
        ({}, Item("My yak does fly.", "Does?", "Do?"), "not trained on the word 'fly'"),
        ({}, Item("My yak does read.", "My yak", "Your yak"), "the word 'present'"),
        ({}, Item("My yak", "does", "do"), "End the context with a full stop"),
        ({}, Item("", "My yak does read.", "My yak do read."), "Give the item a context"),
        ({"attention": "location"}, Item("my " * 20 + ".", "do?", "does?"), "at most 20"),
        ({"decoder": "Tree"}, Item("My yak does read.", "Does my yak read?", "Yak?"), "parse"),
    ],
)
def test_an_item_that_a_model_cannot_answer(tmp_path, settings, item, message):
    with pytest.raises(InputError, match=f"list: .*{message}"):
        scores(load_model(store(tmp_path, **settings), device="cpu"), [item])


def test_tense_models_answer_their_list_and_language_models_any_text(tmp_path):
    model = load_model(store(tmp_path, task="tense", encoder="Tree", decoder="Tree"), device="cpu")
    assert np.isfinite(scores(model, read_list("tense"))).sum() == 96
    model = load_model(store(tmp_path, objective="lm", decoder="GRU"), device="cpu")
    whole, part = scores(
        model, [Item("", "My yak does", "My yak do"), Item("My yak", "does", "do")]
    ).reshape(2, 2)
    assert whole[0] - whole[1] == pytest.approx(part[0] - part[1], abs=1e-4)


@pytest.mark.parametrize(
    ("task", "sentence", "token"),
    [
        ("question_tense_subject", "my yak does read .", "decl"),
        ("question_tense_subject", "my yak read .", "past"),
        ("question_main_tense_aux", "my yak did read .", "past"),
    ],
)
def test_a_model_of_two_tasks_repeats_with_the_token_of_its_training(
    tmp_path, task, sentence, token
):
    model = load_model(store(tmp_path, task=task), device="cpu")
    implied, given = (
        scores(model, [Item(context, sentence, "my newt .")])
        for context in (sentence, f"{sentence} {token}")
    )
    np.testing.assert_equal(implied, given)


@pytest.mark.parametrize(
    "settings", [{"encoder": "Tree", "decoder": "Tree"}, {"task": "question_bracket"}]
)
def test_the_grammars_own_brackets_change_nothing(tmp_path, settings):
    model = load_model(store(tmp_path, **settings), device="cpu")
    plain = ("my yak does read .", "does my yak read ?", "doesn't my yak read ?")
    context, target, _ = (" ".join(bracketed(parse(text.split()))) for text in plain)
    expected = scores(model, [Item(*plain)])
    for texts in [(context, plain[1]), (plain[0], target), (f"[ [ {context} ] quest ]", target)]:
        np.testing.assert_equal(scores(model, [Item(*texts, plain[2])]), expected)


@pytest.mark.parametrize("settings", [{}, {"decoder": "Tree"}, {"decoder": "Transformer"}])
def test_a_gpu_gives_the_cpus_scores(cuda, tmp_path, settings):
    file, items = store(tmp_path, **settings), read_list("question")
    on_gpu, on_cpu = (scores(load_model(file, device=device), items) for device in (cuda, "cpu"))
    np.testing.assert_allclose(on_gpu, on_cpu, rtol=1e-3)
