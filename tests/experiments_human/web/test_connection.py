"""When JATOS refuses, or the connection drops, the page says why and no answer is lost."""

import json

import pytest

from tests.experiments_human.people import QUESTIONS, agreement_items
from tests.experiments_human.web.reports import analysed
from tests.experiments_human.web.visitor import saved, shown_and_given


def save(visitor, folder):
    with visitor.page.expect_download() as download:
        visitor.page.get_by_role("alert").get_by_role("button").click()
    return saved(download, folder)[1]


@pytest.mark.parametrize(("cause", "words"), [("403", "no longer takes"), ("CLOSED", "another")])
def test_a_run_that_jatos_has_closed(export, visit, server, tmp_path, cause, words):
    export()
    visitor = visit(server.link("P"))
    sight = visitor.go_on(trials=2)
    visitor.wait_until(lambda: shown_and_given(server.entries) == visitor.given)
    (run,) = server.runs.values()
    if cause == "403":
        run.state = "FINISHED"
    else:
        server.close_channel(run)
        visitor.page.locator(".jatosOverlay").wait_for(state="attached")
    visitor.answer(sight)
    visitor.notice(words)
    assert shown_and_given(save(visitor, tmp_path)) == visitor.given

    visitor.page.goto(server.link("P"))
    visitor.go_on("prolific")
    trials = analysed([server.export(tmp_path / "results.zip")])
    assert list(trials["response"]) == [given[-1] for given in visitor.given]


def test_a_full_server_lets_the_session_finish_as_a_file(export, visit, server, tmp_path):
    export(items=agreement_items(2, fillers=0))
    server.largest = 0
    visitor = visit(server.link("P"))
    visitor.answer(visitor.go_on(trials=1))
    visitor.notice("no room")
    visitor.notice(f"{server.address}/prolific/completion")
    assert shown_and_given(save(visitor, tmp_path)) == visitor.given
    assert server.followed == []


def test_a_limit_on_one_request_only_makes_them_smaller(export, visit, server):
    export()
    visitor = visit(server.link("P"))
    visitor.go_on(trials=5)
    server.largest = len(json.dumps(server.entries[0]))
    visitor.page.goto(server.link("P"))
    visitor.go_on("prolific")
    assert shown_and_given(list(server.runs.values())[-1].entries) == visitor.given


def test_the_last_screen_waits_for_the_connection_and_shows_the_link(export, visit, server):
    export(items=agreement_items(2, fillers=0), feedback_seconds=10)
    visitor = visit(server.link("P"))
    visitor.go_on("end")
    visitor.page.context.set_offline(True)
    visitor.press("go_on", "Space")
    assert f"{server.address}/prolific/completion" in visitor.look("end_offline").texts
    assert server.followed == []
    visitor.page.context.set_offline(False)
    visitor.go_on("prolific")


def test_a_session_counts_once_its_trials_are_done(export, visit, server, tmp_path):
    export(items=agreement_items(2, fillers=0), questions=QUESTIONS)
    visitor = visit(server.link("P"))
    visitor.go_on("question age")
    visitor.wait_until(lambda: shown_and_given(server.entries) == visitor.given)
    visitor.wait_until(lambda: [seat.get("finished") for seat in server.batch.values()] == [True])
    visitor.page.close()
    assert len(analysed([server.export(tmp_path / "results.zip")])) == 2


def test_a_server_before_jatos_3_10_has_only_the_deprecated_calls(export, visit, server):
    export(items=agreement_items(2, fillers=0))
    visitor = visit(server.link("P"))
    visitor.look()
    visitor.page.evaluate(
        "jatos.endStudyAjax = jatos.endStudyWithoutRedirect; delete jatos.endStudyWithoutRedirect"
    )
    visitor.press("agree", "Space")
    visitor.go_on("prolific")
    assert [run.state for run in server.runs.values()] == ["FINISHED"]
