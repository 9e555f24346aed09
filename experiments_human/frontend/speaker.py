"""A loudspeaker through PsychoPy, which starts a recording at a set time and says when it did.

Of PsychoPy's backends, only Psychtoolbox reports that time, so no other is used in its place.
"""

import time
from pathlib import Path
from typing import Any

import numpy as np
from psychopy import core, prefs, sound
from psychopy.hardware.speaker import SpeakerDevice
from scipy.signal import resample_poly

from experiments_human.screens.display import Stop
from experiments_human.screens.recordings import read_recording
from stimuli.io.errors import InputError

_MARGIN_SECONDS = 0.03
"""Beyond the device's own latency, so that a start is never asked for too late."""
_PATIENCE_SECONDS = 2


class Speaker:
    """Holds one recording at a time. Times are those of `core.getTime`."""

    def __init__(self, wanted: str):
        prefs.hardware["audioLib"] = ["ptb"]
        sound.Sound.resolveBackend()  # Without Psychtoolbox, SpeakerDevice would take another.
        self.name = _device_name(wanted)
        self._device = SpeakerDevice(name=self.name)
        self._rate = self._device.sampleRateHz
        self._clock_offset = core.monotonicClock.getLastResetTime()
        silence = np.zeros((self._rate // 100, 1))
        self._sound = sound.Sound(
            silence, sampleRate=self._rate, hamming=False, speaker=self._device, autoLog=False
        )
        self._loaded: Path | None = None

    @property
    def latency(self) -> float:
        """How long a sample takes to leave the computer, as the driver reckons."""
        return float(self._device.stream.status["PredictedLatency"])

    def load(self, file: Path) -> None:
        """Put a recording into the device's buffer, at the device's rate."""
        self.stop()
        if file != self._loaded:
            samples, rate = read_recording(file)
            samples = resample_poly(samples, self._rate, rate).clip(-1, 1)
            self._sound.setSound(samples, hamming=False, log=False)
            self._loaded = file

    def play(self, at: float | None = None) -> float:
        """Have the recording start at a time, or as soon as it can. Returns the planned time."""
        self.stop()
        planned = max(at or 0, core.getTime() + self.latency + _MARGIN_SECONDS)
        self._sound.play(when=planned + self._clock_offset, log=False)
        return planned

    def started(self, planned: float) -> float:
        """Wait until the recording has begun, and return when the driver says it did."""
        while core.getTime() < planned + _PATIENCE_SECONDS:
            status: dict[str, Any] = self._sound.statusDetailed
            start = status["StartTime"] - self._clock_offset
            if planned - _MARGIN_SECONDS < start <= core.getTime():
                return start
            time.sleep(0.0005)
        raise Stop("stopped, since the loudspeaker played no sound")

    def stop(self) -> None:
        """Cut the recording off, also if it has yet to start."""
        self._sound.stop(log=False)


def _device_name(wanted: str) -> str:
    """Unless told, PsychoPy takes the first device, even where the system calls another default."""
    names = [device["deviceName"] for device in SpeakerDevice.getAvailableDevices()]
    if not names:
        raise InputError("this study has sound, but no loudspeaker was found. Connect one.")
    if not wanted:
        return "default" if "default" in names else names[0]
    if not (fitting := [name for name in names if wanted.casefold() in name.casefold()]):
        raise InputError(
            f"there is no loudspeaker called {wanted!r}. Set speaker to one of: {'; '.join(names)}."
        )
    return min(fitting, key=len)
