"""Keys, clicks, the close button and signals, all taken from events, so that none is missed.

PsychoPy's `Keyboard` and `Mouse` are not used: they lose short presses, and without
Psychtoolbox's libraries `Keyboard` matches no key at all.
"""

import signal
import sys
import unicodedata
from collections import deque
from collections.abc import Callable
from typing import Any

from pyglet.event import EVENT_HANDLED
from pyglet.window import key, mouse

from experiments_human.keys import ESCAPE, TAB, key_name
from experiments_human.screens.display import BACKSPACE, Escape, Press, Stop, on_stage

_SIGNALS = [
    signal.Signals[name] for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
_X11_DIGIT_ROW = dict(enumerate("1234567890", start=10))


class Inputs:
    """Listens to a pyglet window, which calls the `on_` methods."""

    def __init__(self, handle: Any, clock: Callable[[], float]):
        self.presses: deque[Press] = deque()
        self.stale = False
        """Whether the screen must be drawn again."""
        self._handle, self._clock = handle, clock
        self._down: set[str | None] = set()
        self._held_over: set[str | None] = set()
        """Keys that were down when the screen appeared. They type nothing by repeating."""
        self._escape = False
        self._stop: str | None = None
        self._handlers = {number: signal.signal(number, self._on_signal) for number in _SIGNALS}
        handle.push_handlers(self)
        if sys.platform == "linux":
            from pyglet.libs.x11.xlib import (
                DestroyNotify,
                KeyPressMask,
                KeyReleaseMask,
                XSelectInput,
            )
            from pyglet.window.xlib import XkbSetDetectableAutoRepeat

            # Otherwise X reports a held key as releases and presses, just like real ones.
            XkbSetDetectableAutoRepeat(handle._x_display, 1, None)
            # Otherwise a window that is closed by force leaves the trials to time out unseen.
            handle._event_handlers[DestroyNotify] = self._on_destroyed
            # Otherwise keys go to pyglet's inner window, where ^ and e do not become ê.
            without_keys = handle._default_event_mask & ~(KeyPressMask | KeyReleaseMask)
            XSelectInput(handle._x_display, handle._view, without_keys)
        elif sys.platform == "darwin":
            from pyglet.libs.darwin import quartzkey

            # Otherwise the digit row is known by its signs, and AZERTY's é, è, ç and à have none.
            for digit in "1234567890":
                quartzkey.keymap[getattr(quartzkey, f"QZ_{digit}")] = getattr(key, f"_{digit}")

    def poll(self) -> None:
        """Collect what has happened."""
        self._handle.dispatch_events()

    def forget(self) -> None:
        """Drop all presses so far, with whatever a key that is still down goes on to type."""
        self.poll()
        self.presses.clear()
        self._held_over = set(self._down)

    def raise_interruptions(self) -> None:
        """Stops wait for this call, so they never cut into the writing of a row."""
        if self._stop:
            raise Stop(self._stop)
        if self._escape:
            self._escape = False
            raise Escape

    def close(self) -> None:
        """Hand the signals back."""
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def on_key_press(self, symbol: int | None, modifiers: int) -> bool:
        name = self._name(symbol)
        if name not in self._down:
            self._held_over.clear()  # Only the latest key repeats.
        if name is None or (name == TAB and modifiers & (key.MOD_ALT | key.MOD_COMMAND)):
            return EVENT_HANDLED
        if name not in self._down:
            self._down.add(name)
            if name == ESCAPE:
                self._escape = True
            elif not self._escape:
                self.presses.append(Press(self._clock(), key=name))
        return EVENT_HANDLED

    def on_key_release(self, symbol: int | None, modifiers: int) -> None:
        self._down.discard(self._name(symbol))
        self._held_over &= self._down
        self._forget_pyglets_held_keys()

    def on_text(self, text: str) -> None:
        if all(unicodedata.category(sign) != "Cc" for sign in text):
            self._type(" " if text.isspace() else text)

    def on_text_motion(self, motion: int) -> None:
        if motion == key.MOTION_BACKSPACE:
            self._type(BACKSPACE)

    def on_deactivate(self) -> None:
        """A key that is let go in another window sends no release to this one."""
        self._down.clear()
        self._held_over.clear()
        self._forget_pyglets_held_keys()

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> bool:
        if button == mouse.LEFT and not self._escape:
            # The handle measures in the same unit as its events, also on a Retina screen.
            point = on_stage(x, y, self._handle.width, self._handle.height)
            self.presses.append(Press(self._clock(), point=point))
        return EVENT_HANDLED

    def on_close(self) -> bool:
        self._escape = True
        return EVENT_HANDLED

    def on_expose(self) -> None:
        self.stale = True

    def _type(self, text: str) -> None:
        if not self._escape and not self._held_over:
            self.presses.append(Press(self._clock(), text=text))

    def _on_signal(self, number: int, frame: object) -> None:
        self._stop = f"stopped by {signal.Signals(number).name}"

    def _on_destroyed(self, event: object) -> None:
        self._stop = "stopped with its window"

    def _name(self, symbol: int | None) -> str | None:
        """On X11 the digit row is known by its place, since AZERTY gives it other symbols."""
        if symbol is None:  # On macOS: é, ö, § and dead keys.
            return None
        if sys.platform == "linux":
            from pyglet.libs.x11.xlib import XKeysymToKeycode

            code = symbol >> 32 or XKeysymToKeycode(self._handle._x_display, symbol)
            if code in _X11_DIGIT_ROW:
                return _X11_DIGIT_ROW[code]
        return key_name(key.symbol_string(symbol))

    def _forget_pyglets_held_keys(self) -> None:
        """On X11 it would swallow the next press of a key that was let go after Shift."""
        getattr(self._handle, "pressed_keys", set()).clear()
