"""A word's surprisal is the same alone, in any batch, and by plain forward passes."""

from random import Random

import numpy as np
import pandas as pd
import pytest
import torch

from cogmodel.pretrained import language_model, passes
from cogmodel.pretrained.language_model import LanguageModel
from cogmodel.pretrained.surprisal import sentence_scoring
from stimuli import InputError
from stimuli.choice import Item
from stimuli.reading import Sentence, SentenceList
from tests.cogmodel.pretrained import plain

WORDS = ["the", "key", "keys", "is", "are", "old", "olds", "sleep", "sleeps", "sleeping", "losts"]


def scored(model, *sentences):
    """A row per sentence, at position 0, and per word."""
    listed = SentenceList([Sentence(s) if isinstance(s, str) else s for s in sentences], "list")
    scoring = sentence_scoring(model.files, listed)
    return pd.DataFrame(scoring.record(model.log_probabilities(scoring.rows)).answers)


def random_texts(rng, count, lengths):
    """Few words, so that texts share beginnings and one is often another's prefix."""
    texts = [" ".join(rng.choices(WORDS, k=rng.randint(*lengths))) for _ in range(count)]
    prefixes = [" ".join(text.split()[: rng.randint(1, 3)]) for text in texts[::2]]
    return list(dict.fromkeys([*texts, *prefixes, *(f"{text}." for text in texts[::3])]))


@torch.no_grad()
def by_plain_passes(model, tokenizer, text, visible=lambda tokens: tokens):
    """The formula as it is written, with a pass for each token. The whole sentence comes first."""
    attached = tokenizer.convert_tokens_to_ids(["##s", "##ing", "."])

    def following(tokens):
        logits = model(torch.tensor([visible(tokens)]), use_cache=False).logits[0, -1]
        return logits.double().softmax(0)

    def boundary(tokens):
        return 1 - following(tokens)[attached].sum() - following(tokens)[len(tokenizer) :].sum()

    tokens, bits = [tokenizer.bos_token_id], []
    for word in text.split():
        probability = 1 / boundary(tokens)
        for token in tokenizer.encode(word, add_special_tokens=False):
            probability *= following(tokens)[token]
            tokens.append(token)
        bits.append(-float((probability * boundary(tokens)).log2()))
    return [sum(bits), *bits]


@pytest.mark.slow
@pytest.mark.parametrize("architecture", ["gpt2", "llama", "mpt", "bert"])
def test_any_batch_gives_the_plain_forward_pass(tiny, monkeypatch, architecture):
    is_masked = architecture == "bert"
    folder, theirs, tokenizer = tiny(architecture, "MaskedLM" if is_masked else "CausalLM")
    rng = Random(architecture)
    texts = random_texts(rng, 6, (1, 6))
    if is_masked:
        texts = sorted({f"{text.rstrip('.')}." for text in texts})
        expected = {
            text: [-plain.masked(theirs, tokenizer, Item("", text, ""), text) / np.log(2)]
            + [np.nan] * len(text.split())
            for text in texts
        }
    else:
        expected = {text: by_plain_passes(theirs, tokenizer, text) for text in texts}
    for tokens_per_batch in (1, rng.randint(20, 100), 10_000):
        monkeypatch.setitem(language_model._TOKENS_PER_BATCH, "cpu", tokens_per_batch)
        model = LanguageModel(folder)
        for size in (1, rng.randint(2, 5), len(texts)):
            some = rng.sample(texts, size)
            found = scored(model, *some)
            np.testing.assert_allclose(
                found["surprisal"], [bits for text in some for bits in expected[text]], atol=3e-4
            )
            assert ((found["why_missing"] != "") == found["surprisal"].isna()).all()


@pytest.mark.slow
def test_a_long_text_is_read_in_overlapping_windows(tiny):
    folder, theirs, tokenizer = tiny("gpt2", max_position_embeddings=8)
    text, short = " ".join(Random(1).choices(WORDS, k=20)), "the key is"

    def window(tokens):
        dropped = max(0, 4 * -(-len(tokens) // 4) - 8)
        return [tokens[0], *tokens[1 + dropped :]]

    expected = [
        bits for t in (text, short) for bits in by_plain_passes(theirs, tokenizer, t, window)
    ]
    found = scored(LanguageModel(folder), text, short)
    np.testing.assert_allclose(found["surprisal"], expected, atol=3e-4)


@pytest.mark.slow
def test_a_model_with_a_long_window_keeps_the_whole_context(tiny, monkeypatch):
    model, text = LanguageModel(tiny("llama")[0]), " ".join(Random(2).choices(WORDS, k=20))
    at_once = scored(model, text, "the key")
    monkeypatch.setattr(passes, "LONG_ROW", 6)
    pd.testing.assert_frame_equal(scored(model, text, "the key"), at_once, atol=3e-4)


@pytest.mark.slow
def test_a_segment_has_the_sum_of_its_words_unless_it_cuts_a_token(tiny):
    model, text = LanguageModel(tiny("gpt2")[0]), "the old key is lost"
    whole, the, old, key, verb, lost = scored(model, text)["surprisal"]
    for segments, expected in {
        "the old key|is lost": [whole, the + old + key, verb + lost],
        "the|old k|ey|is|lost": [whole, the, np.nan, np.nan, verb, lost],
    }.items():
        found = scored(model, Sentence(text, {"segments": segments}))["surprisal"]
        np.testing.assert_allclose(found, expected, atol=3e-4)


@pytest.mark.slow
def test_what_has_no_score_is_missing_with_its_reason(tiny):
    def missing(folder, *texts):
        found = scored(LanguageModel(folder), *texts)
        assert ((found["why_missing"] != "") == found["surprisal"].isna()).all()
        return list(np.flatnonzero(found["surprisal"].isna()))

    assert missing(tiny("gpt2")[0], "the zebra is", "the \u200b key") == [0, 2, 4, 6]
    assert missing(tiny("llama", bos=None)[0], "the keys are", "old") == [0, 1, 4, 5]
    masked = tiny("bert", "MaskedLM", max_position_embeddings=6)[0]
    assert missing(masked, "zebra", "the", "a b a a a") == [0, 1, 3, *range(4, 10)]
    assert missing(masked, "a a a a a") == [*range(6)]
    with pytest.raises(InputError, match="encoder-decoder"):
        missing(tiny("t5", "Seq2SeqLM")[0], "the key")


@pytest.mark.slow
def test_real_sentences_get_the_independently_computed_surprisals(transformers, reference):
    table = pd.read_csv(reference / "reading" / "surprisal.csv.gz", keep_default_na=False)
    texts = table.drop_duplicates("sentence").groupby("set").sample(3, random_state=0)["sentence"]
    expected = table.set_index("sentence").loc[texts]
    for name in ("distilbert/distilgpt2", "openai-community/gpt2"):
        found = scored(LanguageModel(name), *texts).query("position > 0")
        np.testing.assert_allclose(found["surprisal"], expected[name], atol=1e-3)
