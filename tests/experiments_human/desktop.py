"""The real program in a real window under Xvfb, with xdotool at the keyboard and mouse.

`run_whole_session` is all that other tests need to get a finished session into a folder.
"""

import os
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import namedtuple
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import pytest

from experiments_human.paradigms.phrase import item_of
from experiments_human.screens.display import DOUBLE_PRESS_SECONDS, Press, stage_unit
from experiments_human.study.settings_file import make_settings, paradigm_of, settings_text
from stimuli.phrase.items import ITEM_LISTS, read_items
from stimuli.phrase.trials import Trial
from tests.experiments_human.people import QUICK, reading, write_items

ROOT = Path(__file__).parents[2]
PATIENCE = 120

# Every start runs under this watch, so every test also shows that the program stays offline.
WATCHED = """
import os, runpy, sys

def watch(event, arguments):
    network = event in ("socket.connect", "socket.sendto", "socket.getaddrinfo")
    if network or (event == "import" and arguments[0] in ("torch", "cogmodel", "psychopy.iohub")):
        print("forbidden:", event, arguments[:2], flush=True)
        os._exit(99)

sys.addaudithook(watch)
import experiments_human.screens.display
experiments_human.screens.display.DOUBLE_PRESS_SECONDS = {double_seconds}
{before}
runpy.run_module("experiments_human", run_name="__main__")
"""

_WAITING = (
    *("consent", "declined", "key_check", "colour_check", "instructions", "example", "practice"),
    *("start", "word", "test ", "break", "paused", "resume", "question", "debriefing", "end"),
    *("quit", "problem", "comprehension"),
)

Sent = namedtuple("Sent", "trial response device delay")


class Desktop:
    def __init__(self, display, size, home):
        self.size, self.home, self.programs = size, home, []
        self.sound_server = None
        self.python, self.folder = sys.executable, ROOT
        self.environment = os.environ | {"DISPLAY": display, "HOME": str(home)}
        self.environment |= {"QT_QPA_PLATFORM": "xcb", "LP_NUM_THREADS": "1"}
        self.last_press, self.last_screen_time = None, 0.0
        self.double_seconds = DOUBLE_PRESS_SECONDS
        """A test that presses twice lengthens it, so that a busy computer does no harm."""

    def run(self, *command):
        done = subprocess.run(
            list(map(str, command)), env=self.environment, capture_output=True, text=True,
            check=True, timeout=PATIENCE,
        )  # fmt: skip
        return done.stdout.strip()

    def plug_in_speaker(self):
        """A sound server of its own, whose dummy device keeps time as a real one does."""
        if not shutil.which("jackd"):
            pytest.skip("needs jackd")
        name = self.home.name
        self.environment |= {"JACK_DEFAULT_SERVER": name, "JACK_NO_AUDIO_RESERVATION": "1"}
        for sign in ("GITHUB_WORKFLOW", "TRAVIS", "CONDA"):  # PsychoPy then looks for no device.
            self.environment.pop(sign, None)
        command = ["jackd", "--no-realtime", "--name", name, "-d", "dummy", "--period", "512"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.sound_server = subprocess.Popen(command, env=self.environment, **quiet)
        self.run("jack_wait", "--server", name, "--wait", "--timeout", PATIENCE)

    def xdotool(self, *words):
        return self.run("xdotool", *words)

    def _not_double(self, first, last):
        """The last press came before the screen that it led to, however slow the computer is."""
        if self.last_press and first.doubles(self.last_press):
            time.sleep(max(0, self.last_screen_time + self.double_seconds - time.monotonic()))
        self.last_press = last

    def key(self, *names, twice=False):
        """`twice` doubles the last press, 130 ms later."""
        self._not_double(Press(0, key=names[0]), Press(0, key=names[-1]))
        again = ("sleep", 0.13, "key", "--delay", 0, names[-1]) if twice else ()
        self.xdotool("key", "--delay", 0, *names, *again)

    def hold(self, name):
        self._not_double(Press(0, key=name), Press(0, key=name))
        self.xdotool("keydown", name)

    def click(self, point, twice=False):
        """An instant click on the stage. The window is in the middle of the screen."""
        self._not_double(Press(0, point=point), Press(0, point=point))
        click = ("mousedown", 1, "mouseup", 1)
        again = ("sleep", 0.13, *click) if twice else ()
        self.xdotool("mousemove", *self.pixel(point), *click, *again)

    def pixel(self, point):
        (width, height), unit = self.size, stage_unit(*self.size)
        return round(width / 2 + point[0] * unit), round(height / 2 - point[1] * unit)

    def window(self, title="^cogmodel$"):
        """The search fails if some window closes while it looks, so it gets more tries."""
        search = ("search", "--sync", "--onlyvisible", "--name", title)
        for _ in range(5):
            with suppress(subprocess.CalledProcessError):
                return int(self.xdotool(*search).split()[0])
        return int(self.xdotool(*search).split()[0])

    def close_window(self):
        """What a window manager sends for the close button."""
        from Xlib import X, display
        from Xlib.protocol.event import ClientMessage

        server = display.Display(self.environment["DISPLAY"])
        window = server.create_resource_object("window", self.window())
        data = (32, [server.intern_atom("WM_DELETE_WINDOW"), X.CurrentTime, 0, 0, 0])
        kind = server.intern_atom("WM_PROTOCOLS")
        window.send_event(ClientMessage(window=window, client_type=kind, data=data))
        server.sync()
        server.close()

    def screenshot(self):
        from PIL import ImageGrab

        return ImageGrab.grab(xdisplay=self.environment["DISPLAY"])

    def start(self, *arguments, before=""):
        """Start the experiment, after running some code in its process."""
        code = WATCHED.format(before=before, double_seconds=self.double_seconds)
        self.programs.append(Program(self, arguments, code))
        return self.programs[-1]


class Program:
    """A running experiment, followed through the screens that ``--verbose`` names."""

    def __init__(self, desktop, arguments, code):
        self.desktop, self.output = desktop, []
        self.process = subprocess.Popen(
            [desktop.python, "-c", code, "--verbose", *map(str, arguments)],
            cwd=desktop.folder,
            env=desktop.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self._lines = queue.Queue()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self.desktop.last_screen_time = time.monotonic()
                self.output.append(line.strip())
                self._lines.put(line.strip())
        self._lines.put(None)

    def expect(self, *beginnings):
        """Wait for a screen whose name begins like one of these."""
        while (line := self._lines.get(timeout=PATIENCE)) is not None:
            if line.startswith(beginnings):
                return line
        raise AssertionError(f"the program ended before {beginnings}: {self.output}")

    def upcoming(self):
        """The next screen that waits for an answer."""
        return self.expect(*_WAITING)

    def has_moved_on(self):
        """Whether a screen has come after the last one that was waited for."""
        return not self._lines.empty()

    def trial(self):
        return Trial.parse(*self.expect("test ").split(": ")[1:])

    def finish(self):
        """The exit status and everything that was printed."""
        status = self.process.wait(PATIENCE)
        self._reader.join(PATIENCE)
        output = "\n".join(self.output)
        assert "Traceback" not in output, output
        return status, output


@contextmanager
def open_desktop(size=(800, 600)):
    missing = [tool for tool in ("Xvfb", "xdotool") if not shutil.which(tool)]
    if missing := missing + ["PsychoPy"] * (find_spec("psychopy") is None):
        pytest.skip(f"needs {' and '.join(missing)}")
    screen = "{}x{}x24".format(*size)
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", screen, "-nolisten", "tcp", "-noreset"]
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server,
    ):
        desktop = Desktop(f":{int(server.stdout.readline())}", size, Path(home))
        try:
            yield desktop
        finally:
            for program in desktop.programs:
                program.process.kill()
                program.process.wait()
            if desktop.sound_server:
                desktop.sound_server.terminate()
                desktop.sound_server.wait()
            server.terminate()


def study_flags(desktop, items, **changes):
    """The flags for a quick study with these items and settings."""
    path = desktop.home / "settings.toml"
    path.write_text(settings_text(make_settings(**(QUICK | changes))), encoding="utf-8")
    return "--settings", path, "--items", write_items(desktop.home / "items.csv", items)


def symbol(key):
    """What xdotool calls one of our keys."""
    names = {"enter": "Return", "backspace": "BackSpace", "space": "space"}
    return names.get(key, key.capitalize() if len(key) > 1 else key)


def keys_for(screen, response):
    """The response's own key, or else the marker's shortest way to it."""
    if key := next(choice.key for choice in screen.choices if choice.response == response):
        return [symbol(key)]
    ways = [(screen.marks[0], [])]
    for mark, way in ways:
        if mark.response == response:
            return [*way, "space"]
        ways += [(screen.marks[place], [*way, symbol(key)]) for key, place in mark.moves]
    raise AssertionError(f"no key leads to {response}")


def sit_through(program, settings, answer=reading, delays=(0.0,), look=lambda name: None):
    """Act on every screen, with keys and clicks in turn.

    Returns each test trial with the response, the device and the delay.
    """
    desktop, paradigm, sent = program.desktop, paradigm_of(settings), []
    pages = ("consent", "instructions", "example", "practice", "start", "break", "resume", "end")
    while True:
        name = program.expect("key_check", "colour_check", "test ", *pages)
        look(name)
        if ": " in name:
            trial = Trial.parse(*name.split(": ")[1:])
            response, delay = answer(trial, settings.mode), delays[len(sent) % len(delays)]
            screen = paradigm.trial(item_of(trial), "")
            (choice,) = (c for c in screen.choices if c.response == response)
            device = "mouse" if len(sent) % 2 else "keyboard"
            time.sleep(delay if name.startswith("test") else 0)
            if device == "mouse":
                desktop.click(choice.centre)
            else:
                desktop.key(*keys_for(screen, response))
            if name.startswith("test"):
                sent.append(Sent(trial, response, device, delay))
        elif name.startswith("key_check"):
            desktop.key(symbol(name.split()[1]))
        elif name.startswith("colour_check"):
            desktop.key({"blue": "1", "green": "2", "red": "3"}[name.split()[1]])
        else:
            desktop.key("space")
            if name == "end":
                return sent


def sit_through_choices(program, answer, questionnaire):
    """Act on every screen of a choice study, with keys only. Returns each test trial's answer.

    `answer(context, left, right)` gives a response, and `questionnaire` the keys for each question.
    """
    desktop, sent = program.desktop, {}
    pages = ("consent", "instructions", "practice", "start", "break", "debriefing", "end")
    while True:
        name = program.expect("key_check", "test ", "question ", *pages)
        if ": " in name:
            _, context, options = name.split(": ")
            left, right = options.split(" | ")
            response = answer(context, left, right)
            desktop.key("f" if response == left else "j")
            if name.startswith("test"):
                sent[context] = response
        elif name.startswith("key_check"):
            desktop.key(name.split()[1])
        elif name.startswith("question"):
            desktop.key(*questionnaire[name.split()[1]])
        else:
            desktop.key("space")
            if name == "end":
                return sent


def run_whole_session(
    folder, participant, *, items=None, answer=reading, delays=(0.25,), size=(800, 600), **changes
):
    """Run a session from consent to the end, and return what `sit_through` sent.

    `changes` are settings, such as language="nl". `answer(trial, mode)` gives each response; by
    default the hierarchical one. The default items are every eighth of the mode's list.
    """
    settings = make_settings(**(QUICK | changes))
    with open_desktop(size) as desktop:
        flags = study_flags(desktop, items or read_items(ITEM_LISTS[settings.mode])[::8], **changes)
        program = desktop.start("--participant", participant, "--out", folder, *flags)
        sent = sit_through(program, settings, answer, delays)
        status, output = program.finish()
    assert status == 0, output
    return sent
