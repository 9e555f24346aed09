"""How a text starts, where its last word ends, and what follows it for a masked model."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from cogmodel import InputError
from cogmodel.pretrained.boundaries import start_tokens, token_sets
from cogmodel.pretrained.files import ModelFiles
from cogmodel.pretrained.language_model import LanguageModel
from cogmodel.pretrained.passes import WORD_END
from cogmodel.pretrained.scoring import choice_rows
from stimuli.choice import Item, ItemList, read_list
from tests.cogmodel.pretrained import plain

GPT2, BERT = "distilbert/distilgpt2", "distilbert/distilbert-base-uncased"


def p_target(model, items):
    logs = model.log_probabilities(choice_rows(model.files, ItemList(items, "list")).rows)
    return expit(logs[::2] - logs[1::2])


@pytest.mark.slow
def test_a_verb_with_a_suffix_can_beat_its_stem(transformers):
    model, theirs = LanguageModel(GPT2), transformers.AutoModelForCausalLM.from_pretrained(GPT2)
    tokenizer = model.files.tokenizer
    known = Item("The man near the cars", "yawns", "yawn")
    assert p_target(model, [known]) == pytest.approx([0.9699], abs=1e-4)

    context = "Every morning the old athlete"
    assert tokenizer.tokenize(" swims") == [*tokenizer.tokenize(" swim"), "s"]
    target, rival = (plain.gpt2(theirs, tokenizer, context, verb) for verb in ("swims", "swim"))
    (found,) = p_target(model, [Item(context, "swims", "swim")])
    assert found == pytest.approx(expit(target - rival), abs=1e-4)
    assert found > 0.5


@pytest.mark.usefixtures("transformers")
def test_only_a_word_that_could_go_on_has_to_end():
    has_to = {"is": True, "42": True, "है": True, "is.": False, "is”": False, "是": False}
    items = ItemList([Item("It", choice, "x") for choice in has_to], "list")
    rows = choice_rows(ModelFiles(GPT2), items).rows
    ended = {p.text for row in rows for p in row.predictions if p.token == WORD_END}
    assert [2 * n in ended for n in range(len(items))] == list(has_to.values())


def word_continuations(tokenizer):
    return np.flatnonzero(~token_sets(tokenizer, len(tokenizer))[WORD_END]).tolist()


@pytest.mark.slow
def test_bytes_of_letters_carry_on_a_word_and_those_of_punctuation_do_not(transformers):
    tokenizer = transformers.AutoTokenizer.from_pretrained(GPT2)
    carry_on = set(word_continuations(tokenizer))
    expected = dict.fromkeys(["s", "7", "é", "ж", "ł", "ि"], True)
    expected |= dict.fromkeys([" s", " ж", ".", "\n", "”", "—", "«", "<|endoftext|>"], False)
    assert {text: tokenizer.encode(text)[0] in carry_on for text in expected} == expected


def made(transformers, words, template=None, decoder=None, **roles):
    from tokenizers import Tokenizer, models, processors

    numbers = {word: n for n, word in enumerate(words)}
    backend = Tokenizer(models.WordLevel(numbers, unk_token="a"))
    backend.add_special_tokens([word for word in words if word.startswith("<")])
    if template:
        specials = [(word, numbers[word]) for word in template.split() if word != "$A"]
        backend.post_processor = processors.TemplateProcessing(template, special_tokens=specials)
    if decoder:
        backend.decoder = decoder
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **roles)


def test_a_space_is_found_where_decoding_one_token_would_drop_it(transformers):
    from tokenizers import decoders

    tokenizer = made(transformers, ["a", "▁dog", "s", "▁", ","], decoder=decoders.Metaspace())
    assert tokenizer.convert_ids_to_tokens(word_continuations(tokenizer)) == ["a", "s"]


@pytest.mark.parametrize(
    ("specials", "template", "expected"),
    [
        (["<s>", "</s>"], "<s> $A </s>", ["<s>"]),
        (["<s>", "</s>"], "</s> $A", ["</s>"]),  # XGLM and BioGPT
        (["<s>", "</s>"], None, ["</s>"]),  # BLOOM
        (["<s>", "</s>"], "$A </s>", ["</s>"]),
        (["<|im_start|>", "<|im_end|>", "<|endoftext|>"], None, ["<|endoftext|>"]),  # for chat
        (["<s>"], None, ["<s>"]),
        ([], None, []),
    ],
)
def test_how_a_text_starts(transformers, specials, template, expected):
    roles = dict(zip(("bos_token", "eos_token"), specials, strict=False))
    tokenizer = made(transformers, ["a", *specials], template, **roles)
    assert tokenizer.convert_ids_to_tokens(list(start_tokens(tokenizer))) == expected


def test_a_masked_model_reads_what_comes_after(tiny):
    files = ModelFiles(tiny("bert", "MaskedLM")[0])
    table = pd.DataFrame(
        [
            ["the key", "is", "are", "lost."],
            ["a dog", "is", "are", ""],
            ["the keys", "are", "is", "."],
            ["", "sleep.", "sleeps.", ""],
        ],
        columns=["context", "target", "rival", "Spillover"],
    )
    scoring = choice_rows(files, read_list(table, {"after": "Spillover"}))
    assert [
        " ".join(files.tokenizer.convert_ids_to_tokens(r.tokens[1:-1])) for r in scoring.rows
    ] == [
        "the key [MASK] lost .",
        "a dog [MASK] [MASK] .",
        "the keys [MASK] .",
        *("[MASK] .", "sleep [MASK]", "sleeps [MASK]"),
    ]
    assert "“lost.”" in scoring.remarks
    assert "“[MASK] .”" in scoring.remarks

    twice = pd.concat([table, table[:1].assign(Spillover="old.")])
    with pytest.raises(InputError, match="another text in 'after'"):
        choice_rows(files, read_list(twice, {"after": "Spillover"}))


def test_distilbert_scores_as_the_fill_mask_pipeline_does(transformers):
    fill = transformers.pipeline("fill-mask", BERT, device="cpu")
    context, expected = "The label on the bottles", []
    for masks in (
        fill(f"{context} [MASK] [MASK].", targets=["is", "are"])[0],
        fill(f"{context} [MASK] peeling off.", targets=["is", "are"]),
    ):
        scores = {one["token_str"]: one["score"] for one in masks}
        expected.append(scores["is"] / (scores["is"] + scores["are"]))
    model = LanguageModel(BERT)
    found = [
        p_target(model, [Item(context, "is", "are", {"after": a})]) for a in ("", "peeling off.")
    ]
    np.testing.assert_allclose(np.ravel(found), expected, atol=1e-4)
