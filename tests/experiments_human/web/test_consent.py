"""Nobody takes part without consenting, or under another person's code."""

import json
from pathlib import Path

import pytest

from tests.experiments_human.people import agreement_items
from tests.experiments_human.web.reports import analysed
from tests.experiments_human.web.visitor import events, shown_and_given

BEGUN_UNDER_THE_FIRST_RELEASE = Path(__file__).parents[2] / "fixtures" / "web-browser-1.json"


def sessions_in(entries):
    codes = dict.fromkeys(entry["participant"] for entry in entries)
    return [[entry for entry in entries if entry["participant"] == code] for code in codes]


@pytest.mark.parametrize("recruit", [None, "{{%PROLIFIC_PID%}}"])
def test_the_next_person_at_a_computer_consents_and_gets_a_code(export, visit, server, recruit):
    export()
    first = visit(server.link(recruit))
    first.go_on(trials=1)
    first.page.reload()
    first.go_on(trials=2)
    assert [sight.name for sight in first.seen].count("returning") == 1
    first.wait_until(lambda: shown_and_given(server.entries) == first.given)
    server.failing = True
    first.answer(first.seen[-1])
    first.go_on(trials=3)
    first.page.close()
    server.failing = False

    second = visit(server.link(recruit), beside=first)
    second.given = []
    assert second.look().name == "returning"
    second.page.keyboard.press("Space")
    second.press("new_person", "n")
    assert second.look().name == "consent"
    second.press("agree", "Space")
    second.go_on("prolific")
    stored = [list(dict.fromkeys(shown_and_given(one))) for one in sessions_in(server.entries)]
    assert stored == [first.given, second.given]
    assert (len(first.given), len(second.given)) == (3, 6)
    assert visit(server.link(recruit), beside=first).look().name == "consent"


def test_declining_in_somebody_elses_tab_deletes_nothing_of_theirs(export, visit, server):
    export()
    visitor = visit(server.link(), "mouse")
    visitor.go_on(trials=2)
    visitor.wait_until(lambda: shown_and_given(server.entries) == visitor.given)
    before = server.entries
    visitor.page.reload()
    for response in ("new_person", "decline"):
        visitor.look()
        visitor.press(response, None)
    visitor.go_on("prolific")
    assert server.followed == [("decline", before)]


def test_back_after_declining_says_to_open_the_link_again(export, visit, server):
    export()
    visitor = visit(server.link("P"), "mouse")
    visitor.look()
    visitor.press("decline", None)
    visitor.go_on("prolific")
    visitor.page.go_back()
    visitor.notice("open the link")
    assert visitor.page.locator("button").count() == 0
    visitor.page.goto(server.link("P"))
    visitor.go_on("prolific")
    assert shown_and_given(server.entries) == visitor.given


def test_consent_and_instructions_can_be_paged_back(export, visit, server):
    export(use_keys=False, files={"consent_txt": "One\n---\nTwo"}, consent="consent.txt")
    visitor = visit(server.link("P"))
    for key, name, words in [
        ("Space", "consent", "One"),
        ("Backspace", "consent", "Two"),
        ("Space", "consent", "One"),
        ("Space", "consent", "Two"),
        ("Space", "instructions", "Your task"),
        ("Backspace", "start", "Ready?"),
        ("Space", "instructions", "Your task"),
    ]:
        sight = visitor.look()
        assert (sight.name, words in sight.texts) == (name, True)
        assert name != "consent" or server.entries == []
        visitor.page.keyboard.press(key)


def test_a_second_submission_is_a_new_session(export, visit, server):
    export(items=agreement_items(2, fillers=0))
    visitor = visit(server.link("P"))
    visitor.go_on("prolific")
    visitor.page.go_back()
    assert visitor.look("end").name == "end"
    for submission, trials in (("second", 1), ("third", 2)):
        visitor.given = []
        visitor.page.goto(server.link("P", submission))
        assert visitor.look().name == "consent"
        visitor.press("agree", "Space")
        visitor.go_on("prolific", trials=trials)
    assert [len(events(one, "trial")) for one in sessions_in(server.entries)] == [2, 1, 2]


@pytest.mark.parametrize(
    ("changes", "resumes"),
    [({"debriefing": "New"}, True), ({"seed": 1}, False), ({"timeout_seconds": 99}, False)],
)
def test_a_session_begun_under_the_first_release(export, visit, server, tmp_path, changes, resumes):
    kept = json.loads(BEGUN_UNDER_THE_FIRST_RELEASE.read_text())
    earlier = [json.loads(kept[key]) for key in sorted(kept) if key.split()[-1].isdigit()]
    export(**changes)
    visitor = visit(f"{server.address}/prolific/home")
    visitor.page.evaluate("(kept) => Object.assign(localStorage, kept)", kept)
    visitor.page.goto(server.link("made-up"))
    visitor.given = shown_and_given(earlier) if resumes else []
    visitor.go_on("prolific")

    assert visitor.seen[0].name == ("resume" if resumes else "consent")
    trials = analysed([server.export(tmp_path / "results.zip")])
    assert list(trials["response"]) == [given[-1] for given in visitor.given]
    assert (set(trials["participant"]) == {earlier[0]["participant"]}) == resumes
    flags = [row["interrupted"] for row in events(server.entries, "trial")]
    assert flags == [0, 0, resumes, 0, 0, 0]
