from contextlib import nullcontext
from importlib.util import find_spec

import pytest

from experiments_human import launch
from stimuli.phrase.items import ITEM_LISTS, read_items
from tests.experiments_human.desktop import open_desktop
from tests.experiments_human.people import (
    ScriptedDisplay,
    agreement_items,
    write_items,
    write_study,
)


@pytest.fixture
def desktop():
    with open_desktop() as desktop:
        yield desktop


@pytest.fixture
def out(tmp_path):
    return tmp_path / "study"


@pytest.fixture
def font():
    if find_spec("psychopy") is None:
        pytest.skip("needs PsychoPy's font")


@pytest.fixture
def sit(monkeypatch, out, font):
    """Run a study without a window. Returns the outcome and the display."""

    def sit(study, script=(), participant="007", *, lateness=0.0, kind=ScriptedDisplay, **options):
        display = kind(script)
        display.lateness = lateness
        monkeypatch.setattr(launch, "load_psychopy", lambda: None)
        monkeypatch.setattr(launch, "open_display", lambda *_: nullcontext(display))
        return launch.run_session(participant, settings=study, out=out, **options), display

    return sit


@pytest.fixture
def run(sit, tmp_path):
    """The same for 12 items of a phrase list."""

    def run(script=(), participant="007", *, settings="blocks = 2", **options):
        if not options.get("resume"):
            items = read_items(ITEM_LISTS[options.get("mode", "pointing")])[::8]
            options.setdefault("items", write_items(tmp_path / "items.csv", items))
        return sit(write_study(tmp_path, settings), script, participant, **options)

    return run


@pytest.fixture
def choice_study(tmp_path):
    """Write the folder of a small agreement study."""

    def write(settings="", items=None, **files):
        settings = f'mode = "choice"\nblocks = 1\n{settings}'
        return write_study(tmp_path / "own", settings, items or agreement_items(), **files)

    return write
