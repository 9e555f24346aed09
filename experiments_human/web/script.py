"""All that the page may show, and in which orders: the `Study` of `page/types.d.ts`."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from importlib.metadata import version
from math import ceil
from typing import Any

from experiments_human.keys import SPACE, TAB
from experiments_human.paradigms.base import Item
from experiments_human.screens.display import (
    DOUBLE_CLICK_DISTANCE,
    DOUBLE_PRESS_SECONDS,
    Screen,
    Text,
)
from experiments_human.screens.form import CURSOR, Form
from experiments_human.screens.layout import BUTTON_Y
from experiments_human.session.plan import PlannedTrial, plan_session
from experiments_human.session.timeline import (
    TIMEOUTS_BEFORE_PAUSE,
    Block,
    make_blocks,
    make_timeline,
)
from experiments_human.study.columns import columns_of
from experiments_human.study.study import Study
from experiments_human.web import jspsych
from experiments_human.web.screens import Catalogue, Numbering
from stimuli.io.errors import InputError
from stimuli.responses import WEB_COLUMNS, WEB_FORMAT_VERSION

ORDERS = 200
"""So many participants get an order of their own, or a few more to go round the lists."""

_DECISIVE = ("mode", "language", "media", "writing", "answer_during_sound", "replay")
_MEDIA_NOTICES = ("loading", "sound_off")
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
        self.catalogue = Catalogue(self.screens.font)
        self._add = self.catalogue.add
        self._trials: Numbering[tuple[str, tuple[tuple[str, str], ...]]] = Numbering()

    def content(self) -> dict[str, Any]:
        """Plain data, but for the `id`, which is made from it."""
        settings, screens, texts = self.settings, self.screens, self.screens.texts
        names, plans = list(self.study.lists.by_name), self._plans()
        times = [name for name in vars(settings) if name.endswith("_seconds")]
        notices = (*_NOTICES, *(_MEDIA_NOTICES if self.study.media.digest else ()))
        content = {
            "format": WEB_FORMAT_VERSION,
            "notes": self._notes(),
            "decisiveSettings": [*_DECISIVE, *times, *self.paradigm.decisive],
            "blankRow": self._blank_row(self.study.items(names[0])[0]),
            "completionLink": settings.completion_link,
            "declineLink": settings.decline_link,
            "feedbackSeconds": settings.feedback_seconds,
            "timeoutsBeforePause": TIMEOUTS_BEFORE_PAUSE,
            "doublePress": {"seconds": DOUBLE_PRESS_SECONDS, "distance": DOUBLE_CLICK_DISTANCE},
            "saveLabel": texts["save"],
            "notices": {name: [texts[f"{name}_title"], texts[name]] for name in notices},
            "messages": self._messages(),
            "consent": screens.consent(),
            "lists": list(map(self._list, names, plans)),
            "orders": [
                {"list": order % len(names), "blocks": make_blocks(self.paradigm, plan)}
                for order, plan in enumerate(plans)
            ],
        }
        content = self._plain(content, self._add)
        trials = [self._trial(dict(cells), phase) for phase, cells in self._trials]
        return content | {"trials": trials} | self.catalogue.content()

    def _plain(self, value: Any, add: Callable[[Screen], int]) -> Any:
        """A piece of a timeline as JSON has it, with numbers for its screens and items."""
        match value:
            case Screen():
                return add(value)
            case PlannedTrial(phase, block, number, item):
                return block, number, self._trials.of((phase, tuple(item.items())))
            case Block(opening=Screen() as opening):
                after_pages = self.screens.with_back(opening)
                return self._plain(value._asdict() | {"opening_after_pages": after_pages}, add)
            case Form():
                return self._question(value)
            case tuple() if hasattr(value, "_asdict"):
                return self._plain(value._asdict(), add)
            case Mapping():
                return {name: self._plain(entry, add) for name, entry in value.items()}
            case list() | tuple():
                return [self._plain(entry, add) for entry in value]
        return value

    def _plans(self) -> list[list[PlannedTrial]]:
        """The orders go round the lists, so handing them out in turn fills the lists evenly."""
        study, names = self.study._replace(paradigm=self.paradigm), list(self.study.lists.by_name)
        return [
            plan_session(study, name, f"online-{order}", 1)
            for order, name in enumerate(names * ceil(ORDERS / len(names)), start=1)
        ]

    def _list(self, name: str, plan: list[PlannedTrial]) -> dict[str, Any]:
        """Its timelines have no blocks, since each order has its own."""
        by_keys, by_touch = (
            make_timeline(paradigm, plan, name)._replace(blocks=())
            for paradigm in (self.paradigm, self._on_tablets)
        )
        keys, asking = by_keys.keys, self.screens.key_check
        key_check = {key: [asking(keys, key), asking(keys, key, missed=True)] for key in keys}
        return {"name": name, "byKeys": by_keys, "byTouch": by_touch, "keyCheck": key_check}

    def _trial(self, item: Item, phase: str) -> dict[str, Any]:
        steps = self._plain(
            self.paradigm.paced_steps(item, phase, phase), self.catalogue.add_to_trial
        )
        return {"cells": {**self.paradigm.cells(item), "phase": phase}, "steps": steps}

    def _notes(self) -> dict[str, Any]:
        """What a lab's sidecar would say. With the links, anyone could claim payment."""
        notes = self.study.notes
        del notes["settings"]["completion_link"], notes["settings"]["decline_link"]
        return {
            **notes,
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

    def _messages(self) -> dict[str, Screen]:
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
            screens.message("paused"),
            screens.fixation().screen,
            *map(offline, ("end", "declined")),
            *(screens.message(name, ("save", SPACE)) for name in ("unsent", "pilot_end")),
            last("sending"),
            last("end", link=self.settings.completion_link),
            last("declined", link=self.settings.decline_link),
        ]
        return {screen.name: screen for screen in messages}

    def _question(self, form: Form) -> dict[str, Any]:
        plain, refused, *picked = form.states()
        typed = [p for p in plain.parts if isinstance(p, Text) and p.words == CURSOR]
        return asdict(form.question) | {
            "field": typed[0]._asdict() if typed and not picked else None,
            "screen": self._form(plain),
            "refused": self._form(refused),
            "picked": list(map(self._form, picked)),
        }

    def _form(self, screen: Screen) -> int:
        """The browser draws its own cursor, and there Tab moves to the next button."""
        parts = (
            part
            for part in screen.parts
            if not (isinstance(part, Text) and (part.key == TAB or part.words == CURSOR))
        )
        choices = (c._replace(key=None) if c.key == TAB else c for c in screen.choices)
        return self._add(Screen(screen.name, tuple(parts), tuple(choices)))
