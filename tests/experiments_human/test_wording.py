"""A study's own texts, languages and scripts."""

import shutil
from pathlib import Path

import matplotlib
import numpy as np
import pytest

from experiments_human.screens import lettering
from experiments_human.screens.display import Stop, Text
from experiments_human.screens.lettering import load_font
from experiments_human.study.settings_file import read_settings
from stimuli.io.errors import InputError
from stimuli.languages import FOLDER
from tests.experiments_human.people import QUESTIONS, agreement_items, stored, words_on, write_study

DEJAVU = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
ARABIC = "هل توافق على المشاركة؟"


@pytest.fixture
def shaping():
    if not lettering.can_shape():
        pytest.skip("needs FriBiDi")


def ink(words, **options):
    picture = load_font(str(DEJAVU)).picture(Text((0, 0), words, 1, "#000000", **options), 40)
    return np.array(picture)[..., 3].astype(float)


def test_own_texts_come_from_the_folder_and_outlive_it(sit, choice_study, out):
    study = choice_study(
        'consent = "Agree?"\ninstructions = "how.txt"\ndebriefing = "why.txt"',
        how_txt="First {page}.\r\n---\r\nSecond page.",
        why_txt="Verbs.",
        en_toml='[texts]\ngo_on = "Next"',
    )
    sit(study, {"test 2": Stop()})
    shutil.rmtree(study)
    _, display = sit(None, resume=True)
    pages = [words_on(s)[1:3] for s in display.shown if s.name in ("instructions", "debriefing")]
    assert pages == [["First {page}.", "Next"], ["Second page.", "Next"], ["Verbs.", "Next"]]
    assert stored(out)[1]["consent"] == "Agree?"


def test_a_new_language_is_shown_and_its_phrases_are_stored_in_english(sit, tmp_path, out):
    german = (FOLDER / "en.toml").read_text(encoding="utf-8").replace('"ball"', '"Kugel"')
    study = write_study(tmp_path / "own", 'language = "de"', de_toml=german)
    sit(study, {"test 2": Stop()})
    (row,), _ = stored(out)
    assert (row["language"], row["phrase"][-4:], row["text"][-5:]) == ("de", "ball", "Kugel")


def test_a_language_needs_only_the_texts_that_are_shown(sit, choice_study):
    english = (FOLDER / "en.toml").read_text(encoding="utf-8")
    texts = english[english.index("[texts]") :].replace("answer_text", "# answer_text")
    assert sit(choice_study('language = "de"', de_toml=texts))[0].summary.complete
    with pytest.raises(InputError, match=r"de.toml: texts.answer_text is missing"):
        sit(choice_study(f'language = "de"\n{QUESTIONS}'), participant="008")


@pytest.mark.slow
def test_settings_named_after_their_language_are_no_language_file(sit, tmp_path):
    write_study(tmp_path, nl_toml='language = "nl"', en_toml="blocks = 2")
    assert sit(tmp_path / "nl.toml", {"consent": "decline"})[0].reason == "consent declined"
    assert sit(tmp_path / "en.toml", {"consent": "decline"})[0].reason == "consent declined"


@pytest.mark.parametrize(
    ("settings", "items", "message"),
    [
        (
            'consent = "你同意参加吗"',
            "",
            r"settings.toml: .*'consent'.*Noto Sans cannot draw 你 \(U\+4F60",
        ),
        ("", "9,filler,钥匙,is,are", "items.csv, row 12: the font Noto Sans cannot draw"),
        ("", f"9,filler,{'word ' * 80},is,are", "items.csv, row 12: .*too long for the screen"),
        ("", f"9,filler,A,{'word ' * 30},are", "items.csv, row 12: .*too long"),
        ('presentation = "self-paced"', f"9,filler,{'w' * 40},is,are", "row 12: .*too long"),
        (QUESTIONS.replace("Yes", "Yes " * 20), "", "settings.toml, row 12: .*too long"),
        ('consent = "ᠮᠣᠩᠭᠣᠯ"', "", "written downward"),
        ('font = "No Such Sans"', "", "no font called 'No Such Sans'"),
        ('font = "absent.ttf"', "", "absent.ttf is missing"),
    ],
    ids=range(9),
)
def test_what_cannot_be_shown_is_refused_before_anything_is_stored(
    sit, choice_study, out, settings, items, message
):
    with pytest.raises(InputError, match=message):
        sit(choice_study(settings, agreement_items() + items))
    assert not out.exists()


def test_arabic_names_a_font_that_has_it_and_then_runs(sit, choice_study, shaping):
    with pytest.raises(InputError, match=r"cannot draw.*such as"):
        sit(choice_study(f'consent = "{ARABIC}"'))
    assert sit(choice_study(f'consent = "{ARABIC}"\nfont = "dejavu sans"'))[0].summary.complete


@pytest.mark.parametrize("words", [ARABIC, "שלום", "क्या"])
def test_without_shaping_such_scripts_are_refused(monkeypatch, words):
    monkeypatch.setattr(lettering, "can_shape", lambda: False)
    with pytest.raises(InputError, match="FriBiDi"):
        load_font(str(DEJAVU)).check(Text((0, 0), words, 1, "#000000"))


def test_arabic_is_joined_and_runs_from_the_right(shaping):
    # Unicode's own joined forms of beh, teh and beh, forced to stand from left to right.
    joined = "\N{LEFT-TO-RIGHT OVERRIDE}\ufe90\ufe98\ufe91"
    assert np.array_equal(ink("\u0628\u062a\u0628"), ink(joined))
    columns = ink(ARABIC, paragraphs=True, width=30).sum(axis=0)
    assert columns[: len(columns) // 2].sum() == 0 < columns.sum()


def test_chinese_breaks_between_signs_but_not_before_punctuation():
    words = "你同意参加吗。" * 9
    for width in range(3, 12):
        lines = load_font(str(DEJAVU)).lines(Text((0, 0), words, 1, "#000000", width=width))
        assert ("".join(lines), len(lines) > 2) == (words, True)
        assert not any(line.startswith("。") for line in lines)


def test_an_empty_consent_file_does_not_bring_back_the_built_in_text(choice_study):
    with pytest.raises(InputError, match=r"consent\.txt, which is empty"):
        read_settings(choice_study('consent = "consent.txt"', consent_txt="\n"))
