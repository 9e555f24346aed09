from itertools import product

import numpy as np
import pytest
from matplotlib import image
from matplotlib.path import Path as Outline
from PIL import Image

from stimuli import InputError
from stimuli.io.tables import Row
from stimuli.phrase import Trial, draw_trial
from stimuli.phrase.objects import OUTLINES, PROPERTIES, check_looks, look_of, read_image
from stimuli.phrase.trials import Object

SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 2">'
SVG += '<path d="M0 0H1V2H0" fill="red"/></svg>'


def check(picture, images=None):
    check_looks("items.csv", [(Trial.parse("last ball", picture), Row(7, {}))], images)


def test_every_built_in_object_looks_different_and_keeps_its_stripes_inside():
    objects = [Object(words[:-1], words[-1]) for words in product(*PROPERTIES.values(), OUTLINES)]
    drawings = {look_of(shown) for shown in objects}
    assert len(drawings) == len(objects) == 48
    for outline, *stripes in drawings:
        assert np.abs(outline.corners).max() <= 0.5
        for stripe in stripes:
            assert Outline(outline.corners).contains_points(stripe.corners).all()


@pytest.mark.parametrize("name", ["Blue-Ball.PNG", "blue_ball.jpg", "blue ball.svg"])
def test_an_own_image_replaces_the_drawing_and_keeps_its_proportions(tmp_path, name):
    if name.endswith("svg"):
        (tmp_path / name).write_text(SVG)
    else:
        Image.new("RGB", (500, 1000), "red").save(tmp_path / name)
    found = read_image(look_of(Object.parse("blue-ball"), tmp_path))
    assert (found.size, found.getbbox()) == ((512, 512), (128, 0, 384, 512))
    draw_trial(Trial.parse("last ball", "blue-ball " * 3), tmp_path / "t.png", images=tmp_path)
    red, _, blue, _ = image.imread(tmp_path / "t.png").T
    assert (red - blue).max() > 0.9 > 0.1 > (blue - red).max()


def test_a_photograph_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (40, 20), "red").save(tmp_path / "dog.jpg", exif=exif)
    assert read_image(tmp_path / "dog.jpg").getbbox() == (10, 0, 30, 40)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("cat.png", b"", r"no image of dog\. Add .*dog\.png"),
        ("dog.png", b"not an image", "cannot be read"),
        ("dog.svg", b"<svg", "cannot be read"),
        ("dog.svg", b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"/>', "nothing"),
        ("dog.jpg", bytes(11 * 2**20), "10 MB"),
        ("blue-ball.webp", b"RIFF", "cannot be read"),
    ],
    ids=["missing", "png", "svg", "blank", "large", "webp"],
)
def test_an_image_that_cannot_be_shown(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"items.csv, row 7: .*{message}"):
        check("blue-ball blue-ball dog", tmp_path)


def test_too_many_pixels_are_refused_unread(tmp_path):
    Image.new("1", (8000, 8000)).save(tmp_path / "dog.png")
    with pytest.raises(InputError, match="50 megapixels"):
        read_image(tmp_path / "dog.png")


def test_two_objects_may_not_look_alike():
    with pytest.raises(InputError, match="big-ball looks the same as ball"):
        check("ball small-ball big-ball")
