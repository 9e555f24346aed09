from itertools import combinations

import numpy as np
import pytest

from experiments_human.paradigms.phrase import item_of
from experiments_human.screens.display import Press, on_stage
from experiments_human.study.settings_file import make_settings, paradigm_of
from stimuli.phrase.items import read_items
from tests.experiments_human.people import words_on

TRIAL = item_of(read_items()[30])

# Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
VISION = {
    "typical": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


@pytest.mark.parametrize("vision", VISION)
def test_the_colours_stay_apart(vision):
    def cielab(colour):
        linear = (np.array(list(bytes.fromhex(colour[1:]))) / 255) ** 2.2
        x, y, z = np.cbrt(TO_XYZ @ np.clip(VISION[vision] @ linear, 0, 1) / TO_XYZ.sum(axis=1))
        return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])

    colours = [*make_settings().ink.values(), make_settings().background]
    assert min(np.linalg.norm(cielab(a) - cielab(b)) for a, b in combinations(colours, 2)) > 25


def test_positions_are_not_numbered_unless_the_lab_asks():
    assert words_on(paradigm_of(make_settings()).trial(TRIAL, "")) == [TRIAL["phrase"], "Not there"]
    lettered = make_settings(label_positions=True, position_keys=tuple("asdfhjkl"))
    assert words_on(paradigm_of(lettered).trial(TRIAL, ""))[1:9] == list("ASDFHJKL")


@pytest.mark.parametrize("scale", [1, 2])
def test_a_click_means_the_same_at_any_pixel_density(scale):
    def clicked(x, y):
        press = Press(0, point=on_stage(x * scale, y * scale, 1440 * scale, 900 * scale))
        choices = paradigm_of(make_settings()).trial(TRIAL, "").choices
        return [choice.response for choice in choices if choice.given_by(press)]

    assert [clicked(250, 450), clicked(1190, 470), clicked(720, 150), clicked(720, 800)] == [
        ["1"],
        ["8"],
        ["absent"],
        [],
    ]


def test_a_long_consent_text_is_paged_and_asked_at_the_end(font):
    text = "\n\n".join(f"Part {n}. " + "Some more words. " * 7 * n for n in range(1, 10)).strip()
    pages = paradigm_of(make_settings(consent=text)).screens.consent()
    assert " ".join(words_on(page)[1] for page in pages).split() == text.split()
    assert max(len(words_on(page)[1]) for page in pages) < 900
    assert [len(page.choices) for page in pages] == [1, *[2] * (len(pages) - 2), 3]
