import shutil
import unicodedata

import pytest

from stimuli import languages
from stimuli.io.errors import InputError
from stimuli.languages import installed, load_language
from stimuli.phrase.trials import COLOURS, ORDINALS, SHAPES, Trial

PICTURE = "green-ball blue-ball " * 4


@pytest.fixture
def add_language(tmp_path, monkeypatch):
    """Install the English file with some changes as the language xx."""

    def add(changes):
        text = (folder / "en.toml").read_text(encoding="utf-8")
        for old, new in changes.items():
            text = text.replace(old, new)
        (folder / "xx.toml").write_text(text, encoding="utf-8")
        load_language.cache_clear()
        languages._meanings.cache_clear()

    folder = shutil.copytree(languages.FOLDER, tmp_path / "languages")
    monkeypatch.setattr(languages, "FOLDER", folder)
    yield add
    load_language.cache_clear()
    languages._meanings.cache_clear()


@pytest.mark.parametrize("code", installed())
def test_every_phrase_reads_back_as_the_english_trial(code):
    phrases = load_language(code).phrases
    assert len(phrases) == len(ORDINALS) * len(COLOURS) * len(SHAPES)
    for english, text in phrases.items():
        assert Trial.parse(f" {text.upper()} ", PICTURE) == Trial.parse(" ".join(english), PICTURE)


@pytest.mark.parametrize("code", installed())
def test_a_built_in_language_has_every_text(code):
    assert load_language(code).texts.keys() == load_language("en").texts.keys()


def test_dutch():
    phrases = load_language("nl").phrases
    assert phrases["second", "blue", "ball"] == "tweede blauwe bal"
    assert phrases["seventh", "red", "triangle"] == "zevende rode driehoek"


@pytest.mark.parametrize(
    ("phrase", "message"),
    [
        ("tweede paarse bal", "blauwe, groene, rode"),
        ("tweede blauwe ball", "as in 'tweede blauwe bal'"),
        ("second purple ball", "unknown colour 'purple'"),
    ],
)
def test_a_faulty_phrase_is_explained_in_its_own_words(phrase, message):
    with pytest.raises(InputError, match=message):
        Trial.parse(phrase, PICTURE)


def test_one_more_file_gives_another_word_order_and_agreement(add_language):
    add_language(
        {
            "{colour} {shape}": "{shape} {colour}",
            '"second"': '"deuxième"',
            '"blue"': '"bleue"',
            '"ball"': '"balle"',
            "[texts]": '[agreement.triangle]\nblue = "bleu"\n[texts]',
        }
    )
    assert load_language("xx").phrases["second", "blue", "triangle"] == "deuxième triangle bleu"
    typed = unicodedata.normalize("NFD", "Deuxième balle bleue")
    assert Trial.parse(typed, PICTURE) == Trial.parse("second blue ball", PICTURE)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({'red = "red"': ""}, "colour.red is missing"),
        ({"{done}": "{klaar}"}, "same blanks"),
        ({"{done}": "{done"}, "brace"),
        ({'"green"': '"blue"'}, "read the same"),
        ({"format_version = 1": "format_version = 2"}, "Upgrade cogmodel"),
    ],
)
def test_a_faulty_language_file_is_named(add_language, changes, message):
    add_language(changes)
    with pytest.raises(InputError, match=f"xx.toml: .*{message}"):
        load_language("xx")
