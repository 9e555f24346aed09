"""A text's probability is the same alone, in any batch, and by a plain forward pass."""

from random import Random

import numpy as np
import pytest

from cogmodel.pretrained import language_model
from cogmodel.pretrained.language_model import LanguageModel
from cogmodel.pretrained.scoring import choice_rows
from stimuli.choice import Item, ItemList
from tests.cogmodel.pretrained import plain
from tests.cogmodel.pretrained.conftest import LIKE_BART

pytestmark = pytest.mark.slow

WORDS = ["the", "key", "keys", "is", "are", "old", "olds", "sleep", "sleeps", "sleeping", "losts"]
MODELS = [
    *((name, "CausalLM", plain.causal) for name in ("gpt2", "llama", "opt", "mpt", "mamba")),
    *((name, "MaskedLM", plain.masked) for name in ("bert", "roberta", "distilbert")),
    *((name, "Seq2SeqLM", plain.encoder_decoder) for name in ("t5", *LIKE_BART)),
]


def random_items(rng, count):
    """Few words and contexts, so that texts share beginnings and one is often another's prefix."""

    def text(least, most):
        return " ".join(rng.choices(WORDS, k=rng.randint(least, most)))

    contexts, items = ["", text(1, 2), text(3, 8), text(3, 8)], {}
    while len(items) < count:
        target, ending = text(1, 4), rng.choice(["", "", " ."])
        rival = rng.choice([text(1, 4), f"{target} {text(1, 2)}"])
        after = {"after": rng.choice(["", f"{text(1, 2)} ."])}
        if target != rival:
            items.setdefault(Item(rng.choice(contexts), target + ending, rival + ending, after))
    return list(items)


@pytest.mark.parametrize(("architecture", "kind", "alone"), MODELS, ids=[m[0] for m in MODELS])
def test_any_batch_gives_the_plain_forward_pass(tiny, monkeypatch, architecture, kind, alone):
    folder, theirs, tokenizer = tiny(architecture, kind)
    rng = Random(architecture)
    items = random_items(rng, 20)
    expected = {
        item: [alone(theirs, tokenizer, item, choice) for choice in (item.target, item.rival)]
        for item in items
    }
    for tokens_per_batch in (1, rng.randint(20, 100), 10_000):
        monkeypatch.setitem(language_model._TOKENS_PER_BATCH, "cpu", tokens_per_batch)
        model = LanguageModel(folder)
        for size in (1, rng.randint(2, 10), len(items)):
            some = ItemList(rng.sample(items, size), "list")
            found = model.log_probabilities(choice_rows(model.files, some).rows).reshape(-1, 2)
            np.testing.assert_allclose(found, [expected[item] for item in some], atol=3e-4)
