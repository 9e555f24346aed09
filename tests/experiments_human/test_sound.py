"""Recordings of items and texts, and the study for children, at a display without a window."""

import json
import shutil

import numpy as np
import pytest
import soundfile
from PIL import Image

from experiments_human import check_study
from experiments_human.__main__ import main
from experiments_human.screens import recordings
from experiments_human.screens.display import Press, Stop, Text
from experiments_human.study import children, media
from experiments_human.study.settings_file import given_settings, make_settings
from experiments_human.study.study import load_study
from stimuli.io.errors import InputError
from stimuli.languages import installed
from stimuli.phrase import read_items
from tests.experiments_human.people import stored, words_on, write_study, write_tone

ITEMS = "context,target,rival,audio\n" + "".join(f"Key {n},is,are,sounds/{n}.wav\n" for n in "123")


@pytest.fixture
def spoken(choice_study):
    """Three sentence choices, each with a recording of two seconds."""

    def write(settings="", items=ITEMS):
        study = choice_study(settings, items)
        for number in (1, 2, 3):
            write_tone(study / f"sounds/{number}.wav", seconds=2, pitch=200 * number)
        return study

    return write


def trial_screens(display):
    return [screen for screen in display.shown if screen.name.startswith("test")]


@pytest.mark.parametrize(("writing", "is_written"), [("texts", False), ("all", True)])
def test_each_item_plays_its_own_recording(sit, spoken, out, writing, is_written):
    _, display = sit(spoken(f'writing = "{writing}"'))
    for row, screen in zip(stored(out)[0], trial_screens(display), strict=True):
        assert screen.sound.file.name == f"{row['context'][-1]}.wav"
        assert (row["context"] in words_on(screen), row["replays"]) == (is_written, "0")
    assert sum(bool(screen.sound) for screen in display.shown) == 3


@pytest.mark.parametrize(("during", "response", "rt"), [("true", "f", 0.5), ("false", "j", 2.5)])
def test_an_answer_during_the_sound_counts_only_if_allowed(sit, spoken, out, during, response, rt):
    presses = [Press(0.5, key="f"), Press(2, key="j")]
    _, display = sit(spoken(f"answer_during_sound = {during}"), {"test 1": presses})
    by_key = {choice.key: choice.response for choice in trial_screens(display)[0].choices}
    row = stored(out)[0][0]
    assert (row["response"], float(row["rt"])) == (by_key[response], pytest.approx(rt))


def test_replays_are_counted_and_do_not_restart_the_clock(sit, spoken, out):
    presses = [Press(1, key="r"), Press(0.1, key="r"), Press(3, key="r"), Press(1, key="f")]
    _, display = sit(spoken(), {"test 2": presses})
    rows = stored(out)[0]
    assert [row["replays"] for row in rows] == ["0", "2", "0"]
    assert (float(rows[1]["rt"]), len(display.replayed)) == (pytest.approx(5.1), 2)


def test_replays_can_be_turned_off_and_never_take_an_answers_key(sit, spoken, out):
    _, display = sit(spoken("replay = false"))
    assert {len(screen.choices) for screen in trial_screens(display)} == {2}
    sit(spoken('left_key = "r"'), {"test 1": Press(1, key="r")}, "008")
    assert (stored(out)[0][0]["replays"], stored(out)[0][0]["rt"]) == ("0", "1.0000")


def test_the_deadline_counts_from_the_end_of_the_recording(sit, spoken):
    _, display = sit(spoken("timeout_seconds = 1.5"), {"test": None}, trials_only=True)
    cross, recording, deadline, feedback, two_answers, closing = 0.5, 2, 1.5, 1.5, 2 * 1.8, 1
    assert display.time == pytest.approx(
        cross + recording + deadline + feedback + two_answers + closing
    )


def test_a_session_keeps_the_recordings_that_it_began_with(sit, spoken, out):
    study = spoken()
    first = (study / "sounds/1.wav").read_bytes()
    sit(study, {"test 1": Stop()})
    write_tone(study / "sounds/1.wav", pitch=999)
    sit(study, participant="001")
    shutil.rmtree(study)
    outcome, display = sit(None, resume=True)
    played = {screen.sound.file.name: screen.sound.file for screen in trial_screens(display)}
    assert outcome.summary.complete
    assert played["1.wav"].read_bytes() == first
    assert len(list(out.glob("materials/*/sounds/1.wav"))) == 2
    assert str(study.parent) not in json.dumps(stored(out)[1])


def test_an_earlier_sessions_own_audio_column_stays_unplayed(sit, spoken, out):
    sit(spoken(), {"test 2": Stop()})
    (sidecar,) = out.glob("data/*.json")
    notes = json.loads(sidecar.read_text())
    del notes["settings"]["media"]
    sidecar.write_text(json.dumps(notes))
    outcome, display = sit(None, resume=True)
    assert outcome.summary.complete
    assert not any(screen.sound for screen in display.shown)


def test_a_list_made_on_windows_finds_its_files_and_keeps_its_own_columns(sit, spoken, out):
    items = (
        "context,target,rival, Audio ,replays\nKey,is,are, Sounds\\1.WAV ,mine\nDoor,is,are,NA,\n"
    )
    _, display = sit(spoken(items=items))
    rows = {row["context"]: row for row in stored(out)[0]}
    assert [rows["Key"][name] for name in ("replays", "item_replays")] == ["0", "mine"]
    assert rows["Door"]["replays"] == ""
    assert sorted("Door" in words_on(screen) for screen in trial_screens(display)) == [False, True]


@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "mp3"])
def test_a_recording_has_its_length_in_any_format(tmp_path, suffix):
    sound = recordings.sound_of(write_tone(tmp_path / f"a.{suffix}", seconds=1.25, rate=44_100))
    assert sound.seconds == pytest.approx(1.25, abs=0.001)


def test_texts_are_spoken_page_by_page_and_feedback_is_heard_out(sit, spoken):
    items = ITEMS.replace("audio\n", "audio,condition\n").replace("1.wav", "1.wav,practice")
    study = spoken('instructions = "One\\n---\\nTwo"', items)
    for name in ("Instructions", "instructions_2", "right", "wrong"):
        write_tone(study / f"spoken/{name}.wav", seconds=3)
    _, display = sit(study, {"instructions": ["replay", "go_on"]})
    pages = [screen for screen in display.shown if screen.name == "instructions"]
    assert [page.sound.file.stem for page in pages] == ["Instructions", "instructions_2"]
    assert [words_on(page)[1] for page in pages] == ["One", "Two"]
    assert display.replayed == [pages[0].sound.file]
    (feedback,) = (screen for screen in display.shown if screen.name in ("right", "wrong"))
    assert feedback.sound.file.stem == feedback.name


def test_made_up_practice_and_examples_borrow_the_recording_of_their_phrase(sit, tmp_path, out):
    listed = read_items()[::12]
    rows = "".join(f"{t.phrase},{t.picture_text},{t.phrase}.wav\n" for t in listed)
    study = write_study(tmp_path / "own", "", f"phrase,picture,audio\n{rows}")
    for trial in listed:
        write_tone(study / f"{trial.phrase}.wav")
    _, display = sit(study)
    practice = stored(out, "practice")[0]
    assert [row["audio"] for row in practice] == [f"{row['phrase']}.wav" for row in practice]
    assert len(practice) == 6
    assert all(screen.sound for screen in display.shown if screen.name.startswith("example"))


def silence(path):
    soundfile.write(path, np.zeros(800), 8000)


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("sounds/2.wav", lambda path: path.unlink(), r"row 3: there is no recording .*2\.wav"),
        ("sounds/2.wav", lambda path: path.write_text("RIFF"), "row 3: .*cannot be read"),
        ("sounds/2.wav", lambda path: path.write_bytes(b""), "row 3: .*cannot be read"),
        ("sounds/3.wav", silence, "row 4: .*silent"),
        ("sounds/1.wav", lambda path: write_tone(path, 181, 8000), "row 2: .*180 seconds"),
        ("sounds/1.wav", lambda path: write_tone(path, rate=192_000), "row 2: .*96 kHz"),
        ("sounds/1.wav", lambda path: path.open("w").truncate(51 * 2**20), "row 2: .*50 MB"),
        (
            "items.csv",
            lambda path: path.write_text(ITEMS.replace("sounds/3", "../3")),
            "row 4: .*outside",
        ),
        ("spoken/instruction.wav", write_tone, "named after no text"),
        ("spoken/instructions-2.wav", write_tone, "no page for"),
        ("spoken/assent.wav", write_tone, "never played"),
        ("spoken/start.m4a", lambda path: path.write_text("AAC"), "cannot be read"),
    ],
    ids=range(12),
)
def test_a_bad_recording_is_refused_before_anything_is_stored(
    sit, spoken, out, name, damage, message
):
    study = spoken()
    (study / name).parent.mkdir(exist_ok=True)
    damage(study / name)
    with pytest.raises(InputError, match=message):
        sit(study)
    assert not out.exists()


def test_a_study_has_a_limit_too_and_a_recording_no_other_pace(spoken, monkeypatch):
    with pytest.raises(InputError, match=r"row 2: .*own pace"):
        check_study(settings=spoken('presentation = "self-paced"'))
    monkeypatch.setattr(media, "MOST_MINUTES", 5 / 60)
    with pytest.raises(InputError, match=r"row 4: with 3\.wav.*past the limit"):
        check_study(settings=spoken())


@pytest.fixture
def for_children(tmp_path, monkeypatch):
    """As `--write-defaults --children` writes it, with tones where the lab would record."""

    def write(*flags):
        monkeypatch.setattr(children.shutil, "which", lambda _: None)
        study = tmp_path / "children"
        assert main(["--write-defaults", str(study), "--children", *flags]) == 0
        with pytest.raises(InputError, match="there is no recording"):
            check_study(settings=study)
        for line in (study / children.SCRIPT).read_text("utf-8").splitlines()[1:]:
            write_tone(study / line.split(",")[0])
        return study

    return write


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["pointing", "verification"])
@pytest.mark.parametrize("language", installed())
def test_a_child_meets_no_word_and_the_researcher_starts_each_trial(
    sit, for_children, out, mode, language
):
    outcome, display = sit(for_children("--mode", mode, "--language", language))
    written = {s.name for s in display.shown if any(isinstance(part, Text) for part in s.parts)}
    assert written == {"consent", "handover", "end"}
    assert display.names[:5] == ["consent", "handover", "assent", "instructions", "practice"]
    trials = [place for place, screen in enumerate(display.shown) if ": " in screen.name]
    assert [display.names[place - 2] for place in trials] == ["ready"] * 20
    assert min(min(c.size) for s in trial_screens(display) for c in s.choices[1:]) >= 2.2
    assert (outcome.summary.answered, stored(out)[1]["settings"]["timeout_seconds"]) == (16, 0)


@pytest.mark.parametrize("press", [Press(0, point=(2.2, -4)), Press(0, key="space")])
@pytest.mark.parametrize("writing", ["none", "texts"])
def test_a_parent_who_agrees_again_and_again_gives_no_assent(sit, for_children, writing, press):
    settings = for_children() / "settings.toml"
    settings.write_text(settings.read_text().replace('"none"', f'"{writing}"'))
    again = [press] * 5 + [Stop()]
    outcome, display = sit(settings, {"consent": press, "handover": again, "assent": again})
    assert (outcome.summary, display.names[-1]) == (None, "assent" if press.key else "handover")


def test_a_study_for_children_takes_along_what_lies_beside_its_list(for_children, tmp_path):
    rows = "first cow,cow ball ball,Voz\\1.wav\nlast cow,ball ball cow,\n"
    words = 'format_version = 2\nnoun = {cow = "vaca"}\ngender = {cow = "feminine"}'
    own = write_study(tmp_path / "own", items_csv=f"phrase,picture,audio\n{rows}", es_toml=words)
    voice = write_tone(own / "voz/1.wav", pitch=123).read_bytes()
    (own / "images").mkdir()
    Image.new("RGB", (9, 9), "red").save(own / "images/cow.png")
    folder = for_children("--items", str(own / "items.csv"), "--language", "es")
    shutil.rmtree(own)
    study = load_study(make_settings(**given_settings(folder)), folder)
    first, last = study.items("1")
    assert study.paradigm.recording(first).file.read_bytes() == voice
    assert f"{last['audio']},última vaca" in (folder / children.SCRIPT).read_text("utf-8")
    assert study.media.images == {folder / "images/cow.png"}


@pytest.mark.parametrize("who", ["consent", "assent"])
def test_nothing_is_stored_unless_both_parent_and_child_agree(sit, for_children, out, who):
    outcome, display = sit(for_children(), {who: "decline"})
    assert (outcome.summary, display.names[-2:]) == (None, [who, "declined"])
    assert not [file for file in out.rglob("*") if file.is_file() and ".locks" not in file.parts]
