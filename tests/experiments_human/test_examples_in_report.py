"""The report's example items and Methods, after real sessions with own images, words and sound."""

import shutil

import pytest
from PIL import Image

from cogmodel import export_data
from cogmodel.analysis.build import build_sections
from cogmodel.analysis.options import Options
from tests.experiments_human.people import write_study, write_tone

pytestmark = pytest.mark.slow
ITEMS = """phrase,picture,audio
second blue ball,green-ball blue-ball blue-ball,1.wav
second blue ball,blue-ball blue-ball green-ball,1.wav
"""
AS_SEEN = "that participants had"


@pytest.fixture
def own(tmp_path):
    folder = write_study(tmp_path / "own", 'blocks = 1\nlanguage = "es"\nassent = "Yes?"', ITEMS)
    write_tone(folder / "1.wav")
    (folder / "images").mkdir()
    return folder


def paint(own, colour):
    Image.new("RGB", (8, 8), colour).save(own / "images/blue-ball.png")


def examples(data, items=None):
    """The caption, and the first item's words and the colour of each of its images."""
    comparison, *_ = build_sections([data], Options(), items=items)
    (block,) = (b for b in comparison.blocks if getattr(b, "name", "") == "examples")
    axes = block.figure.axes[0]
    colours = [tuple(image.get_array()[0, 0, :3]) for image in axes.images]
    return block.caption, axes.texts[0].get_text(), colours


def methods(data):
    return [block for block in build_sections([data], Options())[-1].blocks if type(block) is str]


def test_an_image_that_came_after_the_session_is_not_shown(sit, own, out):
    sit(own)
    paint(own, "red")
    caption, words, colours = examples(out, items=own / "items.csv")
    assert (words, colours) == ("segunda bola azul", [])
    assert (AS_SEEN in caption, "heard" in caption) == (True, True)


def test_an_export_keeps_how_items_were_shown_and_knows_their_images(sit, own, out, tmp_path):
    paint(own, "red")
    sit(own)
    export_data(out, out=(shared := tmp_path / "elsewhere" / "export"))
    assert methods(shared) == methods(out)
    assert examples(shared, items=own / "items.csv") == examples(out)
    paint(own, "blue")
    assert examples(out, items=own / "items.csv")[2] == [(255, 0, 0)] * 2
    shutil.rmtree(out)
    caption, _, colours = examples(shared, items=own / "items.csv")
    assert (AS_SEEN in caption, colours) == (False, [])


def test_words_that_the_figure_cannot_draw_give_way_to_the_lists(sit, own, out):
    (own / "items.csv").write_text("phrase,picture,text\n" + "second ball,ball square ball,दो\n")
    sit(own)
    caption, words, _ = examples(out)
    assert (AS_SEEN in caption, words) == (False, "second ball")
