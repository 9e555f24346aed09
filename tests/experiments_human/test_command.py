"""The command's other jobs, and everything that it refuses before a window opens."""

import re
import subprocess
import sys

import openpyxl
import pytest
from PIL import Image

from experiments_human import frontend
from experiments_human.__main__ import main
from experiments_human.check import PROBLEM, WARNING, check_inputs, check_screen
from experiments_human.paradigms import PARADIGMS
from experiments_human.study.settings_file import make_settings, paradigm_of
from stimuli.phrase.items import DEFAULT_ITEMS, read_items
from tests.experiments_human.people import ScriptedDisplay, stored, trials_of, words_on, write_items

ITEMS = read_items()


@pytest.fixture
def command(capsys, monkeypatch, out):
    monkeypatch.delenv("DISPLAY", raising=False)

    def command(*arguments):
        status = main(["--out", str(out), *map(str, arguments)])
        return status, "".join(capsys.readouterr())

    return command


def test_the_command_starts_without_heavy_imports():
    code = "import sys, experiments_human.__main__; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert not {b"torch", b"psychopy", b"numpy", b"cogmodel"} & set(loaded.split())


@pytest.mark.parametrize("participant", ["12/03", "../up", "", "=1+1", "Jan de Vries", "x" * 33])
def test_a_bad_id_is_refused(command, out, participant):
    status, output = command("--participant", participant)
    assert (status, output.count("\n")) == (2, 1)
    assert "cannot be a participant ID" in output
    assert not out.exists()


def test_a_bad_item_is_named_by_its_row(command, tmp_path):
    path = write_items(tmp_path / "items.csv", ITEMS[:3])
    path.write_text(path.read_text() + "second blue ball,blue-ball\n")
    assert "items.csv, row 5: the picture has 1 objects" in command("--items", path)[1]


def test_a_pointing_list_is_refused_for_verification(command):
    assert "list for pointing" in command("--mode", "verification", "--items", DEFAULT_ITEMS)[1]


@pytest.mark.slow
def test_a_missing_extra_or_display_is_reported_and_uses_up_no_id(command, out, monkeypatch, font):
    monkeypatch.setattr(frontend, "find_spec", lambda name: None)
    assert 'pip install "psychopy' in command("--participant", "P01")[1]
    monkeypatch.setattr(frontend, "find_spec", lambda name: True)
    monkeypatch.setattr(sys, "platform", "linux")
    assert "there is no display" in command("--participant", "P01")[1]
    assert "there is no display" in command()[1]
    assert list(out.rglob("participant*")) == []


def test_check_says_what_to_fix(command, out, font):
    out.write_text("a file where the folder should be")
    status, output = command("--check")
    assert status == 1
    assert [line.split()[:2] for line in output.splitlines()] == [
        ["problem", "folder"],
        ["ok", "list"],
        ["ok", "texts"],
        ["problem", "window"],
    ]


def test_check_names_dead_keys_and_an_unknown_frame_rate():
    display = ScriptedDisplay({"key_check right": None, "mouse_check": None})
    keyboard, mouse = check_inputs(paradigm_of(make_settings()), display)
    assert (keyboard.verdict, mouse.verdict) == (PROBLEM, PROBLEM)
    assert "no press of right arrived" in keyboard.detail
    assert list(check_screen(display.computer["screen"]))[-1].verdict == WARNING


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mode", "language"), [("pointing", "en"), ("verification", "nl"), ("choice", "nl")]
)
def test_the_written_folder_runs_and_is_written_once(command, sit, tmp_path, mode, language):
    folder = tmp_path / "materials"
    assert command("--write-defaults", folder, "--mode", mode, "--language", language)[0] == 0
    assert "exists already" in command("--write-defaults", folder)[1]
    assert (folder / "items.csv").read_bytes() == PARADIGMS[mode].default_items.read_bytes()

    settings, wording = folder / "settings.toml", folder / f"{language}.toml"
    examples = re.sub(r"(?m)^# (\[\[|\w+ = )", r"\1", settings.read_text(encoding="utf-8"))
    settings.write_text(examples, encoding="utf-8")
    edited = re.sub('end_title = ".*"', 'end_title = "Bye"', wording.read_text(encoding="utf-8"))
    wording.write_text(edited, encoding="utf-8")
    outcome, display = sit(folder)
    assert outcome.summary.complete
    assert display.names[-4:] == ["question age", "question native", "question guess", "end"]
    assert words_on(display.shown[-1])[0] == "Bye"


def test_check_shows_the_lists_and_a_text_that_cannot_be_drawn(command, choice_study, font):
    status, output = command("--check", "--settings", choice_study('debriefing = "谢谢"'))
    assert status == 1
    assert "list 2      6 trials: 2 a, 2 b, 2 filler" in output
    assert re.search("problem +texts .*debriefing.*cannot draw 谢", output)


def test_choice_items_are_rendered(command, choice_study, tmp_path, font):
    command("--render-items", tmp_path / "drawn", "--settings", choice_study())
    pictures = [path.read_bytes() for path in (tmp_path / "drawn").glob("item-*.png")]
    assert len(set(pictures)) == 10


@pytest.mark.parametrize("name", ["items.csv", "items.xlsx"])
def test_an_item_list_saved_by_excel_runs(run, out, tmp_path, name):
    rows = [["Phrase", "Picture", "notes"]]
    rows += [[str(item.phrase).capitalize(), item.picture_text, "één"] for item in ITEMS[:3]]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    folder = tmp_path / "excel"
    folder.mkdir()
    book.save(folder / "items.xlsx")
    text = "".join(";".join(row) + "\r\n" for row in [*rows, ["", "", ""]])
    (folder / "items.csv").write_bytes(text.encode("utf-8-sig"))
    run(items=folder / name)
    assert sorted(trials_of(stored(out)[0])) == sorted(ITEMS[:3])


def test_items_are_rendered_in_the_labs_colours(command, tmp_path):
    items, settings = write_items(tmp_path / "items.csv", ITEMS[:2]), tmp_path / "settings.toml"
    settings.write_text('blue = "#0000ff"')
    command("--render-items", tmp_path / "drawn", "--items", items, "--settings", settings)
    paths = sorted((tmp_path / "drawn").iterdir())
    assert [path.name for path in paths] == ["contact-sheet.png", "item-001.png", "item-002.png"]
    for path in paths:
        assert (0, 0, 255) in {rgb for _, rgb in Image.open(path).convert("RGB").getcolors(2**24)}


def test_sessions_are_listed(command, run):
    assert "holds no sessions" in command("--list")[1]
    run()
    assert command("--list")[1].splitlines()[2].split()[:6] == [
        *("007", "1", "complete"),
        *("12", "of", "12"),
    ]
