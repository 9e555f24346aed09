"""The lab's screens as plain data for the page, with the wording that a browser needs."""

from dataclasses import replace
from typing import Any

from experiments_human.display import Choice, Screen, Shape, Text
from experiments_human.screens import Screens
from stimuli.phrase.language import Entries, Language, installed, load_language

_ALWAYS_REPLACED = ("declined", "end")
_REPLACED_UNLESS_REWORDED = ("consent", "key_check_wrong", "choice_self_paced")


def online_wording(language: Language) -> Language:
    """Each `online_` text in its namesake's place, but never over what a lab itself says there."""
    texts = dict(language.texts)
    built_in = load_language(language.code).texts if language.code in installed() else {}

    def reworded(name: str) -> bool:
        return texts.get(name) != built_in.get(name)

    for name in _ALWAYS_REPLACED:
        texts[name] = language.texts[f"online_{name}"]
    for name in _REPLACED_UNLESS_REWORDED:
        online = f"online_{name}"
        if online in texts and (reworded(online) or not reworded(name)):
            texts[name] = texts[online]
    return replace(language, texts=Entries(language.code, texts))


class Catalogue:
    """Numbers the screens, their parts and their outlines, so that each is written once."""

    def __init__(self, screens: Screens):
        self._font = screens.font
        self._screens: dict[tuple[str, tuple[int, ...], tuple[Choice, ...]], int] = {}
        self._parts: dict[Shape | Text, int] = {}

    def add(self, screen: Screen) -> int:
        """The number by which the page knows this screen."""
        parts = tuple(self._parts.setdefault(part, len(self._parts)) for part in screen.parts)
        return self._screens.setdefault((screen.name, parts, screen.choices), len(self._screens))

    @property
    def texts(self) -> list[Text]:
        """Everything that is to be read."""
        return [part for part in self._parts if isinstance(part, Text)]

    def content(self) -> dict[str, Any]:
        """The `outlines`, `parts`, `choices` and `screens` of `page/types.d.ts`."""
        outlines: dict[str, int] = {}
        parts = []
        for part in self._parts:
            if isinstance(part, Shape):
                points = " ".join(f"{x:.3f},{-y:.3f}" for x, y in part.corners)
                look = {"outline": outlines.setdefault(points, len(outlines))}
            else:
                look = self._lettering(part)
            parts.append({"position": part.position, "colour": part.colour, **look})
        choices: dict[tuple[Choice, ...], int] = {}
        screens = [
            {"name": name, "parts": shown, "choices": choices.setdefault(offered, len(choices))}
            for name, shown, offered in self._screens
        ]
        return {
            "outlines": list(outlines),
            "parts": parts,
            "choices": [[choice._asdict() for choice in offered] for offered in choices],
            "screens": screens,
        }

    def _lettering(self, text: Text) -> dict[str, Any]:
        return {
            "lines": self._font.directed_lines(text),
            "size": text.size,
            "width": text.width,
            "bold": text.bold,
            "paragraphs": text.paragraphs,
        }
