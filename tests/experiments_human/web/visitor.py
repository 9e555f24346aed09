"""A scripted participant in Chromium, who knows only what is on the screen."""

import time
from typing import NamedTuple

from stimuli.phrase.drawing import INK
from stimuli.phrase.trials import Trial
from tests.experiments_human.people import reading

PATIENCE = 90
ANSWERS = {"age": "34,5", "guess": '=zoë <b>&"x"'}

_LOOK = """(awaited) => {
  const name = document.body?.dataset.screen;
  const stage = document.querySelector("svg") ?? document.body;
  const all = (selector, read) => Array.from(document.querySelectorAll(selector), read);
  const buttons = all("button", (button) => button.value);
  const passing = /^(echo|right|wrong|too_slow|end|declined)$/.test(name) || !buttons.length;
  if (!name || stage.seen || (passing && name !== awaited)) return null;
  stage.seen = true;
  const texts = all("div.placed", (text) => text.innerText.replaceAll("\\n", " "));
  const shapes = all("polygon", (p) => [p.getAttribute("fill"), p.points.length]);
  return [name, texts, buttons, shapes];
}"""
_MIDDLE = """(value) => {
  const button = [...document.querySelectorAll("button")].find((one) => one.value === value);
  const { x, y, width, height } = button.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}"""


class Sight(NamedTuple):
    name: str
    texts: list
    buttons: list
    shapes: list

    @property
    def objects(self):
        colours = {code: word for word, code in INK.items()}
        return [
            f"{colours[fill]}-{'triangle' if corners == 3 else 'ball'}"
            for fill, corners in self.shapes
            if fill in colours
        ]


class Visitor:
    """`given` holds what was on the screen in each test trial, and the response to it."""

    def __init__(self, page, device="keyboard"):
        self.page, self.device = page, device
        self.given, self.seen, self.words = [], [], []

    def look(self, awaited=None):
        found = self.page.wait_for_function(_LOOK, arg=awaited, polling=20)
        self.seen.append(sight := Sight(*found.json_value()))
        return sight

    def go_on(self, until=None, trials=None):
        """Answer up to a screen, or up to the one that follows so many test trials in all."""
        while True:
            sight = self.look(until)
            if sight.name == until or (sight.name == "test" and len(self.given) == trials):
                return sight
            self.answer(sight)

    def answer(self, sight):
        kind, _, detail = sight.name.partition(" ")
        if kind in ("practice", "test") and "go_on" not in sight.buttons:
            self._trial(sight)
        elif kind == "key_check":
            self.page.keyboard.press(detail)
        elif kind == "colour_check":
            colour = sight.objects[0].split("-")[0]
            self.press(colour, str(sight.buttons.index(colour) + 1))
        elif kind == "question":
            if detail in ANSWERS:
                self.page.keyboard.type(ANSWERS[detail])
            else:
                self.press("1", "ArrowUp")
                self.look()
            self.press("go_on", "Enter")
        else:
            if kind == "word":
                self.words.append(sight.texts[0])
            self.press(sight.buttons[-1], "Space")

    def press(self, response, key):
        if self.device == "keyboard":
            self.page.keyboard.press(key)
            return
        middle = self.page.evaluate(_MIDDLE, response)
        (self.page.touchscreen.tap if self.device == "touch" else self.page.mouse.click)(*middle)

    def _trial(self, sight):
        """Phrases are read hierarchically and linearly in turn. Sides are taken in turn."""
        turn = len(self.given) % 2
        if sight.objects:
            shown = (sight.texts[0], " ".join(sight.objects))
            mode = "verification" if "yes" in sight.buttons else "pointing"
            response = reading(Trial.parse(*shown), mode, ("hierarchical", "linear")[turn])
            key = {"absent": "0", "yes": "j", "no": "f"}.get(response, response)
        else:
            shown = (" ".join(self.words) or sight.texts[0], sight.buttons[0])
            response, key, self.words = sight.buttons[turn], "fj"[turn], []
        self.press(response, key)
        if sight.name == "test":
            self.given.append((*shown, response))

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline
            self.page.wait_for_timeout(50)


def shown_and_given(entries):
    """What `Visitor.given` should be, by the stored rows."""
    rows = [entry for entry in entries if entry.get("phase") == "test"]
    if rows and "phrase" in rows[0]:
        return [(row["text"], row["picture"], row["response"]) for row in rows]
    left = {"left": "target", "right": "rival"}
    return [(row["context"], row[left[row["target_side"]]], row["response"]) for row in rows]
