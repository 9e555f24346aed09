"""Double clicks, held keys, pinches, zoom and small windows."""

import pytest

from tests.experiments_human.people import QUESTIONS, agreement_items
from tests.experiments_human.web.hasty import Hasty
from tests.experiments_human.web.visitor import events, finish_pilot, shown_and_given

TWO = agreement_items(2, fillers=0)
TEXT = '[[questions]]\nname = "guess"\ntext = "What was it about?"\ntype = "text"\n'


def settle(visitor):
    """Whatever the presses so far have set off is on the screen after a few refreshes."""
    visitor.page.evaluate("async () => { for (let n = 0; n < 6; n++) await nextFrame(); }")


@pytest.mark.usefixtures("guarded")
@pytest.mark.parametrize("device", ["keyboard", "mouse", "touch"])
def test_a_double_press_does_not_answer_unread_consent(export, visit, server, device):
    export(files={"consent_txt": "One\n---\nTwo"}, consent="consent.txt")
    visitor = visit(server.link("P"), device, kind=Hasty)
    visitor.look()
    x, y = visitor.middle("go_on")
    visitor.twice("Space" if device == "keyboard" else (x + 40, y))  # "I agree" comes there.
    settle(visitor)
    assert "Two" in visitor.look().texts
    assert (server.entries, server.batch) == ([], {})


@pytest.mark.usefixtures("guarded")
def test_words_follow_quick_presses_but_a_double_click_does_not_answer(export, visit, tmp_path):
    exported = export(items=TWO, presentation="self-paced", blocks=1)
    visitor = visit(exported.page.as_uri(), "mouse", kind=Hasty)
    visitor.go_on("word 1")
    visitor.press("next", None)
    on_option = (260, 150)
    visitor.look()
    visitor.page.mouse.click(*visitor.middle("next"))
    assert visitor.look().name == "word 3"
    visitor.twice(on_option)
    settle(visitor)
    sight = visitor.look()
    assert sight.name == "test"
    under = visitor.page.evaluate("(at) => document.elementFromPoint(...at).value", on_option)
    assert under == sight.buttons[0]
    visitor.page.keyboard.press("j")
    rows = events(finish_pilot(visitor, tmp_path)[1], "trial")
    assert rows[0]["response"] == sight.buttons[1]


def test_what_is_typed_is_stored_and_nothing_else(export, visit, server):
    export(items=TWO, questions=TEXT, debriefing="It was about trees.")
    visitor = visit(server.link("P"))
    keyboard = visitor.page.keyboard
    visitor.go_on(trials=1)
    keyboard.down("f")
    assert visitor.look().name == "question guess"
    for _ in range(3):
        keyboard.down("f")
    keyboard.up("f")
    keyboard.type("one")
    keyboard.press("Enter")
    keyboard.type("two")
    visitor.page.reload()
    visitor.go_on("question guess")
    keyboard.press("Shift+Enter")
    for _ in range(3):
        keyboard.down("o")
    keyboard.up("o")
    keyboard.press("Tab")
    keyboard.press("Enter")
    assert visitor.look().name == "debriefing"
    visitor.wait_until(lambda: events(server.entries, "answer"))
    assert [one["answer"] for one in events(server.entries, "answer")] == ["one\ntwo\nooo"]


def test_a_pinch_or_a_swipe_is_no_answer_and_a_tap_counts_from_its_start(export, visit, tmp_path):
    visitor = visit(export(items=TWO, blocks=1).page.as_uri(), "touch", kind=Hasty)
    sight = visitor.go_on(trials=0)
    left, right = map(visitor.middle, sight.buttons)
    visitor.pinch(left, right)
    visitor.pinch((left[0], left[1] - 150), left)
    visitor.touch("touchStart", [left])
    visitor.touch("touchMove", [(left[0] + 60, left[1])])
    visitor.touch("touchEnd", [])
    settle(visitor)
    assert not visitor.page.evaluate("Object.values(sessionStorage).join().includes('\"rt\"')")

    visitor.touch("touchStart", [right])
    down_by = visitor.page.evaluate("Date.now()")
    visitor.page.wait_for_timeout(300)
    visitor.touch("touchEnd", [])
    row = events(finish_pilot(visitor, tmp_path)[1], "trial")[0]
    assert (row["response"], row["device"]) == (sight.buttons[1], "touch")
    onset = visitor.page.evaluate("Date.parse", row["onset"])
    assert row["rt"] < (down_by - onset) / 1000 + 0.15


def test_a_window_that_shrinks_is_no_timeout(export, visit, tmp_path):
    visitor = visit(export(items=TWO, blocks=1, timeout_seconds=600).page.as_uri())
    page = visitor.page
    visitor.go_on("start")
    # The page's clock and timers jump ahead when the test says so.
    page.evaluate("""() => {
      const [now, timeout, timers] = [performance.now.bind(performance), setTimeout, []];
      let ahead = 0;
      performance.now = () => now() + ahead;
      window.setTimeout = (call, delay) => delay > 1000 ? timers.push(call) : timeout(call, delay);
      window.jump = async (milliseconds) => {
        ahead = milliseconds;
        for (const call of timers.splice(0)) call();
        await nextFrame();
        ahead = 0;
      };
    }""")
    visitor.press("go_on", "Space")
    sight = visitor.look()
    page.set_viewport_size({"width": 400, "height": 300})
    visitor.notice("too small")
    page.evaluate("jump(700_000)")
    page.set_viewport_size({"width": 720, "height": 440})
    assert visitor.look() == sight
    visitor.answer(sight)
    rows = events(finish_pilot(visitor, tmp_path)[1], "trial")
    assert shown_and_given(rows) == visitor.given
    assert [(row["interrupted"], row["rt"] < 600) for row in rows] == [(1, True), (0, True)]


def test_a_reload_on_a_break_interrupts_no_trial(export, visit, server):
    export()
    visitor = visit(server.link("P"))
    visitor.go_on("break")
    visitor.page.reload()
    visitor.go_on(trials=4)
    visitor.page.reload()
    visitor.go_on("prolific")
    rows = {row["trial"]: row["interrupted"] for row in events(server.entries, "trial")}
    assert list(rows.values()) == [0, 0, 0, 0, 1, 0]


def test_zoom_enlarges_the_text_but_a_trial_stays_whole(export, visit, server):
    export("pointing", practice_trials=0)
    visitor = visit(server.link("P"), "mouse", kind=Hasty)
    page = visitor.page

    def letters_after(width, height, ratio):
        """Their size in the monitor's pixels."""
        window = {"width": width, "height": height, "deviceScaleFactor": ratio, "mobile": False}
        visitor.browser.send("Emulation.setDeviceMetricsOverride", window)
        settle(visitor)
        size = page.locator(".paragraphs").evaluate("(text) => getComputedStyle(text).fontSize")
        return ratio * float(size.removesuffix("px"))

    visitor.look()
    plain = letters_after(720, 440, 1)
    assert letters_after(360, 220, 2) == pytest.approx(2 * plain, rel=0.01)
    page.reload()
    visitor.look()
    assert letters_after(360, 220, 2) == pytest.approx(2 * plain, rel=0.01)
    assert letters_after(720, 440, 1) == pytest.approx(plain, rel=0.01)
    assert letters_after(480, 293, 1.5) == pytest.approx(1.5 * plain, rel=0.01)
    letters_after(360, 220, 2)
    visitor.press("agree", None)
    visitor.go_on(trials=0)
    boxes = page.locator("polygon").evaluate_all(
        "(all) => all.map((one) => one.getBoundingClientRect().toJSON())"
    )
    assert len(boxes) == 9
    assert all(0 < b["left"] < b["right"] < 360 and 0 < b["top"] < b["bottom"] < 220 for b in boxes)
    visitor.answer(visitor.seen[-1])
    visitor.go_on("prolific")
    assert shown_and_given(server.entries) == visitor.given


@pytest.mark.parametrize("mode", ["pointing", "choice"])
def test_a_tablet_is_told_to_turn_and_nothing_of_keys(export, visit, server, mode):
    export(mode, QUESTIONS, presentation="self-paced", timeout_seconds=300)
    visitor = visit(server.link("P"), "touch")
    visitor.page.set_viewport_size({"width": 533, "height": 800})
    visitor.notice("turn your tablet")
    visitor.page.set_viewport_size({"width": 800, "height": 460})
    visitor.page.get_by_role("alert").wait_for(state="hidden")
    visitor.go_on("question guess")
    (task,) = (" ".join(sight.texts) for sight in visitor.seen if sight.name == "instructions")
    assert "300 seconds" in task
    said = " ".join(text for sight in visitor.seen for text in sight.texts).lower()
    assert [word for word in ("key:", "keys", "keyboard", "space", " press ") if word in said] == []
