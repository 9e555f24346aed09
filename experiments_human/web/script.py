"""All that the page may show, and in which orders: the `Study` of `page/types.d.ts`."""

from dataclasses import asdict, replace
from importlib.metadata import version
from math import ceil
from pathlib import Path
from typing import Any

from experiments_human.keys import SPACE, TAB
from experiments_human.paradigms.base import Item, Paradigm
from experiments_human.screens.display import (
    DOUBLE_CLICK_DISTANCE,
    DOUBLE_PRESS_SECONDS,
    Screen,
    Text,
)
from experiments_human.screens.form import CURSOR, Form
from experiments_human.screens.layout import BUTTON_Y, TIMEOUTS_BEFORE_PAUSE
from experiments_human.session.plan import make_plan
from experiments_human.study.columns import columns_of
from experiments_human.study.study import Study
from experiments_human.web import jspsych
from experiments_human.web.screens import Catalogue
from stimuli.io.errors import InputError
from stimuli.questionnaire import Question
from stimuli.responses import WEB_COLUMNS, WEB_FORMAT_VERSION

ORDERS = 200
"""So many participants get an order of their own, or a few more to go round the lists."""

_NOTICES = (
    *("too_small", "turn", "unavailable", "no_such_list"),
    *("elsewhere", "closed", "refused", "full"),
)


class Script:
    """Lays a study out with the code that the lab uses."""

    def __init__(self, study: Study):
        self.study, self.settings = study, study.settings
        kind, language = type(study.paradigm), study.paradigm.language
        self.paradigm = kind(study.settings, language.online())
        self._on_tablets = kind(
            replace(study.settings, use_keys=False), language.online(tablet=True)
        )
        self.screens = self.paradigm.screens
        self.catalogue = Catalogue(self.screens)
        self._add = self.catalogue.add

    def content(self) -> dict[str, Any]:
        """Plain data, but for the `id`, which is made from it."""
        settings, screens, texts = self.settings, self.screens, self.screens.texts
        lists = {name: self.study.items(name) for name in self.study.lists.by_name}
        keys = list(self.paradigm.answer_keys.values())
        content = {
            "format": WEB_FORMAT_VERSION,
            "notes": self._notes(),
            "blankRow": self._blank_row(next(iter(lists.values()))[0]),
            "completionLink": settings.completion_link,
            "declineLink": settings.decline_link,
            "fixationSeconds": settings.fixation_seconds,
            "timeoutSeconds": settings.timeout_seconds,
            "feedbackSeconds": settings.feedback_seconds,
            "timeoutsBeforePause": TIMEOUTS_BEFORE_PAUSE,
            "doublePress": {"seconds": DOUBLE_PRESS_SECONDS, "distance": DOUBLE_CLICK_DISTANCE},
            "saveLabel": texts["save"],
            "notices": {name: [texts[f"{name}_title"], texts[name]] for name in _NOTICES},
            "messages": self._messages(),
            "consent": self._all(screens.consent()),
            "debriefing": self._all(screens.pages("debriefing", settings.debriefing)),
            "keyCheck": [
                {
                    "key": key,
                    "screen": self._add(screens.key_check(keys, key)),
                    "missed": self._add(screens.key_check(keys, key, missed=True)),
                }
                for key in keys
            ],
            "questions": list(map(self._question, settings.questions)),
            "lists": [self._introduction(name, items) for name, items in lists.items()],
            **self._orders(list(lists.values())),
        }
        return content | self.catalogue.content()

    def _all(self, screens: list[Screen]) -> list[int]:
        return list(map(self._add, screens))

    def _notes(self) -> dict[str, Any]:
        """What a lab's sidecar would say. With the links, anyone could claim payment."""
        settings = asdict(self.settings)
        del settings["completion_link"], settings["decline_link"]
        return {
            "settings": settings | {name: Path(settings[name]).name for name in ("items", "font")},
            "item_file": self.study.source,
            "consent": self.screens.consent_text,
            "versions": {"cogmodel": version("cogmodel"), "jspsych": jspsych.VERSION},
        }

    def _blank_row(self, item: Item) -> dict[str, str]:
        """The lab's columns in their order, with the cells that are the same for everyone."""
        settings, columns = self.settings, columns_of(self.paradigm, item)
        if taken := [name for name in WEB_COLUMNS if name in columns]:
            raise InputError(
                f"{self.study.items_file}: the page needs the column name {taken[0]}. Rename yours."
            )
        group = settings.online_group or f"{settings.group} online"
        same = {"group": group, "language": settings.language, "mode": settings.mode}
        return dict.fromkeys(columns, "") | same

    def _messages(self) -> dict[str, int]:
        screens = self.screens

        def last(name: str, *, link: str = "") -> Screen:
            """Without a link there is nowhere to go on to."""
            screen = screens.message(name)
            return screen if link else Screen(name, screen.parts[:2])

        def offline(name: str) -> Screen:
            return Screen(f"{name}_offline", (*last(name).parts, screens.line(BUTTON_Y, "offline")))

        messages = [
            # Neither answer has the space bar, which somebody new might press without reading.
            screens.message("returning", ("new_person", "n"), ("same_person", "y")),
            *map(screens.message, ("start", "resume", "paused")),
            *map(offline, ("end", "declined")),
            *(screens.message(name, ("save", SPACE)) for name in ("unsent", "pilot_end")),
            last("sending"),
            last("end", link=self.settings.completion_link),
            last("declined", link=self.settings.decline_link),
        ]
        numbers = {screen.name: self._add(screen) for screen in messages}
        numbers["fixation"] = self.catalogue.add_to_trial(screens.fixation())
        for name in ("practice", "start"):
            numbers[f"{name}_or_back"] = self._add(screens.with_back(screens.message(name)))
        return numbers

    def _introduction(self, name: str, items: list[Item]) -> dict[str, Any]:
        paradigm = self.paradigm
        colours = paradigm.colour_questions(items, name)
        return {
            "name": name,
            "colourCheck": [{"screen": self._add(s), "shown": shown} for s, shown in colours],
            "byKeys": self._teaching(paradigm, items),
            "byTouch": self._teaching(self._on_tablets, items),
        }

    def _teaching(self, paradigm: Paradigm, items: list[Item]) -> dict[str, list[int]]:
        return {
            "introduction": self._all(paradigm.introduction(items)),
            "instructions": self._all(paradigm.screens.pages("instructions", paradigm.task(items))),
        }

    def _orders(self, lists: list[list[Item]]) -> dict[str, Any]:
        """The orders go round the lists, so handing them out in turn fills the lists evenly."""
        numbers: dict[tuple[object, ...], int] = {}
        trials: list[dict[str, Any]] = []
        orders = []
        for order in range(ceil(ORDERS / len(lists)) * len(lists)):
            items, steps = lists[order % len(lists)], []
            plan = make_plan(items, self.paradigm, f"online-{order + 1}", 1, self.study.practice)
            for phase, block, number, item in plan:
                if (key := (phase, *item.items())) not in numbers:
                    numbers[key] = len(trials)
                    trials.append(self._trial(item, phase))
                steps.append((block, number, numbers[key]))
            orders.append({"list": order % len(lists), "steps": steps})
        total = plan[-1].block
        pauses = [self.screens.message("break", done=n, total=total) for n in range(1, total)]
        return {"trials": trials, "orders": orders, "breaks": self._all(pauses)}

    def _trial(self, item: Item, phase: str) -> dict[str, Any]:
        def timed(screen: Screen, seconds: float | None) -> dict[str, Any]:
            return {"screen": self.catalogue.add_to_trial(screen), "seconds": seconds}

        paradigm = self.paradigm
        screen = paradigm.trial(item, phase)
        responses = [choice.response for choice in screen.choices]
        return {
            "cells": {**paradigm.cells(item), "phase": phase},
            "leadIn": [timed(*stage) for stage in paradigm.lead_in(item)],
            "screen": self.catalogue.add_to_trial(screen),
            "reactions": [timed(*paradigm.reaction(item, phase, given)) for given in responses],
            "tooSlow": timed(*paradigm.reaction(item, phase, None)),
        }

    def _question(self, question: Question) -> dict[str, Any]:
        together = [other for other in self.settings.questions if other.when == question.when]
        place = (question, together.index(question) + 1, len(together))
        form, on_tablets = Form(self.screens, *place), Form(self._on_tablets.screens, *place)
        for refused in (True, False):
            form.refused = on_tablets.refused = refused
            for part, instead in zip(form.screen().parts, on_tablets.screen().parts, strict=True):
                if part != instead:
                    self.catalogue.on_tablets(part, [instead])
        plain, picked = form.screen(), []
        for option in question.options:
            form.entered = option
            picked.append(form.screen())
        form.entered, form.refused = "", True
        typed = [p for p in plain.parts if isinstance(p, Text) and p.words == CURSOR]
        return asdict(question) | {
            "field": typed[0]._asdict() if typed and not question.options else None,
            "screen": self._form(plain),
            "refused": self._form(form.screen()),
            "picked": list(map(self._form, picked)),
        }

    def _form(self, screen: Screen) -> int:
        """The browser draws its own cursor, and there Tab moves to the next button."""
        hint = self.screens.key_hint((0, 0), TAB).words
        parts = (p for p in screen.parts if not (isinstance(p, Text) and p.words in (hint, CURSOR)))
        choices = (c._replace(key=None) if c.key == TAB else c for c in screen.choices)
        return self._add(Screen(screen.name, tuple(parts), tuple(choices)))
