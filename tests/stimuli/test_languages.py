import shutil
import tomllib
import unicodedata

import pytest

from stimuli import languages
from stimuli.io.errors import InputError
from stimuli.languages import installed, load_language, make_language
from stimuli.phrase import trials
from stimuli.phrase.objects import OUTLINES, PROPERTIES
from stimuli.phrase.trials import ORDINALS, Phrase, Trial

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
        trials._meanings.cache_clear()

    folder = shutil.copytree(languages.FOLDER, tmp_path / "languages")
    monkeypatch.setattr(languages, "FOLDER", folder)
    yield add
    load_language.cache_clear()
    trials._meanings.cache_clear()


def said(phrase, code, custom=""):
    return make_language(code, tomllib.loads(custom)).wording.say(Phrase.parse(phrase))


@pytest.mark.parametrize("code", installed())
def test_all_that_can_be_drawn_is_translated_and_reads_back(code):
    wording = load_language(code).wording
    assert list(wording.ordinal) == list(ORDINALS)
    assert set(wording.noun) == set(OUTLINES)
    assert set(wording.adjective) == {word for kind in PROPERTIES.values() for word in kind}
    meanings = wording.meanings().values()
    assert len(meanings) == 13 * (1 + 8 + 8 * 7) * 3
    for meaning in meanings:
        assert Phrase.parse(f" {wording.say(meaning).upper()} ") == meaning


@pytest.mark.parametrize("code", installed())
def test_a_built_in_language_has_every_text(code):
    assert load_language(code).texts.keys() == load_language("en").texts.keys()


@pytest.mark.parametrize(
    ("code", "phrase", "text"),
    [
        ("nl", "seventh red triangle", "zevende rode driehoek"),
        ("es", "second blue ball", "segunda bola azul"),
        ("es", "third red triangle", "tercer triángulo rojo"),
        ("es", "last small red ball", "última bola roja pequeña"),
        ("es", "first square", "primer cuadrado"),
        ("en", "second furry teddy_bear", "second furry teddy bear"),
    ],
)
def test_order_and_agreement(code, phrase, text):
    assert said(phrase, code) == text


def test_a_study_adds_words_and_their_gender():
    cow = 'format_version = 2\n[noun]\ncow = "vaca"\n'
    assert said("third red cow", "es", f'{cow}[gender]\ncow = "feminine"') == "tercera vaca roja"
    with pytest.raises(InputError, match=r"gender\.cow is missing"):
        said("third red cow", "es", cow)
    with pytest.raises(InputError, match=r"noun\.cow is missing"):
        said("third red cow", "es")


def test_a_file_of_format_1_keeps_its_own_grammar():
    old = """
        format_version = 1
        phrase = "{ordinal} {shape} {colour}"
        ordinal.second = "segundo"
        colour.red = "rojo"
        shape = {ball = "balón", triangle = "pirámide"}
        agreement.triangle = {second = "segunda", red = "roja"}
    """
    for code in ("es", "xx"):
        assert said("second red ball", code, old) == "segundo balón rojo"
        assert said("second red triangle", code, old) == "segunda pirámide roja"


@pytest.mark.parametrize(
    ("phrase", "message"),
    [
        ("tweede paarse bal", "as in 'tweede blauwe bal'"),
        ("segundo bola azul", "as in 'segunda bola azul'"),
        ("zweiter blauer Ball", "first, second, third"),
    ],
)
def test_a_faulty_phrase_is_explained_in_its_own_words(phrase, message):
    with pytest.raises(InputError, match=message):
        Trial.parse(phrase, PICTURE)


def test_one_more_file_gives_another_word_order_and_agreement(add_language):
    genders = '[gender]\nball = "f"\ntriangle = "m"\nsquare = "m"\n'
    add_language(
        {
            "{adjectives} {noun}": "{noun} {adjectives}",
            '"second"': '"deuxième"',
            '"blue"': '"bleu"',
            '"ball"': '"balle"',
            "[texts]": f'{genders}[agreement.f]\nblue = "bleue"\n[texts]',
        }
    )
    assert said("second blue triangle", "xx") == "deuxième triangle bleu"
    typed = unicodedata.normalize("NFD", "Deuxième balle bleue")
    assert Trial.parse(typed, PICTURE) == Trial.parse("second blue ball", PICTURE)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({'red = "red"': "red = 3"}, "adjective.red must be a word"),
        ({"{adjectives}": "{noun}"}, "each blank"),
        ({"{done}": "{klaar}"}, "same blanks"),
        ({"{done}": "{done"}, "brace"),
        ({'"green"': '"blue"'}, "read the same"),
        ({"format_version = 2": "format_version = 3"}, "Upgrade cogmodel"),
    ],
)
def test_a_faulty_language_file_is_named(add_language, changes, message):
    add_language(changes)
    with pytest.raises(InputError, match=f"xx.toml: .*{message}"):
        load_language("xx")
