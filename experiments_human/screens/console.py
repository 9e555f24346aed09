"""Showing screens and waiting for answers, where Escape asks whether to stop."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from math import inf
from typing import TypeVar

from experiments_human.keys import ENTER, SPACE
from experiments_human.screens.display import REPLAY, Display, Escape, Press, Screen, Stop
from experiments_human.screens.layout import BACK, DECLINE, Screens

T = TypeVar("T")


class Console:
    """The participant's display. What Escape interrupts is done again, unless they stop."""

    def __init__(self, screens: Screens, display: Display):
        self.screens, self.display = screens, display
        self.last_answer: Press | None = None
        """The latest press, if it ended a screen. Its double does nothing."""
        self.replays = 0
        """How often the sound was played again, during the last wait for a response."""

    def ask(self, screen: Screen) -> str:
        """Show a screen until it is answered."""
        return self.until_done(lambda: self.ask_once(screen))

    def ask_once(self, screen: Screen) -> str:
        """The same, but Escape is left to the caller."""
        self.display.show(screen)
        chosen = self.choose(screen)
        assert chosen, "there is no time limit"
        return chosen[0]

    def read(self, pages: Sequence[Screen]) -> str | None:
        """Show pages, forward and back, and return the last answer. Declining ends them."""
        place, response = 0, None
        while place < len(pages) and response != DECLINE:
            response = self.ask(pages[place])
            place += -1 if response == BACK else 1
        return response

    def hold(self, screen: Screen, seconds: float) -> None:
        """Show a screen for some time, whatever is pressed."""

        def wait() -> None:
            until = self.display.show(screen) + seconds
            while self.display.wait(until):
                pass

        self.until_done(wait)

    def until_done(self, action: Callable[[], T]) -> T:
        """Do something. After Escape, ask whether to stop, and otherwise do it from the start."""
        while True:
            with suppress(Escape):
                return action()
            with suppress(Escape):
                if self.ask_once(self.screens.question_to_quit()) == "go_on":
                    continue
            raise Stop("stopped with Escape")

    def wait(self, until: float | None = None, double_seconds: float | None = None) -> Press | None:
        """The next press that does not double the last answer, or None if there is none by then."""
        doubled = False
        while press := self.display.wait(until):
            if press.text is None:  # A text belongs to the key before it.
                last = self.last_answer
                doubled = last is not None and press.doubles(last, double_seconds)
                if not doubled:
                    self.last_answer = None
            if not doubled:
                return press
        return None

    def choose(
        self,
        screen: Screen,
        until: float | None = None,
        double_seconds: float | None = None,
        since: float = -inf,
    ) -> tuple[str, Press] | None:
        """Wait for a press that gives one of the screen's responses, `since` some time.

        Other presses may move its marker, or play its sound again.
        """
        mark, self.replays = screen.marks[0] if screen.marks else None, 0
        while press := self.wait(until, double_seconds):
            response = screen.response_to(press)
            if response is None and mark:
                if press.key in (SPACE, ENTER):
                    response = mark.response
                elif press.key in (moves := dict(mark.moves)):
                    mark = screen.marks[moves[press.key]]
                    self.display.update(screen._replace(parts=screen.parts + mark.parts))
            if response is None or press.time < since:
                continue
            self.last_answer = press
            if not (screen.sound and response == REPLAY):
                return response, press
            self.replays += 1
            self.display.replay()
        return None

    def check_keys(self, keys: Sequence[str], patience: float | None = None) -> list[str]:
        """Have each answer key pressed. Returns those left when the check is skipped, or late."""
        for index, key in enumerate(keys):
            screen = self.screens.key_check(keys, key)
            hint = self.screens.key_check(keys, key, missed=True)
            onset = self.display.show(screen)
            while press := self.wait(patience and onset + patience):
                if press.key == key or screen.choices[0].given_by(press):
                    self.last_answer = press
                    break
                if press.key and screen is not hint:
                    self.display.show(screen := hint)
            if not press or press.key != key:
                return list(keys[index:])
        return []
