"""Showing screens and waiting for answers, where Escape asks whether to stop."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from experiments_human.display import Display, Escape, Press, Screen, Stop
from experiments_human.screens import Screens

T = TypeVar("T")


class Console:
    """The participant's display. What Escape interrupts is done again, unless they stop."""

    def __init__(self, screens: Screens, display: Display):
        self.screens, self.display = screens, display

    def ask(self, screen: Screen) -> str:
        """Show a screen until it is answered."""
        return self.until_done(lambda: ask(screen, self.display))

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
                if ask(self.screens.question_to_quit(), self.display) == "go_on":
                    continue
            raise Stop("stopped with Escape")


def choose(screen: Screen, display: Display, until: float | None) -> tuple[str, Press] | None:
    """Wait for a press that gives one of the screen's responses."""
    while press := display.wait(until):
        for choice in screen.choices:
            if choice.given_by(press):
                return choice.response, press
    return None


def ask(screen: Screen, display: Display) -> str:
    """Show a screen until it is answered."""
    display.show(screen)
    chosen = choose(screen, display, None)
    assert chosen, "there is no time limit"
    return chosen[0]


def check_keys(
    keys: Sequence[str], screens: Screens, display: Display, patience: float | None = None
) -> list[str]:
    """Have each answer key pressed. Returns those that were skipped, or not pressed in time."""
    failed = []
    for index, key in enumerate(keys):
        screen, hint = screens.key_check(keys, key), screens.key_check(keys, key, missed=True)
        onset = display.show(screen)
        while press := display.wait(patience and onset + patience):
            if press.key == key:
                break
            if screen.choices[0].given_by(press):
                failed.append(key)
                break
            if press.key and screen is not hint:
                display.show(screen := hint)
        else:
            return [*failed, *keys[index:]]
    return failed
