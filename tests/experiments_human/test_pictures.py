"""Rows of any length, and a study's own images."""

import shutil
from itertools import pairwise

import pytest
from PIL import Image

from experiments_human.__main__ import main
from experiments_human.screens.display import STAGE_WIDTH, Picture, Press, Stop
from experiments_human.study.settings_file import make_settings, paradigm_of
from stimuli.io.errors import InputError
from tests.experiments_human.desktop import keys_for
from tests.experiments_human.people import stored, write_study

ITEMS = """phrase,picture
second striped bear,plain-bear striped-bear plain-dog striped-bear
first plain dog,plain-dog striped-bear plain-bear plain-dog plain-bear
"""
COLOURS = {"plain-bear": (255, 0, 0), "striped-bear": (0, 255, 0), "plain-dog": (0, 0, 255)}
DOG = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9">
<path d="M0 0h9v9H0" fill="blue"/></svg>"""


@pytest.fixture
def study(tmp_path):
    folder = write_study(tmp_path / "own", "practice_trials = 2\nblocks = 1", ITEMS)
    (images := folder / "images").mkdir()
    Image.new("RGB", (40, 40), COLOURS["plain-bear"]).save(images / "plain-bear.png")
    Image.new("RGB", (30, 60), COLOURS["striped-bear"]).save(images / "Striped-Bear.JPG", "JPEG")
    (images / "plain-dog.svg").write_text(DOG)
    return folder


@pytest.mark.parametrize("length", range(3, 13))
def test_every_place_of_a_row_can_be_clicked_and_reached_by_keys(length):
    item = {"phrase": "last ball", "picture": " ".join(["big-ball"] * length)}
    screen = paradigm_of(make_settings()).trial(item, "")
    places = screen.choices[:-1]
    assert [place.response for place in places] == [str(n + 1) for n in range(length)]
    assert places[-1].centre[0] + places[-1].size[0] / 2 < STAGE_WIDTH / 2
    for left, right in pairwise(places):
        assert right.centre[0] - left.centre[0] == pytest.approx(left.size[0])
    for place, ball in zip(places, screen.parts[1:], strict=False):
        assert screen.response_to(Press(0, point=ball.position)) == place.response
        assert len(keys_for(screen, place.response)) <= length // 2 + 2


def test_own_images_are_shown_in_the_lists_order_and_outlive_the_folder(sit, study, out):
    sit(study, {"test 1": Stop()})
    shutil.rmtree(study)
    _, display = sit(None, resume=True)
    trials = [screen for screen in display.shown if screen.name.startswith("test")]
    for row, screen in zip(stored(out)[0], trials, strict=True):
        files = [part.file for part in screen.parts if isinstance(part, Picture)]
        assert [file.stem.lower() for file in files] == row["picture"].split()
        assert all(file.is_relative_to(out) for file in files)
    assert stored(out)[1]["colour_check"] is None


def test_a_session_is_not_resumed_without_its_images(sit, study, out):
    sit(study, {"test 1": Stop()})
    shutil.rmtree(out / "materials")
    with pytest.raises(InputError, match=r"materials.* is missing"):
        sit(None, resume=True)


@pytest.mark.parametrize("folder", ["own", "elsewhere"])
def test_a_new_study_has_the_images_of_its_list(study, tmp_path, folder):
    (study / "settings.toml").unlink()
    new = tmp_path / folder
    assert main(["--write-defaults", str(new), "--items", str(study / "items.csv")]) == 0
    assert sorted(file.stem.lower() for file in new.glob("images/*")) == sorted(COLOURS)


def test_each_format_is_drawn_in_its_place(study, tmp_path):
    assert main(["--settings", str(study), "--render-items", str(tmp_path / "drawn")]) == 0
    picture = Image.open(tmp_path / "drawn" / "item-001.png")
    for x, name in zip((-3.6, -1.2, 1.2), COLOURS, strict=True):
        assert picture.getpixel((480 + 60 * x, 378)) == pytest.approx(COLOURS[name], abs=3)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("images/plain-dog.svg", None, "row 2: there is no image of plain-dog"),
        ("images/plain-bear.png", "not an image", r"row 2: .*plain-bear\.png cannot be read"),
        (
            "settings.toml",
            'items = "items.csv"\nposition_keys = [1, 2, 3, 4]',
            "row 3: .*5 objects",
        ),
    ],
)
def test_a_row_that_cannot_be_shown_or_answered_is_refused(sit, study, out, name, content, message):
    (study / name).write_text(content) if content else (study / name).unlink()
    with pytest.raises(InputError, match=message):
        sit(study)
    assert not out.exists()
