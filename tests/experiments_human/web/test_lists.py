"""Lists end up balanced over those who finish."""

from collections import Counter
from random import Random

from tests.experiments_human.people import agreement_items
from tests.experiments_human.web.visitor import events

SHORT = {"items": agreement_items(3, "abc", fillers=0), "blocks": 1, "use_keys": False}
EXITS = ["instructions", "start", "test"]
CLICK_UNTIL = """(last) => {
  const timer = setInterval(() => {
    window.there = document.body.dataset.screen === last;
    if (window.there) clearInterval(timer);
    else document.querySelector("button:last-of-type")?.click();
  }, 30);
}"""


def start_of(visitor, server, recruit):
    def starts():
        runs = [r for r in list(server.runs.values()) if r.parameters["PROLIFIC_PID"] == recruit]
        return [entry for run in runs for entry in events(run.entries, "start")]

    visitor.wait_until(starts)
    return starts()[0]


def test_forty_recruits_of_whom_a_quarter_drop_out_and_are_replaced(export, visit, server):
    """They come in fives. A dropout closes the page, or is not heard of again."""
    export(**SHORT, completion_link="")
    rng = Random(22)
    waiting = rng.sample(["finishes"] * 30 + ["closes"] * 5 + ["vanishes"] * 5, 40)
    first = visit("about:blank")
    tabs = [first, *(visit("about:blank", beside=first) for _ in range(4))]
    recruits, finishers = 0, Counter()
    while waiting:
        fates, waiting = waiting[:5], waiting[5:]
        wave = [(tabs[n], f"P{recruits + n}", fate) for n, fate in enumerate(fates)]
        recruits += len(wave)
        for tab, name, fate in wave:
            tab.page.goto(server.link(name))
            tab.page.evaluate(CLICK_UNTIL, "end" if fate == "finishes" else rng.choice(EXITS))
        starts = [start_of(tab, server, name) for tab, name, _ in wave]
        for (tab, _, fate), start in zip(wave, starts, strict=True):
            assert start["assigned"] == "least used"
            seat = f"seat-{start['participant']}"
            tab.page.wait_for_function("window.there")
            if fate == "finishes":
                finishers[start["list"]] += 1
                continue
            waiting.insert(rng.randint(0, len(waiting)), "finishes")
            if fate == "vanishes":
                tab.page.evaluate("jatos.batchSession.set = () => {}; 0")
            tab.page.goto("about:blank")
            if fate == "closes":
                tab.wait_until(lambda seat=seat: set(server.batch[seat]) == {"list"})
        if "vanishes" in fates:
            server.ahead += 6 * 60
    assert recruits == 50
    assert sorted(finishers.values()) == [13, 13, 14]


def test_those_at_work_count_and_a_new_export_does_not_start_again(export, visit, server):
    export(**SHORT)
    server.lag = 0.2
    visitors = [visit(server.link("P0"))]
    visitors += [visit(server.link(f"P{n}"), beside=visitors[0]) for n in range(1, 4)]
    sights = [visitor.look() for visitor in visitors]
    for visitor, sight in zip(visitors, sights, strict=True):
        visitor.answer(sight)
    starts = [start_of(visitors[0], server, f"P{n}") for n in range(4)]
    assert sorted((s["order"], s["list"]) for s in starts) == list(enumerate("1231", start=1))

    export(**SHORT, debriefing="New")
    late = visit(server.link("late"), beside=visitors[0])
    late.go_on("instructions")
    assert start_of(late, server, "late")["list"] == "2"


def test_a_seat_is_kept_by_working_and_freed_by_leaving(export, visit, server):
    export(**SHORT)
    visitor = visit(server.link("P"), "mouse")
    sight = visitor.go_on(trials=0)
    ((name, first),) = server.batch.items()
    visitor.page.evaluate("{ const now = Date.now; Date.now = () => now() + 240_000; } 0")
    visitor.answer(sight)
    visitor.wait_until(lambda: server.batch[name]["until"] >= first["until"] + 240_000)
    visitor.page.goto("about:blank")
    visitor.wait_until(lambda: server.batch[name] == {"list": "1"})


def test_a_link_can_name_a_list_and_a_pilot_takes_no_seat(export, visit, server):
    export(**SHORT)
    visitor = visit(server.link("P") + "&list=3")
    visitor.go_on("instructions")
    start = start_of(visitor, server, "P")
    assert (start["list"], start["assigned"], start["pilot"]) == ("3", "by the link", False)

    visit(server.link("Q") + "&list=4", beside=visitor).notice("names a list")
    server.worker = "Jatos"
    visit(server.link("R"), "mouse", beside=visitor).go_on("prolific")
    assert start_of(visitor, server, "R")["pilot"]
    assert [seat["list"] for seat in server.batch.values()] == ["3"]
