"""Word durations and response times of the lab program, against a watcher outside it.

The watcher reads a row of pixels from the virtual screen, notes each change, and presses a key a
set time after the choices appear. Xvfb has no refresh, so a second run holds each flip until the
next tick of a 60 Hz clock. A last run plays a recording on a dummy device, and the key comes a set
time after the start that the sound driver reports.

Run it on an idle Linux computer:  python -m benchmarks.lab_timing
"""

import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

from Xlib import XK, X
from Xlib.display import Display
from Xlib.ext.xtest import fake_input

from benchmarks.sizes import sized
from tests.experiments_human.desktop import open_desktop
from tests.experiments_human.people import stored, write_study, write_tone

TRIALS, WORDS, DELAYS = sized(20, 2), 5, (0.2, 0.35, 0.5, 0.8)
SETTINGS = 'mode = "choice"\npresentation = "word-by-word"\nblocks = 1\necho_seconds = 0\n'
ITEMS = "context,target,rival\n" + "".join(
    f"The label{n} on the bottles,is,are\n" for n in range(TRIALS)
)
SIZE, ROW = (1024, 768), (412, 266, 200, 1)
AT_60_HZ = """
import time, psychopy.visual
flip = psychopy.visual.Window.flip
def on_the_tick(*arguments, **options):
    psychopy.visual.window.GL.glFinish()
    time.sleep(-time.perf_counter() % (1 / 60))
    return flip(*arguments, **options)
psychopy.visual.Window.flip = on_the_tick
"""
# The driver's clock is the wall clock. It knows a start shortly before that has come.
TELLING_EACH_START = """
import threading, time, psychtoolbox.audio
start = psychtoolbox.audio.Slave.start
def tell(track, asked):
    while track.status["StartTime"] < asked:
        time.sleep(0.005)
    time.sleep(0.1)
    print("sound", track.status["StartTime"], flush=True)
def start_and_tell(track, **options):
    asked = time.time()
    start(track, **options)
    threading.Thread(target=tell, args=(track, asked), daemon=True).start()
psychtoolbox.audio.Slave.start = start_and_tell
"""


def pixels(server: Any) -> bytes:
    """The row that runs through the cross, the words and both choices."""
    return server.screen().root.get_image(*ROW, X.ZPixmap, 0xFFFFFF).data


def next_change(server: Any) -> float:
    """Wait until the row changes, and say when that was."""
    before = pixels(server)
    while pixels(server) == before:
        time.sleep(0.0005)
    return time.perf_counter()


def press(server: Any, name: str) -> None:
    """Press and release a key."""
    code = server.keysym_to_keycode(XK.string_to_keysym(name))
    fake_input(server, X.KeyPress, code)
    fake_input(server, X.KeyRelease, code)
    server.sync()


def measure(before: str) -> dict[str, list[float]]:
    """Run the trials, after running some code in the program. All values are seconds."""
    seen, delays = [], []
    with tempfile.TemporaryDirectory() as folder, open_desktop(SIZE) as desktop:
        study, out = write_study(Path(folder, "study"), SETTINGS, ITEMS), Path(folder, "out")
        flags = ("--settings", study, "--out", out, "--participant", "timing", "--trials-only")
        program = desktop.start(*flags, before=before)
        server = Display(desktop.environment["DISPLAY"])
        for trial in range(TRIALS):
            program.expect("fixation")
            changes = [next_change(server) for _ in range(2 * WORDS + 1)]
            seen += [changes[2 * word + 1] - changes[2 * word] for word in range(WORDS)]
            delays.append(DELAYS[trial % len(DELAYS)])
            time.sleep(changes[-1] + delays[-1] - time.perf_counter())
            press(server, "f")
        program.expect("end")
        server.close()
        rows, notes = stored(out)
    recorded = [float(seconds) for row in rows for seconds in row["word_times"].split()]
    late = sum(len(row["late_words"].split()) for row in rows)
    rate = notes["starts"][0]["screen"]["frame_rate"]
    print(f"  frame rate {rate}; {late} of {len(recorded)} words were recorded as late")
    return {
        "word duration, seen": seen,
        "word duration, recorded minus seen": [r - s for r, s in zip(recorded, seen, strict=True)],
        "rt minus the delay": [float(r["rt"]) - d for r, d in zip(rows, delays, strict=True)],
    }


def measure_with_sound() -> dict[str, list[float]]:
    """The same for trials whose context is a recording."""
    rows = "".join(f"Key {number},is,are,a.wav\n" for number in range(TRIALS))
    settings, delays, lags = SETTINGS.replace("word-by-word", "whole"), [], []
    with tempfile.TemporaryDirectory() as folder, open_desktop(SIZE) as desktop:
        study = write_study(Path(folder, "study"), settings, f"context,target,rival,audio\n{rows}")
        write_tone(study / "a.wav", seconds=1)
        desktop.plug_in_speaker()
        out = Path(folder, "out")
        flags = ("--settings", study, "--out", out, "--participant", "timing", "--trials-only")
        program = desktop.start(*flags, before=AT_60_HZ + TELLING_EACH_START)
        server = Display(desktop.environment["DISPLAY"])
        for trial in range(TRIALS):
            program.expect("fixation")
            seen = next_change(server) - time.perf_counter() + time.time()
            start = float(program.expect("sound").split()[1])
            lags.append(seen - start)
            time.sleep(max(0, start + DELAYS[trial % len(DELAYS)] - time.time()))
            delays.append(time.time() - start)
            press(server, "f")
        program.expect("end")
        server.close()
        times = [float(row["rt"]) for row in stored(out)[0]]
    return {
        "rt minus the delay": [rt - delay for rt, delay in zip(times, delays, strict=True)],
        "the screen's change, after the sound's start": lags,
    }


if __name__ == "__main__":
    runs = {
        "Xvfb as it is": lambda: measure(""),
        "with a 60 Hz tick": lambda: measure(AT_60_HZ),
        "with a 60 Hz tick and a recording": measure_with_sound,
    }
    for name, run in runs.items():
        print(name)
        for measure_name, seconds in run().items():
            middle, low, high = (1000 * pick(seconds) for pick in (median, min, max))
            print(f"  {measure_name}: median {middle:.1f} ms, from {low:.1f} to {high:.1f}")
