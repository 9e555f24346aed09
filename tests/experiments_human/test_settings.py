import json
import unicodedata
from pathlib import Path

import pytest

from experiments_human.keys import key_name
from experiments_human.study.settings_file import (
    given_settings,
    make_settings,
    read_settings,
    settings_text,
)
from stimuli.io.errors import InputError


def read(tmp_path, text):
    path = tmp_path / "settings.toml"
    path.write_bytes(text.encode())
    return make_settings(**read_settings(path))


def test_written_settings_read_back_the_same(tmp_path):
    for settings in (make_settings(), make_settings(consent='Één "regel"\n\nen nog één', blocks=3)):
        assert read(tmp_path, settings_text(settings)) == settings


def test_the_settings_of_a_released_session_are_still_read(tmp_path):
    (sidecar,) = (Path(__file__).parents[1] / "fixtures/lab-format-1/data").glob("*.json")
    old = json.loads(sidecar.read_text(encoding="utf-8"))["settings"]
    settings = read(tmp_path, "".join(f"{name} = {json.dumps(old[name])}\n" for name in old))
    own = {name: old[name] for name in old if name not in ("yes_key", "no_key")}
    assert json.loads(json.dumps({name: getattr(settings, name) for name in own})) == own


def test_a_file_as_notepad_saves_it(tmp_path):
    text = '\ufefflanguage = "NL"\r\nabsent_key = 9\r\nyes_key = "Y"\r\ntimeout_seconds = 5\r\n'
    assert read(tmp_path, text) == make_settings(
        language="nl", absent_key="9", yes_key="y", timeout_seconds=5.0
    )


def test_one_file_serves_several_modes_and_each_gets_only_its_own(tmp_path):
    (tmp_path / "settings.toml").write_text('yes_key = "Y"\nleft_key = "a"\nblocks = 2')
    verification, choice = (
        make_settings(**given_settings(tmp_path, mode=mode)) for mode in ("verification", "choice")
    )
    assert (verification.yes_key, choice.left_key, choice.blocks) == ("y", "a", 2)
    assert not hasattr(verification, "left_key")
    assert not hasattr(choice, "yes_key")


def test_loose_accents_are_composed(tmp_path):
    assert read(tmp_path, unicodedata.normalize("NFD", 'consent = "één"')).consent == "één"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("timeout = 5", "Did you mean timeout_seconds"),
        ("fixation_seconds = 500", "from 0 to 10, not 500"),
        ("fixation_seconds = nan", "from 0 to 10"),
        ("\nfixation_seconds = 0,5", r"line 2.*point in numbers"),
        ("language = nl", "line 1.*quotes"),
        ('language = "xx"', "en, es, nl"),
        ("blocks = 0", "whole number"),
        ('fullscreen = "no"', "true or false"),
        ('absent_key = "left"', "'left' is used for two things"),
        ('absent_key = "escape"', "unknown absent_key"),
        ("position_keys = [1, 2]", "3 to 12 values"),
        ('green = "#1F4FD8"', "used for two things"),
        ('blue = "blue"', "such as #"),
        ('group = " "', "group must be"),
        ('consent = "consent.docx"', "plain text"),
        ('instructions = "absent.txt"', "absent.txt: there is no such file"),
        ('presentation = "fast"', "whole, word-by-word, self-paced"),
        ("format_version = 2", "Upgrade cogmodel"),
        pytest.param(f'consent = "{"x" * 20_001}"', "20,000", id="long consent"),
    ],
)
def test_bad_settings_name_the_file_and_the_remedy(tmp_path, text, message):
    with pytest.raises(InputError, match=f"settings.toml: .*{message}"):
        read(tmp_path, text)


def test_a_digit_has_one_name():
    assert {key_name(symbol) for symbol in ("_1", "NUM_1", "NUM_END")} == {"1"}
    assert [key_name(symbol) for symbol in ("LEFT", "NUM_LEFT", "END")] == ["left", "4", "end"]
