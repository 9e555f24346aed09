"""Generated data and scores stay as they were first made, bit for bit."""

from hashlib import sha256
from random import Random

import pytest

from stimuli.syntax import SPLITS, Sizes, generate
from stimuli.syntax.choices import choices
from stimuli.syntax.metrics import score

COLUMNS = ["full", "pos", "key", "fronted", "deleted", "main_verb", "number", "subject"]
HASHES = {
    "passive": ("21172f0c5b89", "e4b0b353306b"),
    "question": ("c98483cdd3b9", "5a4da497afe2"),
    "question_main": ("eb126340a855", "aaec7302c76a"),
    "question_first": ("6964ae6898c2", "14c67a72bdbe"),
    "question_bracket": ("e50cbd5242f5", "4343f7445fdc"),
    "tense": ("20fab6cf71d0", "07309261f967"),
    "tense_subject": ("42ee03de98f8", "7973eac8e4e5"),
    "tense_recent": ("4ae778e14345", "f37b2cb5977d"),
    "tense_aux": ("20177f493f87", "e0ab9a6d7f98"),
    "tense_aux_subject": ("c579a5642ee5", "e03ed4c74688"),
    "tense_bracket": ("620b9457fc4e", "cbd3f001382a"),
    "question_tense_subject": ("ca714f9edc70", "5a4da497afe2"),
    "question_tense_aux_subject": ("e2960031266a", "5a4da497afe2"),
    "question_main_tense": ("51b0a191bcbd", "07309261f967"),
    "question_main_tense_aux": ("05e30ebca7de", "e0ab9a6d7f98"),
}
VERSION_2 = {
    "passive": "2ba3bcbba028",
    "question": "03ee05d59cc9",
    "question_main": "fab3e206eeea",
    "question_first": "fab3e206eeea",
    "question_bracket": "03ee05d59cc9",
    "tense": "aacd52a73144",
    "tense_subject": "2ad0910fb055",
    "tense_recent": "2ad0910fb055",
    "tense_aux": "77f972a780b3",
    "tense_aux_subject": "08499d4a9335",
    "tense_bracket": "aacd52a73144",
    "question_tense_subject": "201e2d51a0d3",
    "question_tense_aux_subject": "62b9cb5fe65d",
    "question_main_tense": "8f2a7a436ab1",
    "question_main_tense_aux": "7ffdc3e9a8d6",
}
CHOICES = {"question": "d8c8bd9d8154", "tense": "295df2647450"}


def digest(value):
    return sha256(repr(value).encode()).hexdigest()[:12]


def hashes(task, version):
    """Of the data, and of the scores of gen outputs in which one word is from the input."""
    data, rng = generate(task, 3, Sizes(300, 20, 300, 60), data_version=version), Random(0)
    outputs = []
    for example in data.gen:
        place = int(rng.random() * len(example.target))
        word = example.input[int(rng.random() * len(example.input))]
        outputs.append((*example.target[:place], word, *example.target[place + 1 :]))
    scored = score([e.input for e in data.gen], [e.target for e in data.gen], outputs)
    splits = [[tuple(example) for example in getattr(data, split)] for split in SPLITS]
    return digest((splits, data.vocabulary)), digest(scored[COLUMNS].to_csv(lineterminator="\n"))


@pytest.mark.parametrize("task", HASHES)
def test_data_and_scores(task):
    assert hashes(task, 1) == HASHES[task]


@pytest.mark.parametrize("task", VERSION_2)
def test_inputs_of_version_2(task):
    data = generate(task, 3, Sizes(6000, 20, 300, 60), data_version=2)
    assert digest([getattr(data, split).inputs for split in SPLITS]) == VERSION_2[task]


@pytest.mark.parametrize("task", CHOICES)
def test_choices_for_pretrained_models(task):
    plain = {kind: list(map(tuple, own)) for kind, own in choices(task, 10, 0).items()}
    assert digest(plain) == CHOICES[task]
