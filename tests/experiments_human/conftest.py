from contextlib import nullcontext

import pytest

from experiments_human import launch
from stimuli.phrase.items import ITEM_LISTS, read_items
from tests.experiments_human.desktop import open_desktop
from tests.experiments_human.people import ScriptedDisplay, write_items


@pytest.fixture
def desktop():
    with open_desktop() as desktop:
        yield desktop


@pytest.fixture
def out(tmp_path):
    return tmp_path / "study"


@pytest.fixture
def run(monkeypatch, tmp_path, out):
    """Run 12 items without a window. Returns the outcome and the display."""

    def run(script=(), participant="007", *, settings="blocks = 2", lateness=0.0, **options):
        display = ScriptedDisplay(script)
        display.lateness = lateness
        monkeypatch.setattr(launch, "load_psychopy", lambda: None)
        monkeypatch.setattr(launch, "open_display", lambda _: nullcontext(display))
        if not options.get("resume"):
            items = read_items(ITEM_LISTS[options.get("mode", "pointing")])[::8]
            options.setdefault("items", write_items(tmp_path / "items.csv", items))
        path = tmp_path / "settings.toml"
        path.write_text(settings, encoding="utf-8")
        return launch.run_session(participant, settings=path, out=out, **options), display

    return run
