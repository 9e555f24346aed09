"""Whatever a participant does, what is stored is what they meant."""

from itertools import cycle
from random import Random

import pytest

from tests.experiments_human.people import QUESTIONS
from tests.experiments_human.web.hasty import Hasty
from tests.experiments_human.web.reports import analysed
from tests.experiments_human.web.visitor import ANSWERS, events, shown_and_given

MISHAPS = ["reload", "back", "link", "outage"]


def suffer(mishap, visitor, server, link):
    if mishap == "reload":
        visitor.page.reload()
    elif mishap == "back":
        visitor.page.go_back()
        visitor.page.go_forward()
    elif mishap == "link":
        visitor.page.goto(link)
    visitor.words = []


@pytest.mark.usefixtures("guarded")
@pytest.mark.parametrize(
    ("mode", "settings", "device", "recruit"),
    [
        ("pointing", {}, "mouse", "P"),
        ("pointing", {}, "keyboard", None),
        ("verification", {}, "touch", None),
        ("choice", {"presentation": "self-paced"}, "keyboard", "P"),
    ],
)
def test_a_hasty_participant(export, visit, server, tmp_path, mode, settings, device, recruit):
    export(mode, QUESTIONS, debriefing="It was about trees.", **settings)
    rng, link = Random(f"{mode} {device}"), server.link(recruit)
    visitor = visit(f"{server.address}/prolific/home", device, kind=Hasty)
    visitor.page.goto(link)
    # Each mishap comes at least once: after so many test trials, at a screen drawn there.
    turns = rng.sample(range(7), 5)
    planned = dict(zip(turns, cycle(rng.sample(MISHAPS, len(MISHAPS))), strict=False))
    offline = 0
    while (sight := visitor.look("debriefing")).name != "debriefing":
        last_chance = sight.name == "question guess" or (
            sight.name == "test" and "next" not in sight.buttons
        )
        if len(visitor.given) in planned and (last_chance or rng.random() < 0.2):
            mishap = planned.pop(len(visitor.given))
            offline = rng.randint(2, 6) if mishap == "outage" else 0
            server.failing = bool(offline)
            visitor.page.context.set_offline(bool(offline))
            if not offline:
                suffer(mishap, visitor, server, link)
                continue
        # From word to word, two quick presses are two presses.
        slips = ["held"] if sight.name in ("word 1", "word 2") else ["twice", "twice", "held"]
        visitor.slip = rng.choice(slips)
        visitor.answer(sight)
        if (offline := offline - 1) == 0:
            server.failing = False
            visitor.page.context.set_offline(False)
    server.failing = False
    visitor.page.context.set_offline(False)
    visitor.answer(sight)
    visitor.go_on("prolific")

    assert planned == {}
    assert len({entry["participant"] for entry in server.entries}) == 1
    assert len(visitor.given) == 6
    assert list(dict.fromkeys(shown_and_given(server.entries))) == visitor.given
    answers = {(one["question"], one["answer"]) for one in events(server.entries, "answer")}
    assert answers == {("age", "34.5"), ("native", "No"), ("guess", ANSWERS["guess"])}
    for checks in events(server.entries, "checks"):
        assert all(check["passed"] for check in checks.values() if isinstance(check, dict))
    trials = analysed([server.export(tmp_path / "results.zip")])
    assert list(trials["response"]) == [given[-1] for given in visitor.given]
