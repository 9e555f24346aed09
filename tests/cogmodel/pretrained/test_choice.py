import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from cogmodel import InputError, load_results
from cogmodel.pretrained.files import ModelFiles
from cogmodel.pretrained.language_model import LanguageModel
from cogmodel.pretrained.passes import READS_TREES, causal_row, merged
from cogmodel.pretrained.scoring import choice_rows
from simulations.pretrained import simulate
from simulations.pretrained.__main__ import main
from stimuli.choice import Item, ItemList
from tests.cogmodel.pretrained import plain

ITEMS = ItemList(
    [
        Item("the key to the cabinets", "is", "are"),
        Item("the key to the cabinet", "was sleeping to the old dog .", "are lost"),
        Item("the keys", "are", "are old"),
        Item("", "dogs sleep .", "a dog sleep ."),
    ],
    "list",
)
CHOICES = [(item, choice) for item in ITEMS for choice in (item.target, item.rival)]
WITHOUT_TREES = [
    *("mamba", "falcon_mamba", "jamba", "rwkv", "recurrent_gemma"),
    *("openai-gpt", "bloom", "gpt_neo", "mpt"),
]
KINDS = [("gpt2", "CausalLM"), ("llama", "CausalLM"), ("bert", "MaskedLM"), ("t5", "Seq2SeqLM")]


def scores(folder, items=ITEMS, **options):
    model = LanguageModel(folder, **options)
    return model.log_probabilities(choice_rows(model.files, items).rows)


@pytest.mark.parametrize(
    ("architecture", "settings"),
    [
        *((name, {}) for name in [*sorted(READS_TREES), *WITHOUT_TREES]),
        ("mistral", {"sliding_window": 3}),
        ("gemma2", {"sliding_window": 12, "final_logit_softcapping": 1.0}),
    ],
)
def test_a_causal_model_scores_as_if_it_read_each_text_alone(tiny, architecture, settings):
    folder, theirs, tokenizer = tiny(architecture, **settings)
    model = LanguageModel(folder)
    model.files.tokenizer = tokenizer  # Qwen would bring its own.
    expected = [plain.causal(theirs, tokenizer, item, choice) for item, choice in CHOICES]
    found = model.log_probabilities(choice_rows(model.files, ITEMS).rows)
    np.testing.assert_allclose(found, expected, atol=2e-4)

    prompts = [[f"the old dog to a {end}" for end in ("key is lost", "dog", "key was old")]] * 2
    logs = torch.tensor([plain.causal(theirs, tokenizer, ITEMS.items[-1], t) for t in prompts[0]])
    np.testing.assert_allclose(
        np.log([*model.choose(prompts)]), [logs.log_softmax(0)] * 2, atol=2e-4
    )


@given(st.lists(st.lists(st.integers(0, 2), min_size=2, max_size=40).map(tuple), min_size=1))
def test_each_prediction_in_a_tree_sees_just_its_own_past(texts):
    texts += [(n % 3, *text) for n, text in enumerate(texts * 3)]
    rebuilt = [text[:1] for text in texts]
    for row in merged([causal_row(t, 1, n) for n, t in enumerate(texts)], trees=True):
        for place, token, text in row.predictions:
            seen = [n for n in range(place + 1) if row.ends[n] > place]
            assert tuple(row.tokens[n] for n in seen) == rebuilt[text]
            assert [row.positions[n] for n in seen] == list(range(len(seen)))
            rebuilt[text] += (token,)
    assert rebuilt == texts


@pytest.mark.parametrize("architecture", ["bert", "roberta", "mobilebert", "deberta-v2"])
def test_a_masked_model_masks_each_token_with_the_rest_of_its_word(tiny, architecture):
    folder, theirs, tokenizer = tiny(architecture, "MaskedLM")

    def at_first_mask(text, token):
        tokens = tokenizer.encode(text.replace("_", "[MASK]"))
        logits = theirs(torch.tensor([tokens])).logits[0, tokens.index(tokenizer.mask_token_id)]
        return logits.log_softmax(0)[tokenizer.convert_tokens_to_ids(token)].item()

    sleeping = [("_ _ .", "sleep"), ("sleep _ .", "##ing"), ("sleeping _", ".")]
    expected = [
        at_first_mask("the dog _ _ .", "sleeps"),
        sum(at_first_mask(f"the dog {text}", token) for text, token in sleeping),
    ]
    items = ItemList([Item("the dog", "sleeps", "sleeping."), *ITEMS], "list")
    np.testing.assert_allclose(scores(folder, items)[:2], expected, atol=1e-4)


@pytest.mark.parametrize(("architecture", "kind"), [*KINDS, ("mamba", "CausalLM")])
def test_a_gpu_gives_the_cpus_scores(cuda, tiny, architecture, kind):
    folder, *_ = tiny(architecture, kind)
    expected = scores(folder)
    np.testing.assert_allclose(scores(folder, device=cuda), expected, atol=2e-3)
    for precision in ("bfloat16", "float16"):
        np.testing.assert_allclose(scores(folder, device=cuda, precision=precision), expected, 0.1)


@pytest.mark.parametrize("precision", ["bfloat16", "float16"])
@pytest.mark.parametrize(("architecture", "kind"), KINDS)
def test_half_precision_is_close(tiny, architecture, kind, precision):
    folder, *_ = tiny(architecture, kind)
    full, half = scores(folder), scores(folder, precision=precision)
    assert 0 < np.abs(half / full - 1).max() < 0.1


def test_batches_shrink_until_they_fit_in_memory(tiny, monkeypatch):
    folder, *_ = tiny("bloom")
    expected, read, most = scores(folder), LanguageModel._read, 1

    def short_of_memory(self, batch, tokens):
        if len(batch) > most:
            raise torch.OutOfMemoryError
        return read(self, batch, tokens)

    monkeypatch.setattr(LanguageModel, "_read", short_of_memory)
    np.testing.assert_allclose(scores(folder), expected, atol=1e-4)
    most = 0
    with pytest.raises(InputError, match=r"does not fit .* --precision bfloat16"):
        scores(folder)


@pytest.mark.parametrize(
    ("item", "message"),
    [
        (Item("", "dogs sleep", "dog sleep", row=7), "row 7: .* has no start token"),
        (Item("the dog", "sleeps", "barks", row=7), "row 7: .* has no tokens for 'barks'"),
        (Item("the " * 300, "is", "are", row=7), "row 7: this item has 301 tokens"),
    ],
)
def test_an_item_that_a_model_cannot_score(tiny, item, message):
    files = ModelFiles(tiny("gpt2", bos=None)[0])
    with pytest.raises(InputError, match=message):
        choice_rows(files, ItemList([item], "list"))


def test_models_that_do_not_fit_the_task(tiny, tmp_path):
    with pytest.raises(InputError, match="not a trained masked language model"):
        LanguageModel(tiny("roberta", "SequenceClassification")[0])
    with pytest.raises(InputError, match="use --task choice"):
        simulate(tiny("bert", "MaskedLM")[0], task="phrase", out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_command_loads_each_model_once_on_all_cores(tiny, tmp_path, monkeypatch, capsys):
    folders = [tiny("gpt2")[0], tiny("bert", "MaskedLM")[0]]
    table = pd.DataFrame(ITEMS.table()).rename(columns={"context": "Start"}).assign(run="x")
    table.to_csv(tmp_path / "list.csv", index=False)
    threads, load = [], ModelFiles.load

    def counting_load(files, precision):
        threads.append(torch.get_num_threads())
        torch.set_num_threads(1)  # On a busy machine, threads would only wait for each other.
        return load(files, precision)

    monkeypatch.setattr(ModelFiles, "load", counting_load)
    words = ["--task", "choice", "--items", str(tmp_path / "list.csv"), "--column", "context=Start"]
    words += ["--jobs", "2", "--device", "cpu", "--out", str(tmp_path / "out"), "--model", *folders]
    assert (main(words), main(words), threads) == (0, 0, [2, 2])
    assert "Running 2 with torch on 2 cores" in capsys.readouterr().err

    results = load_results(tmp_path / "out")
    answers = results.answers[results.answers["model"] == "gpt2"]
    target, rival = np.exp(scores(folders[0]).reshape(-1, 2).T)
    assert (results.is_sample, results.items.items) == (False, ITEMS.items)
    assert list(answers)[:7] == ["model", "run", *ITEMS.columns, "run_in_list", "condition"]
    np.testing.assert_allclose(answers["p_target"], target / (target + rival), rtol=1e-4)
    np.testing.assert_allclose(answers["surprisal_rival"], -np.log2(rival), rtol=1e-4)
    assert results.summary["target"][0] == pytest.approx(100 * answers["p_target"].mean())

    table[1:].to_csv(tmp_path / "list.csv", index=False)
    assert main(words) == 2
    assert "its items (list.csv) differ" in capsys.readouterr().err


def test_files_tell_size_and_identity_without_loading(tiny, tmp_path):
    folder, theirs, tokenizer = tiny("gpt2")
    theirs.save_pretrained(tmp_path / "shards", max_shard_size="10KB")
    tokenizer.save_pretrained(tmp_path / "shards")
    before = ModelFiles(str(tmp_path / "shards")).hash
    theirs.transformer.ln_f.bias.data += 1
    theirs.save_pretrained(tmp_path / "shards", max_shard_size="10KB")
    assert ModelFiles(str(tmp_path / "shards")).hash != before
    assert ModelFiles(folder).size == theirs.num_parameters()


@pytest.mark.slow
@pytest.mark.usefixtures("transformers")
def test_agreement_probabilities_are_those_computed_elsewhere(reference):
    name = "distilbert/distilgpt2"
    expected = pd.read_csv(reference / "agreement" / "p_target.csv")[::13]
    items = ItemList(map(Item, expected["context"], expected["target"], expected["rival"]), "list")
    found = torch.tensor(scores(name, items)).view(-1, 2).softmax(dim=1)[:, 0]
    np.testing.assert_allclose(found, expected[name], atol=2e-4)


def test_the_limit_of_mpt_is_known(tiny):
    with pytest.raises(InputError, match="reads only 40"):
        choice_rows(ModelFiles(tiny("mpt")[0]), ItemList([Item("the " * 40, "is", "are")], "list"))
