"""Do scripted answers and times in reading, Maze and rating arrive in the report unchanged?

    python -m benchmarks.reading_timing

Run it on an idle Linux computer. A script takes part in each mode, in PsychoPy under Xvfb and in
Chromium. It presses each key a set time after it sees the screen change. Halfway through a trial,
the program is killed or the page reloaded. What was stored is then read as the report reads it.
"""

import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from itertools import product
from pathlib import Path
from random import Random
from statistics import median
from typing import NamedTuple

from playwright.sync_api import Page, sync_playwright
from Xlib import X
from Xlib.display import Display

from benchmarks.lab_timing import AT_60_HZ, SIZE, press
from benchmarks.sizes import TINY, sized
from experiments_human import export_web
from tests.experiments_human.desktop import Desktop, open_desktop
from tests.experiments_human.people import lettered_sentences, write_study
from tests.experiments_human.web.reports import read

MODES, SENTENCES, LIMIT_MILLISECONDS = ("reading", "maze", "rating"), sized(20, 3), 20
SETTINGS = "blocks = 1\nfixation_seconds = 0.2\nfeedback_seconds = 0.2\necho_seconds = 0\n"
ROW = (0, 266, SIZE[0], 1)
"""The pixels that run through the cross and all words."""

_WATCH = """new MutationObserver(() => {
  const button = document.querySelector("button");
  if (!button || button.seen) return;
  button.seen = true;
  const text = document.querySelector("div.placed")?.textContent;
  const name = document.body.dataset.screen;
  window.shown = [name === "test" ? `test: ${text}` : name, Date.now() / 1000];
}).observe(document, { childList: true, subtree: true });"""
_TAKE = "() => { const shown = window.shown; window.shown = null; return shown; }"


class Sent(NamedTuple):
    response: str
    delay: float


class Lab:
    """The program in its window. A thread notes when the pixels last changed."""

    def __init__(self, desktop: Desktop, study: Path):
        self.data = study / "out"
        self._flags = ("--settings", study, "--out", self.data, "--participant", "P1")
        self._desktop, self._changed, self._watching = desktop, 0.0, True
        self._server = Display(desktop.environment["DISPLAY"])
        self._program = desktop.start(*self._flags, before=AT_60_HZ)
        self._watcher = threading.Thread(target=self._watch)
        self._watcher.start()

    def look(self) -> tuple[str, float]:
        """The next screen's name, and when it appeared."""
        name = self._program.upcoming()
        time.sleep(0.1)
        return name, self._changed

    def press(self, key: str) -> None:
        press(self._server, key)

    def interrupt(self) -> None:
        self._program.process.kill()
        self._program.finish()
        self._program = self._desktop.start(*self._flags, "--resume", before=AT_60_HZ)

    def close(self) -> None:
        self._watching = False
        self._watcher.join()

    def _watch(self) -> None:
        root, before = Display(self._desktop.environment["DISPLAY"]).screen().root, b""
        while self._watching:
            if (pixels := root.get_image(*ROW, X.ZPixmap, 0xFFFFFF).data) != before:
                before, self._changed = pixels, time.time()
            time.sleep(sized(0.001, 0.02))


class Web:
    """The exported page, opened from disk."""

    def __init__(self, page: Page, study: Path):
        self._page, self.data = page, study / "answers.jsonl"
        page.add_init_script(_WATCH)
        page.goto(export_web(study / "web", settings=study).page.as_uri())

    def look(self) -> tuple[str, float]:
        """The next screen's name, and when it appeared. At the end, the answers are saved."""
        while True:
            name, onset = self._page.wait_for_function(_TAKE).json_value()
            if name == "pilot_end":
                time.sleep(0.5)
                with self._page.expect_download() as download:
                    self.press("space")
                download.value.save_as(self.data)
                return "end", onset
            if name != "wrong":
                return name, onset

    def press(self, key: str) -> None:
        self._page.keyboard.press("Space" if key == "space" else key)

    def interrupt(self) -> None:
        self._page.reload()


@contextmanager
def in_the_lab(study: Path) -> Iterator[Lab]:
    with open_desktop(SIZE) as desktop, closing(Lab(desktop, study)) as lab:
        yield lab


@contextmanager
def in_a_browser(study: Path) -> Iterator[Web]:
    flags = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        yield Web(browser.new_page(), study)


def decide(name: str, rng: Random) -> tuple[str, str, str]:
    """The key to press and, in a trial, the word that names what is answered and the response."""
    kind, _, shown = name.partition(": ")
    if kind.startswith("test"):
        rating = str(rng.randint(1, 7))
        return rating, shown.split()[0], rating
    if " | " in shown:
        pair = shown.split(" | ")
        word = next(one for one in pair if not one.startswith("x"))
        side = pair.index(word) if rng.random() < 0.85 else 1 - pair.index(word)
        return "fj"[side], word, str(int(pair[side] == word))
    if kind.startswith("word") and shown:
        return "space", shown, ""
    if kind.startswith("key_check"):
        return kind.split()[1], "", ""
    return {"returning": "y", "comprehension": "j"}.get(kind, "space"), "", ""


def take_part(seat: Lab | Web) -> dict[str, Sent]:
    """What was sent for each word or rated sentence. A trial that is cut off is done again."""
    rng, sent, trial, interrupted = Random(0), dict[str, Sent](), list[str](), False
    while (screen := seat.look())[0] != "end":
        name, onset = screen
        key, word, response = decide(name, rng)
        if word.startswith("a"):
            trial = []
        if word and not interrupted and len(sent) >= SENTENCES // 2 + 1:
            seat.interrupt()
            sent = {earlier: one for earlier, one in sent.items() if earlier not in trial}
            interrupted = True
            continue
        reads_on = word and not word.startswith("a")
        time.sleep(max(0, onset + rng.uniform(0.25 if reads_on else 0.45, 0.7) - time.time()))
        delay = time.time() - onset
        seat.press(key)
        if word:
            sent[word] = Sent(response, delay)
            trial.append(word)
    return sent


def arrived(data: Path, mode: str) -> dict[str, Sent]:
    """The same, from the table that the report analyses."""
    found = {}
    for row in read([data], keep=["pilots"]).trials.itertuples():
        words = row.sentence.split()
        if mode == "rating":
            found[words[0]] = Sent(f"{row.rating:g}", row.rt)
        else:
            correct = f"{row.correct:g}" if mode == "maze" else ""
            found[words[int(row.position) - 1]] = Sent(correct, row.rt)
    return found


def main() -> int:
    worst = 0.0
    front_ends: dict[str, Callable[[Path], AbstractContextManager[Lab | Web]]]
    front_ends = {"PsychoPy": in_the_lab, "Chromium": in_a_browser}
    runs = sized(list(product(front_ends, MODES)), [("PsychoPy", "maze"), ("Chromium", "reading")])
    for front_end, mode in runs:
        with tempfile.TemporaryDirectory() as folder:
            settings, items = f'mode = "{mode}"\n{SETTINGS}', lettered_sentences(SENTENCES)
            with front_ends[front_end](write_study(Path(folder), settings, items)) as seat:
                sent = take_part(seat)
            found = arrived(seat.data, mode)
        if {w: one.response for w, one in found.items()} != {
            w: one.response for w, one in sent.items()
        }:
            print(f"{front_end}, {mode}: sent {sent}, but the report has {found}.")
            return 1
        timed = [word for word in sent if found[word].delay > 0]
        errors = [1000 * (found[word].delay - sent[word].delay) for word in timed]
        worst = max(worst, *map(abs, errors))
        span = f"median {median(errors):+.1f} ms, from {min(errors):+.1f} to {max(errors):+.1f}"
        print(f"{front_end}, {mode}: {len(sent)} answers unchanged; {len(timed)} times, {span}")
    print(f"The largest error is {worst:.1f} ms, and the limit {LIMIT_MILLISECONDS} ms.")
    return int(worst > LIMIT_MILLISECONDS and not TINY)


if __name__ == "__main__":
    sys.exit(main())
