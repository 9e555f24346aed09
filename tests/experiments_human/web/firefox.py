"""As much of Playwright's page as a visitor uses, for Debian's Firefox, which it cannot drive.

It speaks WebDriver BiDi to a Firefox of its own, in which no host name resolves.
"""

import asyncio
import json
import subprocess
import threading
import time
from itertools import count
from types import SimpleNamespace

import aiohttp

from tests.experiments_human.web.visitor import PATIENCE

_KEYS = {
    "Space": " ",
    "Tab": "\ue004",
    "Enter": "\ue006",
    "\n": "\ue006",
    "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
}


class FirefoxPage:
    def __init__(self, program, profile):
        (profile / "user.js").write_text('user_pref("network.dns.disabled", true);\n')
        command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
        self._process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )
        listening = next(line for line in self._process.stderr if "BiDi listening" in line)
        self._address, self._ids = f"{listening.split()[-1]}/session", count()
        # Playwright may have its own loop running in this thread.
        self._loop, self._socket = asyncio.new_event_loop(), None
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._send("session.new", capabilities={})
        self._tab = self._send("browsingContext.create", type="tab")["context"]
        self.keyboard = SimpleNamespace(press=lambda key: self._type([key]), type=self._type)
        self.mouse = SimpleNamespace(click=self._click)

    def close(self):
        self._call(self._client.close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._process.terminate()
        self._process.communicate()

    def goto(self, address):
        self._send("browsingContext.navigate", context=self._tab, url=address, wait="complete")

    def reload(self):
        self._send("browsingContext.reload", context=self._tab, wait="complete")

    def go_back(self):
        self._send("browsingContext.traverseHistory", context=self._tab, delta=-1)

    def evaluate(self, function, arg=None):
        expression = f"JSON.stringify(({function})({json.dumps(arg)}))"
        where = {"context": self._tab}
        answer = self._send(
            "script.evaluate", expression=expression, target=where, awaitPromise=False
        )
        return json.loads(answer["result"]["value"])

    def wait_for_function(self, function, arg, polling):
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                if found := self.evaluate(function, arg):
                    return SimpleNamespace(json_value=lambda: found)
            except RuntimeError:  # The page is giving way to the next.
                pass
            assert time.monotonic() < deadline
            time.sleep(polling / 1000)

    def _type(self, keys):
        signs = [_KEYS.get(key, key) for key in keys]
        self._act("key", [{"type": k, "value": s} for s in signs for k in ("keyDown", "keyUp")])

    def _click(self, x, y):
        move = {"type": "pointerMove", "x": round(x), "y": round(y)}
        self._act(
            "pointer", [move, *({"type": k, "button": 0} for k in ("pointerDown", "pointerUp"))]
        )

    def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self._send("input.performActions", context=self._tab, actions=[source])

    def _send(self, method, **params):
        return self._call(
            self._exchange({"id": next(self._ids), "method": method, "params": params})
        )

    def _call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _exchange(self, command):
        if self._socket is None:
            self._client = aiohttp.ClientSession()
            self._socket = await self._client.ws_connect(self._address)
        await self._socket.send_json(command)
        answer = await self._socket.receive_json(timeout=PATIENCE)
        if answer["type"] == "error":
            raise RuntimeError(answer)
        return answer["result"]
