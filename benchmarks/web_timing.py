"""How far the page's response times are from scripted delays. Run it on an idle machine.

    python -m benchmarks.web_timing

Chromium runs an export from disk. Some time after each trial appears, a key, a click or a tap goes
through the browser's own input. The scripted delay runs from the frame in which the page changed to
the moment of sending, so the error includes the way into the browser, but no screen or keyboard.
In a second study each item is a recording, and the delay runs from when the browser says that its
first sample leaves the computer.
"""

import argparse
import json
import shutil
import sys
import tempfile
import time
from itertools import product
from pathlib import Path
from random import Random
from statistics import median

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.sizes import TINY, sized
from experiments_human import export_web
from tests.experiments_human.people import write_tone

LIMIT_MILLISECONDS = 20
DEVICES = ("keyboard", "mouse", "touch")

_WATCH = """new MutationObserver(() => {
  const name = document.body?.dataset.screen;
  const button = document.querySelector("button:last-of-type");
  if (!button || button.seen || name === "echo") return;
  button.seen = true;
  const time = (window.heard?.() ?? Date.now()) / 1000;
  window.heard = null;
  requestAnimationFrame(() => {
    const { x, y, width, height } = button.getBoundingClientRect();
    window.shown = { name, time, point: [x + width / 2, y + height / 2] };
  });
}).observe(document, { childList: true, subtree: true });
const { start } = AudioBufferSourceNode.prototype;
AudioBufferSourceNode.prototype.start = function (when) {
  start.call(this, when);
  window.heard = () => {
    const { contextTime, performanceTime } = this.context.getOutputTimestamp();
    return Date.now() - performance.now() + performanceTime + 1000 * (when - contextTime);
  };
};"""
_TAKE = "() => { const shown = window.shown; window.shown = null; return shown; }"


def write_study(folder: Path, trials: int, audio: str) -> Path:
    rows = "".join(f"The key to door {number},is,are,{audio}\n" for number in range(trials))
    (folder / "items.csv").write_text(f"context,target,rival,audio\n{rows}")
    write_tone(folder / "tone.wav", seconds=1)
    (folder / "settings.toml").write_text('mode = "choice"\nitems = "items.csv"\nblocks = 1\n')
    return export_web(folder / "web", settings=folder).page


def press(page: Page, device: str, name: str, point: list[float]) -> None:
    if device == "keyboard":
        kind, _, key = name.partition(" ")
        page.keyboard.press({"test": "j", "key_check": key}.get(kind, "Space"))
    elif device == "mouse":
        page.mouse.down()
        page.mouse.up()
    else:
        page.touchscreen.tap(*point)


def errors_of(browser: Browser, address: str, device: str) -> list[float]:
    """For each trial, the stored response time minus the scripted delay, in milliseconds."""
    page = browser.new_page(has_touch=device == "touch", is_mobile=device == "touch")
    page.add_init_script(_WATCH)
    page.goto(address)
    rng, delays = Random(0), []
    with page.expect_download(timeout=0) as download:
        while (shown := page.wait_for_function(_TAKE).json_value())["name"] != "pilot_end":
            if device == "mouse":
                page.mouse.move(*shown["point"])
            time.sleep(max(0, shown["time"] + rng.uniform(0.45, 0.9) - time.time()))
            if shown["name"] == "test":
                delays.append(time.time() - shown["time"])
            press(page, device, shown["name"], shown["point"])
    entries = map(json.loads, download.value.path().read_text().splitlines())
    rows = [entry for entry in entries if entry["web_event"] == "trial"]
    page.close()
    return [1000 * (row["rt"] - delay) for row, delay in zip(rows, delays, strict=True)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=sized(30, 1), help="for each device")
    trials, worst = parser.parse_args().trials, 0.0
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        flags = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for audio, device in product(("", "tone.wav"), DEVICES):
            address = write_study(Path(folder), trials, audio).as_uri()
            errors = errors_of(browser, address, device)
            worst = max(worst, *map(abs, errors))
            span = f"{min(errors):+.1f} to {max(errors):+.1f}"
            name = f"{device}, {'spoken' if audio else 'written'}"
            print(f"{name:18}{len(errors)} trials, median {median(errors):+.1f} ms, from {span}")
    print(f"The largest error is {worst:.1f} ms, and the limit {LIMIT_MILLISECONDS} ms.")
    return int(worst > LIMIT_MILLISECONDS and not TINY)


if __name__ == "__main__":
    sys.exit(main())
