"""A participant who means every answer, but does not give it cleanly."""

import time

from tests.experiments_human.web.visitor import Visitor

APART = 0.13
_KEYS = {"Space": (" ", 32), "Enter": ("\r", 13), "ArrowLeft": ("", 37), "ArrowRight": ("", 39)}


class Hasty(Visitor):
    """`slip` says how the next answer is given: "twice", "held", or None for cleanly.

    A double press carries its own times, so it is 130 ms apart however busy the machine is.
    """

    slip = None

    def __init__(self, page, device="keyboard"):
        super().__init__(page, device)
        self.browser = page.context.new_cdp_session(page)

    def pinch(self, first, second):
        """Two fingers come down, one after the other, and move apart."""
        apart = [(first[0] - 5, first[1]), (second[0] + 5, second[1])]
        for kind, points in [
            ("touchStart", [first]),
            ("touchStart", [first, second]),
            ("touchMove", apart),
            ("touchEnd", []),
        ]:
            self.touch(kind, points)

    def touch(self, kind, points, when=None):
        fingers = [{"x": x, "y": y, "id": place} for place, (x, y) in enumerate(points)]
        self._send("Touch", when or time.time(), type=kind, touchPoints=fingers)

    def twice(self, target):
        first = time.time()
        self._hit_at(target, first)
        time.sleep(APART)
        self._hit_at(target, first + APART)

    def _answer_with(self, target):
        slip, self.slip = self.slip, None
        if slip == "twice":
            self.twice(target)
        elif slip == "held" and isinstance(target, str):
            for _ in range(12):
                self.page.keyboard.down(target)
                time.sleep(0.04)
            self.page.keyboard.up(target)
        else:
            self._hit(target)

    def _hit_at(self, target, when):
        if isinstance(target, str):
            text, number = _KEYS.get(target) or (target, ord(target.upper()))
            key = {"key": " " if target == "Space" else target, "windowsVirtualKeyCode": number}
            self._send("Key", when, type="keyDown", text=text, **key)
            self._send("Key", when, type="keyUp", **key)
        elif self.device == "touch":
            self.touch("touchStart", [target], when)
            self.touch("touchEnd", [], when)
        else:
            click = {"x": target[0], "y": target[1], "button": "left", "clickCount": 1}
            self._send("Mouse", when, type="mousePressed", **click)
            self._send("Mouse", when, type="mouseReleased", **click)

    def _send(self, device, when, **event):
        self.browser.send(f"Input.dispatch{device}Event", {"timestamp": when, **event})
