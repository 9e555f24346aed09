"""A PsychoPy window as a `Display`."""

import logging
import platform
import time
from collections.abc import Mapping
from functools import lru_cache
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Any

import pyglet
from psychopy import core, visual

from experiments_human.frontend.inputs import Inputs
from experiments_human.screens.display import Picture, Point, Press, Screen, Text, stage_unit
from experiments_human.screens.lettering import load_font, top_left
from experiments_human.settings.common import Settings
from stimuli.io.errors import InputError
from stimuli.phrase.objects import read_image

if TYPE_CHECKING:
    from experiments_human.frontend.speaker import Speaker

_ASSUMED_FRAME_RATE = 60
_POLL_SECONDS = 0.0005
_log = logging.getLogger(__name__)


class Window:
    """Draws each screen once and then only listens, so response times are not rounded to frames."""

    def __init__(self, settings: Settings, speaker: "Speaker | None" = None):
        monitors = len(pyglet.canvas.get_display().get_screens())
        if settings.screen > monitors:
            raise InputError(
                f"the setting screen is {settings.screen}, but this computer has {monitors}. "
                "Connect the monitor, or change the setting."
            )
        self._font, self._speaker = load_font(settings.font), speaker
        self._window = window = visual.Window(
            size=settings.window_size,
            fullscr=settings.fullscreen,
            screen=settings.screen - 1,
            color=settings.background,
            units="height",
            title="cogmodel",
            winType="pyglet",
            allowGUI=True,
            checkTiming=False,
            gammaErrorPolicy="ignore",
            autoLog=False,
        )
        window.winHandle.activate()
        frame_rate = window.getActualFrameRate(nMaxFrames=40, infoMsg="")
        self._pixels = width, height = int(window.size[0]), int(window.size[1])

        self.frame_seconds = 1 / (frame_rate or _ASSUMED_FRAME_RATE)
        # A flip waits for the next refresh, so it is asked for half a refresh before it is due.
        self._head_start = (self.frame_seconds if frame_rate else self._flip_seconds()) / 2
        self.computer: Mapping[str, Any] = {
            "screen": {
                "width": width,
                "height": height,
                "fullscreen": settings.fullscreen,
                "frame_rate": frame_rate and round(float(frame_rate), 2),
            },
            "versions": {
                "system": platform.platform(),
                "python": platform.python_version(),
                **{
                    package: version(package)
                    for package in ("cogmodel", "psychopy", "pyglet", "pillow")
                },
            },
        }
        if speaker:
            sound = {"device": speaker.name, "latency": round(speaker.latency, 4)}
            self.computer = {**self.computer, "sound": sound}
        self._unit = stage_unit(width / height, 1)
        self._shapes = lru_cache(maxsize=None)(self._make_shape)
        self._texts = lru_cache(maxsize=60)(self._make_text)
        self._pictures = lru_cache(maxsize=200)(self._make_picture)
        self._showing = Screen("blank", ())
        self._inputs = Inputs(window.winHandle, core.getTime)

    def show(self, screen: Screen, at: float | None = None) -> float:
        """Show a screen, now or at a given time. Forget earlier presses, and return the onset."""
        speaker, planned = self._speaker, None
        self._draw(screen)
        if speaker and screen.sound:
            speaker.load(screen.sound.file)
            at = planned = speaker.play(at)
        elif speaker:
            speaker.stop()
        while at is not None and core.getTime() < at - self._head_start:
            self._inputs.poll()
            time.sleep(_POLL_SECONDS)
            self._inputs.raise_interruptions()
        self._window.flip()
        onset = speaker.started(planned) if speaker and planned else core.getTime()
        self._inputs.forget()
        self._showing = screen
        _log.info(screen.name)
        return onset

    def update(self, screen: Screen) -> None:
        """Change what is shown before the next wait, and keep the presses so far."""
        self._showing, self._inputs.stale = screen, True

    def replay(self) -> None:
        """Play the screen's sound again, from its start."""
        if self._speaker:
            self._speaker.play()

    def wait(self, until: float | None = None) -> Press | None:
        """The next press, or None if there is none by then."""
        inputs = self._inputs
        while True:
            inputs.poll()
            if inputs.presses:
                return inputs.presses.popleft()
            inputs.raise_interruptions()
            if until is not None and core.getTime() >= until:
                return None
            if inputs.stale:
                inputs.stale = False
                self._draw(self._showing)
                self._window.flip()
            time.sleep(_POLL_SECONDS)

    def close(self) -> None:
        """Close the window."""
        if self._speaker:
            self._speaker.stop()
        self._texts.cache_clear()
        self._pictures.cache_clear()
        self._inputs.close()
        self._window.close()

    def _draw(self, screen: Screen) -> None:
        self._window.clearBuffer()
        for part in screen.parts:
            if isinstance(part, Text):
                self._texts(part).draw()
                continue
            if isinstance(part, Picture):
                stimulus = self._pictures(part.file, part.size)
            else:
                stimulus = self._shapes(part.corners, part.colour)
            stimulus.pos = self._scaled(part.position)
            stimulus.draw()

    def _scaled(self, point: Point) -> Point:
        return point[0] * self._unit, point[1] * self._unit

    def _make_shape(self, corners: tuple[Point, ...], colour: str) -> Any:
        """OpenGL smooths lines but not fills, so the edge is a line of the same colour."""
        return visual.ShapeStim(
            self._window,
            vertices=[self._scaled(corner) for corner in corners],
            fillColor=colour,
            lineColor=colour,
            lineWidth=1.5,
            interpolate=True,
        )

    def _make_picture(self, file: Path, size: float) -> Any:
        """Pillow scales it, since OpenGL's own shrinking leaves out pixels."""
        side = round(size * stage_unit(*self._pixels))
        image = read_image(file).resize((side, side))
        return visual.ImageStim(self._window, image, size=size * self._unit, interpolate=True)

    def _make_text(self, text: Text) -> Any:
        """Its picture, on whole pixels so that it stays sharp."""
        width, height = self._pixels
        unit = stage_unit(width, height)
        picture = self._font.picture(text, unit)
        left, top = top_left(text, picture, unit)
        x = round(width / 2 + left) + (picture.width - width) / 2
        y = round(height / 2 + top) - (picture.height + height) / 2
        size = (picture.width / height, picture.height / height)
        return visual.ImageStim(self._window, picture, pos=(x / height, y / height), size=size)

    def _flip_seconds(self) -> float:
        """How long a flip usually takes, for a screen whose rate is not steady."""
        times = []
        for _ in range(12):
            self._window.flip()
            times.append(core.getTime())
        return median(later - earlier for earlier, later in pairwise(times))
