"""What an export holds, and what it refuses. No browser is needed."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import platformdirs
import pytest

from experiments_human.__main__ import main
from experiments_human.session.plan import make_plan
from experiments_human.study.settings_file import make_settings, read_settings
from experiments_human.study.study import load_study
from experiments_human.web import jspsych
from stimuli.languages import FOLDER
from tests.experiments_human.people import agreement_items, write_study

ROOT = Path(__file__).parents[3]


def content_of(page):
    script = page.with_name("study.js").read_text(encoding="ascii")
    return json.loads(json.loads(script[script.index("(") + 1 : script.rindex(")")]))


def words_of(content, screen):
    parts = [content["parts"][part] for part in content["screens"][screen]["parts"]]
    return " ".join(words for part in parts for words, _ in part.get("lines", ()))


def properties_of(archive):
    with zipfile.ZipFile(archive) as packed:
        return json.loads(packed.read("study.jas")), set(packed.namelist())


@pytest.mark.parametrize("mode", ["pointing", "verification", "choice"])
def test_the_orders_are_the_labs_and_go_round_the_lists(export, tmp_path, mode):
    content = content_of(export(mode).page)
    study = load_study(make_settings(**read_settings(tmp_path / "study")))
    names = list(study.lists.by_name)
    assert len(content["orders"]) == 4
    for place, order in enumerate(content["orders"]):
        name = content["lists"][order["list"]]["name"]
        assert name == names[place % len(names)]
        plan = make_plan(study.items(name), study.paradigm, f"online-{place + 1}", 1)
        trials = [trial for block in order["blocks"] for trial in block["trials"]]
        assert [(b, n, content["trials"][place]["cells"]) for b, n, place in trials] == [
            (block, n, {**study.paradigm.cells(item), "phase": phase})
            for phase, block, n, item in plan
        ]


def test_the_archive_holds_the_page_and_keeps_its_identity(export):
    exported = export()
    first, names = properties_of(exported.archive)
    served = {path.name for path in exported.page.parent.iterdir()} - {"study.jzip"}
    assert names == {"study.jas", *(f"{first['data']['dirName']}/{name}" for name in served)}
    assert (first["version"], first["data"]["title"]) == ("3", "study")
    assert "//" not in exported.page.read_text(encoding="utf-8")

    before = content_of(exported.page)["id"]
    assert content_of(export().page)["id"] == before
    assert content_of(export(seed=1).page)["id"] != before
    assert properties_of(exported.archive)[0] == first
    exported.archive.unlink()
    assert properties_of(export().archive)[0]["data"]["uuid"] != first["data"]["uuid"]


def test_the_notes_hold_no_link_and_no_path(export, tmp_path):
    notes = json.dumps(content_of(export().page)["notes"])
    assert "prolific" not in notes
    assert tmp_path.name not in notes


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "own", "expected"),
    [
        ("en", (FOLDER / "en.toml").read_text(encoding="utf-8"), "by closing the page"),
        ("nl", "", "door de pagina te sluiten"),
        ("en", '[texts]\nconsent = "Our own"', "Our own"),
        ("en", '[texts]\nconsent = "Our own"\nonline_consent = "For the web"', "For the web"),
    ],
    ids=["as written by --write-defaults", "Dutch", "the lab's own", "its own for the web"],
)
def test_online_wording_never_hides_a_labs_own_consent(export, language, own, expected):
    content = content_of(export(language=language, files={f"{language}_toml": own}).page)
    assert expected in words_of(content, content["consent"][0])
    everything = " ".join(words_of(content, n) for n in range(len(content["screens"])))
    assert "call the researcher" not in everything


@pytest.mark.parametrize(
    ("settings", "flags", "message"),
    [
        ('completion_link = "javascript:alert(1)"', [], "completion_link must be a whole address"),
        ('decline_link = "app.prolific.com/x"', [], "decline_link must be a whole address"),
        ('completion_link = "https://"', [], "completion_link must be a whole address"),
        ('consent = "欢迎"', [], "cannot draw"),
        ("", ["--item-list", "1"], "--item-list is for a session in the lab"),
    ],
)
def test_what_is_refused_writes_nothing(tmp_path, capsys, settings, flags, message):
    study = write_study(tmp_path / "study", f'mode = "choice"\n{settings}', agreement_items())
    assert main(["--settings", str(study), "--export-web", str(tmp_path / "web"), *flags]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "web").exists()


def test_without_npm_jspsych_is_fetched_once_and_checked(export, server, tmp_path, monkeypatch):
    expected = jspsych.bundled()
    name = jspsych.DOWNLOAD.rpartition("/")[2]
    package = (platformdirs.user_cache_path("cogmodel") / name).read_bytes()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(shutil, "which", lambda _: None)
    monkeypatch.setattr(jspsych, "DOWNLOAD", f"{server.address}/publix/a/b/{name}")
    server.files = {name: b"Log in to our wifi"}
    for lacking in ([name], []):
        server.lacking = lacking
        with pytest.raises(ValueError, match=f"save {jspsych.DOWNLOAD} as {tmp_path}"):
            export()
        assert not (tmp_path / "web").exists()

    server.files[name] = package
    assert export().page.with_name("jspsych.js").read_bytes() == expected
    server.lacking = [name]
    assert export().page.with_name("jspsych.js").read_bytes() == expected


def test_a_translation_made_for_the_first_release_still_exports(export):
    later = r"(?m)^(returning|new_person|same_person)\w* = .*$"
    own = re.sub(later, "", (FOLDER / "nl.toml").read_text(encoding="utf-8"))
    exported = export(language="af", files={"af_toml": own})
    content = content_of(exported.page)
    assert "Was that you?" in words_of(content, content["messages"]["returning"])
    assert "new_person, returning, returning_title, same_person" in exported.remarks[-1]


def test_somebody_elses_page_is_not_replaced(export, tmp_path):
    (tmp_path / "web").mkdir()
    (tmp_path / "web" / "index.html").write_text("The lab's home page")
    with pytest.raises(ValueError, match="is not from an export"):
        export()
    assert (tmp_path / "web" / "index.html").read_text() == "The lab's home page"


@pytest.mark.slow
def test_it_needs_no_psychopy(tmp_path):
    program = """if True:
        import sys
        sys.modules["psychopy"] = None
        from experiments_human.__main__ import main
        from experiments_human.web import script
        script.ORDERS = 1
        for mode, language in (("choice", "en"), ("pointing", "nl")):
            assert not main(["--export-web", sys.argv[1], "--mode", mode, "--language", language])
    """
    said = subprocess.check_output([sys.executable, "-c", program, tmp_path], cwd=ROOT, text=True)
    assert "DejaVu Sans" in said
    assert "no completion_link" in said
    assert content_of(tmp_path / "index.html")["blankRow"]["language"] == "nl"


def test_the_types_are_checked_against_the_pinned_jspsych():
    tools = json.loads((ROOT / "package.json").read_text())["devDependencies"]
    assert tools["jspsych"] == jspsych.VERSION
    assert '"resolved"' not in (ROOT / "package-lock.json").read_text()
