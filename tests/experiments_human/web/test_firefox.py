"""A session of each mode in Firefox."""

import shutil

import pytest

from tests.experiments_human.people import QUESTIONS
from tests.experiments_human.web.firefox import FirefoxPage
from tests.experiments_human.web.visitor import ANSWERS, Visitor, events, shown_and_given

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    if not (program := shutil.which("firefox-esr")):
        pytest.skip("needs firefox-esr")
    page = FirefoxPage(program, tmp_path_factory.mktemp("profile"))
    yield page
    page.close()


@pytest.mark.parametrize(
    ("mode", "settings", "device"),
    [
        ("pointing", {}, "keyboard"),
        ("verification", {}, "mouse"),
        ("choice", {"presentation": "self-paced"}, "keyboard"),
    ],
)
def test_each_mode_with_a_reload(export, page, server, mode, settings, device):
    export(mode, QUESTIONS, **settings)
    visitor = Visitor(page, device)
    page.goto(server.link("P"))
    visitor.go_on("break")
    visitor.page.reload()
    visitor.go_on("prolific")

    (run,) = server.runs.values()
    assert "Firefox" in run.entries[0]["browser"]
    assert (run.state, len(visitor.given)) == ("FINISHED", 6)
    assert list(dict.fromkeys(shown_and_given(run.entries))) == visitor.given
    answers = [entry["answer"] for entry in events(run.entries, "answer")]
    assert answers == ["34.5", "No", ANSWERS["guess"]]


@pytest.mark.slow
def test_back_after_declining(export, page, server):
    export()
    visitor = Visitor(page, "mouse")
    page.goto(server.link("P"))
    visitor.look()
    visitor.press("decline", None)
    visitor.go_on("prolific")
    page.go_back()
    says = "(words) => document.querySelector('aside')?.innerText.includes(words) ?? false"
    page.wait_for_function(says, "open the link", polling=50)
    assert server.entries == []
