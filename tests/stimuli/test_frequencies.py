import sys

import numpy as np
import pytest

from stimuli import InputError
from stimuli.frequencies import word_frequencies

wordfreq = pytest.importorskip("wordfreq", reason="needs the lm extra")


def test_a_word_has_its_frequency_whatever_its_case_and_punctuation():
    zipf, log_probability, known = word_frequencies(["the", "“Deer,", "deer", "blorfle", "—"])
    assert list(zipf) == [7.73, *[wordfreq.zipf_frequency("deer", "en")] * 2, 0, 0]
    assert log_probability / np.log(10) + 9 == pytest.approx(zipf, abs=0.01)
    assert list(known) == [True, True, True, False, False]


def test_a_segment_has_the_product_of_its_words_probabilities():
    whole, *words = word_frequencies(["the — deer", "the", "deer"]).log_probability
    assert whole == pytest.approx(sum(words))
    assert word_frequencies([]).zipf.shape == (0,)


@pytest.mark.parametrize(("language", "word"), [("nl", "het"), ("NL-be", "het"), ("no", "ikke")])
def test_the_language_decides(language, word):
    assert word_frequencies([word], language).zipf[0] > 6.5 > word_frequencies([word]).zipf[0]


@pytest.mark.parametrize("language", ["af", "gsw", "Klingon", ""])
def test_no_related_language_stands_in(language):
    with pytest.raises(InputError, match=f"language {language!r}"):
        word_frequencies(["die"], language)


@pytest.mark.parametrize(("package", "language"), [("wordfreq", "en"), ("jieba", "zh")])
def test_a_missing_package_is_one_error(monkeypatch, package, language):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(InputError, match="pip install"):
        word_frequencies(["猫"], language)
