"""Putting a question to the participant, who types or picks an answer, or skips it."""

import unicodedata
from copy import copy
from math import ceil, inf

from experiments_human.keys import ENTER, TAB
from experiments_human.screens.console import Console
from experiments_human.screens.display import BACKSPACE, Choice, Press, Screen, Shape, Text
from experiments_human.screens.layout import Button, Parts, Screens
from experiments_human.screens.outlines import rounded, spread
from stimuli.questionnaire import CHOICE, NUMBER, TEXT, Question, number_in

_ARROWS = {"up": -1, "down": 1}
_OPTIONS_PER_COLUMN = 6
_LONGEST = {NUMBER: 12, TEXT: 2000}
CURSOR = "|"


class Form:
    """One question on the screen, with what has been entered so far."""

    def __init__(self, screens: Screens, question: Question, number: int, total: int):
        self.screens, self.question = screens, question
        self.progress = screens.texts["question"].format(number=number, total=total)
        self.entered, self.refused = "", False

    def fill_in(self, console: Console) -> str:
        """The answer, which is empty if the question is skipped. Escape keeps what was typed."""
        display = console.display

        def until_answered() -> str:
            display.show(screen := self.screen())
            while True:
                press = console.wait()
                assert press, "there is no time limit"
                response = screen.response_to(press)
                if press.key == TAB and self.entered:
                    response = "go_on"
                if response == "skip" or (response == "go_on" and self._answer()):
                    console.last_answer = press
                    return "" if response == "skip" else self._answer()
                self._change(press, response)
                if (changed := self.screen()) != screen:
                    display.update(screen := changed)

        return console.until_done(until_answered)

    def screen(self) -> Screen:
        """The question as it stands."""
        screens, ink = self.screens, self.screens.settings.text
        parts, options = self._options() if self.question.type == CHOICE else (self._box(), [])
        hint_y = 0.0 if self.question.type == NUMBER else -2.8
        parts += [
            Text((0, 5.45), self.progress, 0.3, screens.soft),
            Text((0, 4.0), self.question.text, 0.5, ink, width=14, lines=3),
            Text(
                (0, hint_y), self._hint(), 0.32, ink if self.refused else screens.soft, self.refused
            ),
        ]
        name = f"question {self.question.name}"
        screen = screens.with_buttons(name, parts, self._buttons())
        return screen._replace(choices=(*options, *screen.choices))

    def states(self) -> list[Screen]:
        """The question at first, after an answer that is refused, and with each option picked."""
        form, screens = copy(self), []
        picked = ((option, False) for option in self.question.options)
        for entered, refused in (("", False), ("", True), *picked):
            form.entered, form.refused = entered, refused
            screens.append(form.screen())
        return screens

    def _buttons(self) -> list[Button]:
        """No key drops what has been entered, and in a text Enter starts a new line."""
        if not self.entered:
            return [("skip", TAB), ("go_on", None if self.question.type == TEXT else ENTER)]
        return [("skip", None), ("go_on", TAB if self.question.type == TEXT else ENTER)]

    def _answer(self) -> str:
        """What to store. It is empty if what has been entered is no answer."""
        question = self.question
        if question.type != NUMBER:
            return self.entered.strip()
        number = number_in(self.entered)
        lowest = -inf if question.min is None else question.min
        highest = inf if question.max is None else question.max
        return number if number and lowest <= float(number) <= highest else ""

    def _change(self, press: Press, response: str | None) -> None:
        options = self.question.options
        if response == "go_on":
            self.refused = True
        elif response:
            self.entered, self.refused = options[int(response)], False
        elif options and press.key in _ARROWS:
            step = _ARROWS[press.key]
            place = options.index(self.entered) + step if self.entered else min(step, 0)
            self.entered, self.refused = options[place % len(options)], False
        elif press.text == BACKSPACE:
            self.entered, self.refused = "" if options else self.entered[:-1], False
        elif not options and press.text:
            self._type(press.text)
        elif self.question.type == TEXT and press.key == ENTER:
            self._type("\n")

    def _type(self, signs: str) -> None:
        longer = unicodedata.normalize("NFC", self.entered + signs).lstrip()
        if len(longer) <= _LONGEST[self.question.type]:
            self.entered, self.refused = longer, False

    def _typed(self) -> Text:
        """The box shows the end of a long text."""
        ink, words = self.screens.settings.text, self.entered + CURSOR
        if self.question.type == NUMBER:
            return Text((0, 1.2), words, 0.55, ink)
        text = Text((0, 2.4), words, 0.4, ink, width=12.4, lines=8, paragraphs=True)
        return text._replace(words="".join(self.screens.font.lines(text)[-text.lines :]))

    def _box(self) -> Parts:
        y, size = (1.2, (5.5, 1.3)) if self.question.type == NUMBER else (0.2, (13.0, 4.9))
        fill, _ = self.screens.button_colours(marked=False)
        return [Shape((0, y), rounded(*size, 0.22), fill), self._typed()]

    def _options(self) -> tuple[Parts, list[Choice]]:
        options = self.question.options
        columns = ceil(len(options) / _OPTIONS_PER_COLUMN)
        rows, size = ceil(len(options) / columns), (11.0 if columns == 1 else 7.0, 0.74)
        parts: Parts = []
        choices = []
        for place, option in enumerate(options):
            centre = (spread(columns, 7.3)[place // rows], 2.3 - 0.88 * (place % rows))
            fill, ink = self.screens.button_colours(marked=option == self.entered)
            parts.append(Shape(centre, rounded(*size, 0.18), fill))
            parts.append(Text(centre, option, 0.38, ink, width=size[0] - 0.4))
            choices.append(Choice(str(place), None, centre, size))
        return parts, choices

    def _hint(self) -> str:
        question, texts = self.question, self.screens.texts
        limits = {"min": question.min, "max": question.max}
        given = {name: f"{limit:.12g}" for name, limit in limits.items() if limit is not None}
        return texts["_".join(["answer", question.type, *given])].format(**given)


def forms(screens: Screens, when: str) -> list[Form]:
    """The questions that come before the trials, or those that come after."""
    questions = [question for question in screens.settings.questions if question.when == when]
    return [Form(screens, one, n, len(questions)) for n, one in enumerate(questions, start=1)]
