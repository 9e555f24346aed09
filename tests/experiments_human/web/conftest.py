import json
import shutil

import pytest

from experiments_human import export_web
from experiments_human.web import jspsych, script
from stimuli.phrase.items import ITEM_LISTS, read_items
from tests.experiments_human.people import agreement_items, write_items, write_study
from tests.experiments_human.web.stand_in import StandIn
from tests.experiments_human.web.visitor import PATIENCE, Visitor

QUICK = {
    "practice_trials": 2,
    "blocks": 2,
    "fixation_seconds": 0,
    "echo_seconds": 0,
    "feedback_seconds": 0.02,
    "timeout_seconds": 0,
}
# Small screens cost less to draw without a GPU.
LAPTOP = {"viewport": {"width": 720, "height": 440}}
TABLET = {"viewport": {"width": 580, "height": 700}, "has_touch": True, "is_mobile": True}
# Chromium's own toolbars double the cost of a tab. This list replaces Playwright's, so it also has
# the features that would use the network, or drop a key press just after a page has loaded.
UNWANTED = (
    "InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxAimPopup,WebUIOmniboxPopup,"
    "DialMediaRouteProvider,HttpsUpgrades,MediaRouter,OptimizationHints,PaintHolding,Translate"
)
FLAGS = [
    "--disable-gpu",
    f"--disable-features={UNWANTED}",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="package")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def server():
    server = StandIn()
    yield server
    server.close()


@pytest.fixture
def guarded(monkeypatch):
    """The page as participants get it. Visitors then leave time between two presses of one key."""
    monkeypatch.setattr(Visitor, "gap", script.DOUBLE_PRESS_SECONDS + 0.02)


@pytest.fixture
def export(tmp_path, server, monkeypatch, request):
    """Export a short study, and import it into the stand-in.

    A script presses faster than any double click, so those count as two unless a test is `guarded`.
    """
    monkeypatch.setattr(script, "ORDERS", 4)
    if "guarded" not in request.fixturenames:
        monkeypatch.setattr(script, "DOUBLE_PRESS_SECONDS", 0)

    def export(mode="choice", questions="", *, items=None, bundle=True, files=(), **settings):
        if mode == "choice":
            items = items or agreement_items()
        elif not items:
            listed = read_items(ITEM_LISTS[mode])[::16]
            items = write_items(tmp_path / "items.csv", listed).read_text()
        links = {f"{n}_link": f"{server.address}/prolific/{n}" for n in ("completion", "decline")}
        values = {"mode": mode, **QUICK, **links, **settings}
        text = "".join(f"{name} = {json.dumps(value)}\n" for name, value in values.items())
        study = write_study(tmp_path / "study", text + questions, items, **dict(files))
        exported = export_web(tmp_path / "web", settings=study, bundle=bundle)
        server.import_study(exported.archive)
        return exported

    return export


@pytest.fixture
def visit(browser, server):
    """Open an address in a new browser profile, or in another tab beside an earlier visitor.

    npm's copy of jsPsych answers for the CDN. Any other request that would leave is stopped.
    """
    contexts, faults = [], []

    def outside(address):
        return not address.startswith((server.address, "file:"))

    def visit(address, device="keyboard", *, beside=None, cdn=None, kind=Visitor):
        def answer(route):
            visit.outside.append(route.request.url)
            if route.request.url != jspsych.CDN:
                route.abort()
                return
            headers = {"Access-Control-Allow-Origin": "*", "Content-Type": "text/javascript"}
            route.fulfill(body=cdn or jspsych.published(), headers=headers)

        if beside:
            context = beside.page.context
        else:
            context = browser.new_context(**TABLET if device == "touch" else LAPTOP)
            contexts.append(context)
            context.set_default_timeout(1000 * PATIENCE)
            context.route(outside, answer)
            context.on("weberror", lambda fault: faults.append(fault.error))
        visitor = kind(context.new_page(), device)
        if beside:
            visitor.given = beside.given
        visitor.page.goto(address)
        return visitor

    visit.outside = []
    yield visit
    for context in contexts:
        context.close()
    assert not faults
