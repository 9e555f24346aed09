"""The exported page in Chromium, from disk and on a stand-in for JATOS."""

import json
import time

import pytest

from experiments_human.study.columns import columns_of
from experiments_human.study.settings_file import make_settings, paradigm_of
from experiments_human.web import jspsych
from stimuli.questionnaire import number_in
from tests.experiments_human.people import QUESTIONS, agreement_items
from tests.experiments_human.web.reports import analysed
from tests.experiments_human.web.visitor import (
    ANSWERS,
    PATIENCE,
    events,
    finish_pilot,
    saved,
    shown_and_given,
)

RECRUIT = "5f3c9a7e0b1d4c2a8e6f7a90"


@pytest.mark.parametrize(
    ("mode", "settings", "at_home", "online"),
    [
        ("pointing", {}, "keyboard", "touch"),
        ("verification", {}, "mouse", "keyboard"),
        ("choice", {"presentation": "self-paced"}, "touch", "keyboard"),
    ],
)
def test_each_mode_from_disk_and_on_jatos(
    export, visit, server, tmp_path, mode, settings, at_home, online
):
    exported = export(mode, QUESTIONS, bundle=True, debriefing="It was about trees.", **settings)
    pilot = visit(exported.page.as_uri(), at_home)
    file, from_disk = finish_pilot(pilot, tmp_path)
    recruit = visit(server.link(RECRUIT), online)
    recruit.go_on("prolific")
    (run,) = server.runs.values()

    assert (run.state, server.followed) == ("FINISHED", [("completion", run.entries)])
    assert RECRUIT not in json.dumps(run.entries)
    assert file.read_bytes().isascii()
    assert "".join(run.data.values()).isascii()
    assert visit.outside == []
    columns = columns_of(paradigm_of(make_settings(mode=mode)))
    for visitor, entries in ((pilot, from_disk), (recruit, run.entries)):
        rows = events(entries, "trial")
        assert len(visitor.given) == 6
        assert entries[0]["blocks"] == [len(rows) - 6, 3, 3]
        assert shown_and_given(rows) == visitor.given
        assert all(set(columns) <= set(row) and row["device"] == visitor.device for row in rows)
        answers = {entry["question"]: entry["answer"] for entry in events(entries, "answer")}
        assert answers == {"age": "34.5", "native": "No", "guess": ANSWERS["guess"]}
        names = [sight.name for sight in visitor.seen]
        landmarks = ["consent", "instructions", "start", "break", "question age", "debriefing"]
        assert [name for name in names if name in landmarks] == landmarks
        assert ("practice" in names) == (mode != "choice")
        (checks,) = events(entries, "checks")
        passed = {"passed": True, "failed": []}
        assert checks["key_check"] == (passed if visitor.device == "keyboard" else None)
        assert mode == "choice" or checks["colour_check"]["passed"]

    trials = analysed([file, server.export(tmp_path / "results.zip")])
    assert list(trials["response"]) == [given[-1] for given in pilot.given + recruit.given]
    rows = [entry for entry in from_disk + run.entries if entry.get("phase") == "test"]
    assert list(trials["rt"]) == [row["rt"] for row in rows]


def test_a_reload_a_closed_tab_an_outage_and_a_doubled_request(export, visit, server, tmp_path):
    export(items=agreement_items(8), questions=QUESTIONS)
    visitor = visit(server.link(RECRUIT))
    (first,) = server.runs.values()
    unanswered = visitor.go_on(trials=2)
    visitor.wait_until(lambda: shown_and_given(first.entries) == visitor.given)  # Sent as given.

    visitor.page.reload()
    assert visitor.look().name == "resume"
    visitor.press("go_on", "Space")
    assert visitor.go_on(trials=2) == unanswered

    server.doubling = 1
    visitor.answer(unanswered)
    visitor.wait_until(lambda: len(events(first.entries, "trial")) >= 4)

    server.failing, since = True, time.monotonic()
    sight = visitor.go_on(trials=5)
    visitor.wait_until(lambda: time.monotonic() > since + 10 and server.refused > 6)
    server.failing = False
    visitor.wait_until(lambda: shown_and_given(first.entries)[-1] == visitor.given[-1])

    server.failing = True
    visitor.answer(sight)
    visitor.go_on(trials=7)
    visitor.page.close()
    assert visitor.given[-1] not in shown_and_given(first.entries)
    server.failing = False
    again = visit(server.link(RECRUIT), beside=visitor)
    again.go_on("question native")
    again.page.reload()
    again.go_on("prolific")

    _, second = server.runs.values()
    rows = events(second.entries, "trial")
    assert len(again.given) == 10
    assert list(dict.fromkeys(shown_and_given(rows))) == again.given
    assert {row["trial"] for row in rows if row["interrupted"]} == {3, 8}
    assert [sight.name for sight in again.seen].count("question age") == 1
    assert len({entry["participant"] for entry in first.entries + second.entries}) == 1
    trials = analysed([server.export(tmp_path / "results.zip")])
    assert list(trials["response"]) == [given[-1] for given in again.given]

    done = visit(server.link(RECRUIT), beside=visitor)
    assert done.go_on("prolific")
    assert list(server.runs.values())[-1].entries == []
    assert visit.outside == []


def test_the_link_waits_until_all_is_stored(export, visit, server, tmp_path):
    export(items=agreement_items(2, fillers=0))
    server.failing, server.has_channel = True, False
    visitor = visit(server.link(RECRUIT))
    assert "send the file to the researcher" in " ".join(visitor.go_on("unsent").texts)
    with visitor.page.expect_download() as download:
        visitor.press("save", "Space")
    _, entries = saved(download, tmp_path)
    assert shown_and_given(entries) == visitor.given
    assert entries[0]["assigned"] == "at random"
    assert server.followed == []

    server.failing = False
    visitor.go_on("prolific")
    assert server.followed == [("completion", entries)]


def test_declining_by_keyboard_stores_nothing_and_has_its_own_link(export, visit, server):
    export()
    visitor = visit(server.link(RECRUIT))
    visitor.look()
    visitor.page.keyboard.press("Tab")
    visitor.page.keyboard.press("Space")
    visitor.go_on("prolific")
    assert server.followed == [("decline", [])]
    assert ([run.state for run in server.runs.values()], server.batch) == (["ABORTED"], {})
    assert visitor.page.evaluate("localStorage.length + sessionStorage.length") == 0


def test_a_second_tab_takes_over(export, visit, server):
    export()
    first = visit(server.link(RECRUIT))
    sight = first.go_on(trials=1)
    second = visit(server.link(RECRUIT), beside=first)
    first.page.get_by_text("open in another tab").wait_for()
    first.page.keyboard.press("f")
    first.page.evaluate("for (const name of ['blur', 'focus']) dispatchEvent(new Event(name))")
    assert second.go_on(trials=1) == sight
    stored = [entry["web_event"] for entry in next(iter(server.runs.values())).entries]
    assert stored == ["start", "checks", "trial"]


def test_a_page_that_cannot_load_says_so_and_is_no_pilot(export, visit, server):
    export(bundle=False)
    altered = visit(server.link(RECRUIT), cdn=jspsych.published() + b"\n")
    altered.page.get_by_text("could not be loaded").wait_for()
    page = visit("about:blank").page
    for lacking in ("jatos.js", "initData", "jatos-publix/javascripts/jquery-3.7.1.min.js"):
        server.lacking = [lacking]
        page.goto(server.link(RECRUIT))
        page.get_by_text("could not be loaded").wait_for()
        assert page.locator("button").count() == 0


def test_a_timeout_is_stored_without_a_response_and_three_pause_the_study(export, visit, tmp_path):
    visitor = visit(export(items=agreement_items(2), timeout_seconds=0.05, blocks=1).page.as_uri())
    visitor.go_on("start")
    visitor.press("go_on", "Space")
    visitor.page.locator("body[data-screen=paused]").wait_for()
    kept = visitor.page.evaluate("Object.values(sessionStorage)")
    assert sum('"web_event":"trial"' in entry for entry in kept) == 3
    with visitor.page.expect_download() as download:
        visitor.press("go_on", "Space")
    rows = events(saved(download, tmp_path)[1], "trial")
    assert [(row["response"], row["rt"], row["device"]) for row in rows] == [("", "", "")] * 4


def test_pace_absences_and_a_small_window(export, visit, tmp_path):
    settings = {"word_seconds": 0.1, "gap_seconds": 0.05, "blocks": 1}
    items = agreement_items(2, fillers=1)
    exported = export(items=items, presentation="word-by-word", **settings)
    visitor = visit(exported.page.as_uri() + "?list=2")
    page = visitor.page

    visitor.go_on(trials=0)
    # A browser without a window never loses the focus by itself.
    page.evaluate("for (const name of ['blur', 'focus']) dispatchEvent(new Event(name))")
    page.wait_for_timeout(300)
    page.keyboard.press("f")
    covered = visitor.go_on(trials=0)
    page.set_viewport_size({"width": 390, "height": 844})
    page.get_by_text("too small").wait_for()
    page.keyboard.press("f")
    page.set_viewport_size({"width": 1366, "height": 768})
    page.get_by_text("too small").wait_for(state="detached")
    assert visitor.look() == covered
    page.keyboard.press("j")
    _, entries = finish_pilot(visitor, tmp_path)

    rows = events(entries, "trial")
    flags = [(r["list"], r["left_tab"], r["interrupted"]) for r in rows]
    assert flags == [("2", 1, 0), ("2", 0, 1), ("2", 0, 0)]
    assert rows[1]["response"] == covered.buttons[1]
    assert len(events(entries, "away")) == 1
    assert 0.3 <= rows[0]["rt"] < PATIENCE
    for row in rows:
        times = list(map(float, row["word_times"].split()))
        assert len(times) == 3
        for place, seconds in enumerate(times, start=1):
            refresh = 1 / entries[0]["screen"]["frame_rate"]
            on_time = abs(seconds - 0.1) < 1.5 * refresh
            assert on_time or str(place) in row["late_words"].split()


def test_users_words_stay_text_and_questions_are_checked(export, visit, server):
    markup = "</script><img src=x onerror=alert(1)> $ink ${x}"
    items = f"context,target,rival\n{markup},<b>is,__proto__\n"
    export(items=items, questions=QUESTIONS, consent=markup, group="<i>", blocks=1)
    visitor = visit(server.link("<img src=x>"))
    page = visitor.page
    assert markup in visitor.go_on("consent").texts
    page.keyboard.press("Space")
    visitor.go_on("question age")
    assert page.locator("img, b, i").count() == 0

    page.keyboard.type("7")
    page.keyboard.press("Enter")
    assert visitor.look().name == "question age"
    page.keyboard.type("0")
    page.keyboard.press("Enter")
    visitor.look()
    page.get_by_role("button", name="Skip").click()
    visitor.look()
    page.keyboard.type("never mind")
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    typed = [
        "7",
        " -3,5 ",
        "1,000",
        "0.125",
        "\u0663\u066b\u0665",
        "\uff13",
        "1e3",
        "",
        "4.",
        "१२",
        "\U0001d7d9",
    ]
    assert page.evaluate("(all) => all.map(numberIn)", typed) == list(map(number_in, typed))
    page.keyboard.press("Enter")
    visitor.go_on("prolific")

    (run,) = server.runs.values()
    assert shown_and_given(run.entries) == visitor.given
    assert visitor.given[0][0] == markup
    assert [entry["answer"] for entry in events(run.entries, "answer")] == ["70", "", ""]
