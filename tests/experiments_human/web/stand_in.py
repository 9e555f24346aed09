"""A stand-in for JATOS on loopback. It imports an archive, runs it, and exports the results.

With JATOS_JS set to modules/publix/public/javascripts of JATOS's source, it serves the real
jatos.js in place of our own.
"""

import asyncio
import json
import mimetypes
import os
import threading
import time
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import formatdate
from itertools import count
from pathlib import Path
from uuid import uuid4

from aiohttp import web

LIBRARY = os.environ.get("JATOS_JS")


@dataclass
class Run:
    """A study result. Each load of the page adds a component result to `data`."""

    id: int
    parameters: dict
    data: dict = field(default_factory=dict)
    state: str = "STARTED"
    uuid: str = field(default_factory=lambda: str(uuid4()))

    @property
    def entries(self):
        return [json.loads(line) for line in "".join(list(self.data.values())).splitlines()]


class StandIn:
    """`failing` refuses results. `doubling` stores so many requests, but says that it failed.

    `largest` is the most bytes that a request may have, and its clock is `ahead` by some seconds.
    """

    def __init__(self):
        self.runs, self.batch, self.version, self.channels = {}, {}, 1, {}
        self.failing, self.doubling, self.refused, self.followed = False, 0, 0, []
        self.has_channel, self.lacking = True, ()
        self.largest, self.ahead, self.worker, self.lag = 10**6, 0, "GeneralMultiple", 0.02
        self._ids = count(1)
        app = web.Application()
        app.add_routes(
            [
                web.get("/prolific/{link}", self._prolific),
                web.get("/publix/{code}", self._enter),
                web.get("/publix/{run}/batch/open", self._channel),
                web.get("/publix/{run}/{ending:end|abort}", self._end),
                web.post("/publix/{run}/heartbeat", self._heartbeat),
                web.get("/publix/{run}/{component}/start", self._start),
                web.get("/publix/{run}/{component}/initData", self._init_data),
                web.post("/publix/{run}/{component}/resultData", self._append),
                web.get("/publix/{run}/{component}/{file:.+}", self._file),
            ]
        )
        app.on_response_prepare.append(self._date)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._runner = web.AppRunner(app, shutdown_timeout=0.1)
        self._call(self._runner.setup())
        self._call(web.TCPSite(self._runner, "127.0.0.1", 0).start())
        self.address = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    def close(self):
        self._call(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def import_study(self, path):
        with zipfile.ZipFile(path) as archive:
            (properties,) = (name for name in archive.namelist() if name.endswith(".jas"))
            study = json.loads(archive.read(properties))["data"]
            folder = f"{study['dirName']}/"
            self.files = {n.removeprefix(folder): archive.read(n) for n in archive.namelist()}
        (self.component,) = study["componentList"]
        assert self.component["reloadable"]
        assert "GeneralMultiple" in study["batchList"][0]["allowedWorkerTypes"]

    def link(self, recruitment_id=None, submission="t"):
        query = f"?PROLIFIC_PID={recruitment_id}&STUDY_ID=s&SESSION_ID={submission}"
        return f"{self.address}/publix/CODE{'' if recruitment_id is None else query}"

    @property
    def entries(self):
        return [entry for run in list(self.runs.values()) for entry in run.entries]

    def close_channel(self, run):
        """What JATOS does to a page whose run has been opened elsewhere."""
        (channel,) = (one for one, uuid in self.channels.items() if uuid == run.uuid)
        self._call(channel.send_json({"action": "CLOSED"}))

    def export(self, path):
        return write_export(path, self.runs.values())

    def _call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    def _run(self, request):
        run = self.runs[request.match_info["run"]]
        if run.state in ("FINISHED", "ABORTED"):
            raise web.HTTPForbidden
        return run

    async def _date(self, _, response):
        response.headers["Date"] = formatdate(time.time() + self.ahead, usegmt=True)

    async def _prolific(self, request):
        """Notes what was stored at the moment that a link was followed."""
        self.followed.append((request.match_info["link"], self.entries))
        page = '<link rel="icon" href="data:,"><body data-screen="prolific">'
        return web.Response(text=page, content_type="text/html")

    async def _enter(self, request):
        run = Run(next(self._ids), dict(request.query))
        self.runs[run.uuid] = run
        raise web.HTTPFound(f"/publix/{run.uuid}/{self.component['uuid']}/start")

    async def _start(self, request):
        run = self._run(request)
        run.data[next(self._ids)] = ""
        page = self.files[self.component["htmlFilePath"]]
        ids = f"studyResultUuid={request.match_info['run']}&urlBasePath=/&componentPos=1"
        cookie = f"JATOS_IDS_{run.id % 10}={ids}&workerType={self.worker}; Path=/"
        headers = {"Set-Cookie": cookie, "Cache-Control": "no-cache, no-store"}
        return web.Response(body=page, content_type="text/html", headers=headers)

    async def _init_data(self, request):
        if "initData" in self.lacking:
            raise web.HTTPServiceUnavailable
        properties = {"batchProperties": {}, "studyProperties": {}, "studySessionData": "{}"}
        components = {"componentList": [self.component], "componentProperties": self.component}
        link = {"urlQueryParameters": self._run(request).parameters, "studyCode": "CODE"}
        return web.json_response(properties | components | link)

    async def _append(self, request):
        run, text = self._run(request), await request.text()
        if self.failing:
            self.refused += 1
            raise web.HTTPServiceUnavailable
        if len(text) > self.largest:
            raise web.HTTPRequestEntityTooLarge(self.largest, len(text))
        run.data[max(run.data)] += text
        if self.doubling:
            self.doubling -= 1
            raise web.HTTPGatewayTimeout
        return web.Response()

    async def _end(self, request):
        run = self._run(request)
        run.state = "FINISHED" if request.match_info["ending"] == "end" else "ABORTED"
        if run.state == "ABORTED":
            run.data = dict.fromkeys(run.data, "")
        return web.Response()

    async def _heartbeat(self, _):
        return web.Response()

    async def _file(self, request):
        name = request.match_info["file"]
        if name in self.lacking:
            raise web.HTTPServiceUnavailable
        if LIBRARY and name.startswith("jatos"):
            return web.FileResponse(Path(LIBRARY, Path(name).name))
        if name.startswith("jatos-publix"):
            return web.Response(content_type="text/javascript")
        if name == "jatos.js":
            return web.FileResponse(Path(__file__).with_name("jatos_stand_in.js"))
        return web.Response(body=self.files[name], content_type=mimetypes.guess_type(name)[0])

    async def _channel(self, request):
        if not self.has_channel:
            raise web.HTTPForbidden
        channel = web.WebSocketResponse()
        await channel.prepare(request)
        self.channels[channel] = request.match_info["run"]
        await channel.send_json({"action": "OPENED", "data": self.batch, "version": self.version})
        async for text in channel:
            message = text.json()
            if "heartbeat" in message:
                await channel.send_json({"heartbeat": "pong"})
            elif message["versioning"] and message["version"] != self.version:
                await channel.send_json({"action": "SESSION_FAIL", "id": message["id"]})
            else:
                await self._change_batch(message["patches"])
                with suppress(ConnectionError):  # A page's last word comes as it closes.
                    await channel.send_json({"action": "SESSION_ACK", "id": message["id"]})
        del self.channels[channel]
        return channel

    async def _change_batch(self, patches):
        self.batch |= {patch["path"][1:]: patch["value"] for patch in patches}
        self.version += 1
        news = {"action": "SESSION", "patches": patches, "version": self.version}
        await asyncio.sleep(self.lag)  # Meanwhile somebody else may send an outdated count.
        await asyncio.gather(*(c.send_json(news) for c in self.channels), return_exceptions=True)


def write_export(path, runs):
    """A results archive, laid out as JATOS does."""
    results = []
    with zipfile.ZipFile(path, "w") as archive:
        for run in runs:
            parts = {n: f"/study_result_{run.id}/comp-result_{n}" for n in run.data}
            for number, text in run.data.items():
                if text:
                    archive.writestr(f"{parts[number][1:]}/data.txt", text)
            results.append(
                {
                    "id": run.id,
                    "uuid": run.uuid,
                    "studyState": run.state,
                    "urlQueryParameters": run.parameters,
                    "componentResults": [{"id": n, "path": part} for n, part in parts.items()],
                }
            )
        archive.writestr("metadata.json", json.dumps({"data": [{"studyResults": results}]}))
    return path
