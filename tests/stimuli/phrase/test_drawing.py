from itertools import groupby
from xml.etree import ElementTree

import pytest
from matplotlib import colors, image

from stimuli import InputError
from stimuli.phrase import Trial, draw_trial
from stimuli.phrase.objects import INK, colour_of

TRIAL = Trial.parse("second blue ball", "green-ball blue-ball red-triangle blue-ball " * 2)


def test_png_shows_the_objects_in_order(tmp_path):
    draw_trial(TRIAL, tmp_path / "trial.png")
    pixels = image.imread(tmp_path / "trial.png")
    names = {ink: name for name, ink in INK.items()}
    line = [names.get(colors.to_hex(pixel)) for pixel in pixels[2 * len(pixels) // 3]]
    assert [name for name, _ in groupby(line) if name] == list(map(colour_of, TRIAL.picture))


def test_svg_has_a_shape_per_object(tmp_path):
    draw_trial(TRIAL, tmp_path / "trial.svg", readings=True)
    styles = [
        element.get("style", "") for element in ElementTree.parse(tmp_path / "trial.svg").iter()
    ]
    assert [sum(INK[name] in style for style in styles) for name in INK] == [4, 2, 2, 0]


def test_unknown_format(tmp_path):
    with pytest.raises(InputError, match="svg"):
        draw_trial(TRIAL, tmp_path / "trial.doc")
