"""A scripted participant in a browser, who knows only what is on the screen."""

import json
import time
from typing import NamedTuple

from stimuli.phrase.objects import INK
from stimuli.phrase.trials import Trial
from tests.experiments_human.people import reading

PATIENCE = 90
ARROWS = {"left": "ArrowLeft", "right": "ArrowRight"}
ANSWERS = {"age": "34,5", "guess": '=zoë <b>&"x"\n\n  and more'}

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
  if (value !== "next") button.scrollIntoView({ block: "nearest" });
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

    gap = 0

    def __init__(self, page, device="keyboard"):
        self.page, self.device, self._last = page, device, (None, 0)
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
            self.press(None, ARROWS.get(detail, detail))
        elif kind == "colour_check":
            colour = sight.objects[0].split("-")[0]
            self.press(colour, str(sight.buttons.index(colour) + 1))
        elif kind == "question":
            if detail in ANSWERS:
                self.page.keyboard.type(ANSWERS[detail])
            else:
                self.press("1", "ArrowUp", answers=False)
                self.look()
            if detail == "guess" and self.device == "keyboard":
                self.page.keyboard.press("Tab")
            self.press("go_on", "Enter")
        elif kind == "returning":
            self.press("same_person", "y")
        else:
            if kind == "word":
                self.words.append(sight.texts[0])
            self.press(sight.buttons[-1], "Space")

    def press(self, response, key, *, answers=True):
        """Give a response by its key or its button. It `answers` if that ends the screen."""
        by_key = self.device == "keyboard" or response is None
        target = key if by_key else self.middle(response)
        if target == self._last[0] or not by_key:
            time.sleep(max(0, self._last[1] + self.gap - time.monotonic()))
        if answers:
            self._answer_with(target)
            self._last = (target, time.monotonic())
        else:
            self._hit(target)

    def middle(self, response):
        return self.page.evaluate(_MIDDLE, response)

    def _answer_with(self, target):
        self._hit(target)

    def _hit(self, target):
        if isinstance(target, str):
            self.page.keyboard.press(target)
        elif self.device == "touch":
            self.page.touchscreen.tap(*target)
        else:
            self.page.mouse.click(*target)

    def _move_marker(self, response):
        """It enters the row of eight in the middle."""
        if response == "absent":
            keys = ["ArrowDown"]
        else:
            keys = ["ArrowLeft"] * (5 - int(response)) + ["ArrowRight"] * (int(response) - 4)
        for key in keys:
            self.press(None, key, answers=False)

    def _trial(self, sight):
        """Phrases are read hierarchically and linearly in turn. Sides are taken in turn."""
        turn = len(self.given) % 2
        if sight.objects:
            shown = (sight.texts[0], " ".join(sight.objects))
            mode = "verification" if "yes" in sight.buttons else "pointing"
            response = reading(Trial.parse(*shown), mode, ("hierarchical", "linear")[turn])
            key = {"yes": "j", "no": "f"}.get(response, "Space")
            if mode == "pointing" and self.device == "keyboard":
                self._move_marker(response)
        else:
            shown = (" ".join(self.words) or sight.texts[0], sight.buttons[0])
            response, key, self.words = sight.buttons[turn], "fj"[turn], []
        self.press(response, key)
        if sight.name == "test":
            self.given.append((*shown, response))

    def notice(self, words):
        """Wait for the notice that covers the stage."""
        self.page.get_by_role("alert").get_by_text(words).first.wait_for()

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline
            self.page.wait_for_timeout(50)


def events(entries, name):
    return [entry for entry in entries if entry["web_event"] == name]


def saved(download, folder):
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path, [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def finish_pilot(visitor, folder):
    with visitor.page.expect_download() as download:
        visitor.go_on("pilot_end")
    return saved(download, folder)


def shown_and_given(entries):
    """What `Visitor.given` should be, by the stored rows."""
    rows = [entry for entry in entries if entry.get("phase") == "test"]
    if rows and "phrase" in rows[0]:
        return [(row["text"], row["picture"], row["response"]) for row in rows]
    left = {"left": "target", "right": "rival"}
    return [(row["context"], row[left[row["target_side"]]], row["response"]) for row in rows]
