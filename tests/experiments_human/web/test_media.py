"""Images and recordings in a browser, and the example study from its files to one report."""

import base64
import io
import re
import shutil
import time

import numpy as np
import pandas as pd
import pytest
import soundfile

from examples import own_pictures
from experiments_human import check_study, export_web
from experiments_human.study.settings_file import given_settings, make_settings
from experiments_human.study.study import load_study
from experiments_human.web.media import MediaFiles
from stimuli.phrase import Trial
from tests.experiments_human.people import reading, stored, write_tone
from tests.experiments_human.web.visitor import Visitor, events, saved

ITEMS = "context,target,rival,audio,list\n" + "".join(
    f"Key {n},is,are,{n}.wav,{'ab'[n % 2]}\n" for n in range(4)
)
# Notes the length of each recording that is started. As a browser does, it allows none until the
# participant has done something: Playwright's own calls would count as that.
WATCH = """(() => {
  window.played = [];
  const { start } = AudioBufferSourceNode.prototype;
  AudioBufferSourceNode.prototype.start = function (when) {
    played.push(Number(this.buffer.duration.toFixed(2)));
    start.call(this, when);
  };
  let touched = false;
  for (const name of ["keydown", "pointerdown"]) addEventListener(name, () => touched = true, true);
  window.AudioContext = class extends AudioContext {
    constructor(options) { super(options); window.context = this; this.suspend(); }
    resume() { return touched ? super.resume() : new Promise(() => {}); }
  };
  window.silence = () => { touched = false; context.suspend(); };
})()"""
HASTY = """() => new MutationObserver(() => {
  setTimeout(() => document.querySelector("button[value=is]")?.click(), 100);
}).observe(document.body, { attributeFilter: ["data-screen"] })"""
NOTE_THE_FILE = """() => {
  const { load } = Speaker.prototype;
  Speaker.prototype.load = function (file) { window.heard = file; return load.call(this, file); };
}"""


class Listener(Visitor):
    def __init__(self, page, device):
        super().__init__(page, device)
        page.add_init_script(WATCH)
        self.fetched = []
        page.on("request", lambda request: self.fetched.append(request.url))

    @property
    def played(self):
        return self.page.evaluate("played")


@pytest.fixture
def spoken(export, tmp_path):
    """Two lists of two sentence choices. Item n has a recording of 1 + n / 10 seconds."""

    def spoken(**settings):
        for number in range(4):
            write_tone(tmp_path / "study" / f"{number}.wav", 1 + number / 10)
        return export(items=ITEMS, blocks=1, **settings)

    return spoken


def test_the_page_gets_the_samples_of_a_recording_and_nothing_else(tmp_path):
    samples = np.random.default_rng(0).integers(-(2**15), 2**15, (999, 2), dtype=np.int16)
    with soundfile.SoundFile(tmp_path / "a.wav", "w", 44_100, 2) as file:
        file.artist = "Jane Doe"
        file.write(samples)
    files = MediaFiles()
    flac = base64.b64decode(files[files.sound(tmp_path / "a.wav")].split(b'"')[3])
    found, rate = soundfile.read(io.BytesIO(flac), dtype="int16")
    assert (rate, np.abs(found.astype(int) - samples).max() <= 1) == (44_100, True)
    assert b"Jane" not in flac


@pytest.mark.slow
def test_answers_wait_for_the_end_and_replays_are_counted(spoken, visit, tmp_path):
    page = spoken(answer_during_sound=False).page
    visitor = visit(f"{page.as_uri()}?list=a", "mouse", kind=Listener)
    visitor.page.evaluate(HASTY)
    visitor.go_on(trials=0)
    assert len([url for url in visitor.fetched if "/sound-" in url]) == 2
    time.sleep(1.3)
    for response in ("replay", "replay", "are"):
        visitor.press(response, None)
    visitor.look()
    time.sleep(1.3)
    with visitor.page.expect_download() as download:
        visitor.press("are", None)
    rows = events(saved(download, tmp_path)[1], "trial")
    assert [(row["response"], row["replays"]) for row in rows] == [("are", 2), ("are", 0)]
    first, second = (1 + int(row["context"][-1]) / 10 for row in rows)
    assert visitor.played == [first, first, first, second]
    assert min(row["rt"] for row in rows) > 1.2


@pytest.mark.slow
def test_no_screen_is_shown_while_the_browser_keeps_its_sound_off(spoken, visit, tmp_path):
    write_tone(tmp_path / "study" / "spoken" / "consent.wav", 0.5)
    visitor = visit(spoken().page.as_uri(), kind=Listener)
    visitor.notice("switch it on")
    visitor.page.keyboard.press("Space")
    assert (visitor.look().name, visitor.played) == ("consent", [0.5])

    visitor.press("agree", "Space")
    visitor.go_on(trials=0)
    visitor.page.evaluate("silence()")
    visitor.notice("switch it on")
    visitor.page.keyboard.press("f")
    with visitor.page.expect_download() as download:
        for _ in range(2):
            visitor.look()
            time.sleep(0.2)  # The screen may be half a frame ahead of its sound.
            visitor.page.keyboard.press("j")
    rows = events(saved(download, tmp_path)[1], "trial")
    assert [row["interrupted"] for row in rows] == [1, 0]
    assert visitor.played[1] == visitor.played[2]


@pytest.mark.slow
def test_sound_comes_from_jatos_and_goes_on_after_a_reload(spoken, visit, server, tmp_path):
    write_tone(tmp_path / "study" / "spoken" / "resume.wav", 0.5)
    spoken()
    visitor = visit(f"{server.link('someone')}&list=a", "mouse", kind=Listener)
    visitor.go_on(trials=0)
    time.sleep(0.2)
    visitor.press("is", None)
    visitor.look()
    time.sleep(0.2)
    visitor.page.reload()
    visitor.notice("switch it on")
    visitor.page.mouse.click(1, 1)
    visitor.go_on("resume")
    time.sleep(0.2)
    visitor.press("go_on", None)
    visitor.go_on(trials=0)
    time.sleep(0.2)
    visitor.press("are", None)
    played = visitor.played
    visitor.go_on("prolific")
    rows = events(server.entries, "trial")
    assert [(row["response"], row["interrupted"]) for row in rows] == [("is", 0), ("are", 1)]
    assert played == [0.5, 1 + int(rows[1]["context"][-1]) / 10]


@pytest.mark.slow
def test_a_session_does_not_go_on_with_other_recordings(spoken, visit, server, tmp_path):
    spoken()
    visitor = visit(server.link("someone"), "mouse")
    visitor.go_on(trials=0)
    write_tone(tmp_path / "study" / "0.wav", pitch=999)
    server.import_study(export_web(tmp_path / "web", settings=tmp_path / "study").archive)
    visitor.page.reload()
    assert visitor.look().name == "consent"


@pytest.mark.slow
def test_a_file_that_does_not_arrive_stops_the_page_before_any_trial(spoken, visit):
    page = spoken().page
    for file in page.parent.glob("sound-*"):
        file.unlink()
    visitor = visit(page.as_uri(), "mouse")
    visitor.answer(visitor.look())
    visitor.notice("could not be loaded")


def sit_in_the_lab(desktop, study, out, look=lambda name: None):
    """A scripted child who reads hierarchically, and hears the first trial twice."""
    paradigm = load_study(make_settings(**given_settings(study)), study).paradigm
    desktop.plug_in_speaker()
    program = desktop.start("--settings", study, "--participant", "scripted", "--out", out)
    waiting = ("consent", "handover", "assent", "instructions", "practice", "ready", "start")
    while True:
        name = program.expect(*waiting, "test", "break", "debriefing", "end")
        look(name)
        if ": " in name:
            _, phrase, picture = name.split(": ")
            item = {
                "phrase": phrase,
                "picture": picture,
                "audio": f"sounds/{phrase.replace(' ', '-')}.wav",
            }
            step = paradigm.answer_step(item, "test", "")
            places = {choice.response: choice.centre for choice in step.screen.choices}
            time.sleep(step.earliest)
            if name.startswith("test 1:"):
                desktop.click(places["replay"])
            desktop.click(places[reading(Trial.parse(phrase, picture))])
        elif name == "assent":
            desktop.click(paradigm.screens.consent()[-1].choices[-1].centre)
        else:
            desktop.key("space")
        if name == "end":
            return program.finish()


def sit_at_the_tablet(visitor, study, look=lambda name: None):
    """A scripted child who reads linearly. It knows the images and the recordings, and no word."""
    files, items = MediaFiles(), pd.read_csv(study / "items.csv")
    objects = {files.image(file): file.stem for file in (study / "images").iterdir()}
    phrases = {files.sound(study / row.audio): row.phrase for row in items.itertuples()}
    page = visitor.page
    page.evaluate(NOTE_THE_FILE)
    while (sight := visitor.look()).name != "debriefing":
        look(sight.name)
        assert sight.name in ("consent", "handover") or not sight.texts
        if "absent" not in sight.buttons:
            visitor.press(sight.buttons[-1], None)
            continue
        shown = page.eval_on_selector_all(
            "img", "all => all.map((one) => one.naturalWidth && one.src)"
        )
        picture = " ".join(objects[re.sub(".*/", "", address)] for address in shown)
        trial = Trial.parse(phrases[page.evaluate("heard")], picture)
        time.sleep(visitor.played[-1] + 0.1)
        visitor.press(reading(trial, which="linear"), None)
    look(sight.name)
    visitor.press("go_on", None)


@pytest.mark.slow
def test_the_example_is_run_in_the_lab_and_online_and_by_models(desktop, visit, tmp_path):
    if not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng")
    own_pictures.write_study(tmp_path, count=4)
    settings = (study := tmp_path / "study") / "settings.toml"
    quick = re.sub(r"(echo|fixation)_seconds = .*", r"\1_seconds = 0.05", settings.read_text())
    settings.write_text(quick.replace("practice_trials = 4", "practice_trials = 1"))
    (warning,) = (finding for finding in check_study(settings=study) if finding.verdict != "ok")
    assert "stand-ins" in warning.detail

    status, output = sit_in_the_lab(desktop, study, tmp_path / "lab")
    rows, notes = stored(tmp_path / "lab")
    assert (status, [row["replays"] for row in rows]) == (0, list("1000")), output
    assert notes["starts"][0]["sound"]["device"] == "system"

    exported = export_web(tmp_path / "web", settings=study)
    assert warning.detail in exported.remarks
    visitor = visit(exported.page.as_uri(), "touch", kind=Listener)
    visitor.gap = 0.45
    (tmp_path / "online").mkdir()
    with visitor.page.expect_download(timeout=0) as download:
        sit_at_the_tablet(visitor, study)
    _, entries = saved(download, tmp_path / "online")
    assert {row["device"] for row in events(entries, "trial")} == {"touch"}

    page = own_pictures.main(tmp_path, runs=2, updates=3, jobs=1, device="cpu")
    agents = pd.read_csv(page.with_name("agents.csv")).set_index("group")
    assert list(agents.loc[["children", "children online"], "hierarchical"]) == [100, 0]
    assert list(agents.loc[["children", "children online"], "linear"]) == [0, 100]
    assert list(agents.loc["ambiguous-100-one-hot", "trials"]) == [2, 2]
