"""The texts of a language file: those that it may lack, and their variants for a browser."""

from collections.abc import Mapping

from stimuli.io.errors import InputError

SHOWN_IN_ENGLISH = (
    *("back", "paused_title", "paused", "turn_title", "turn", "no_such_list_title", "no_such_list"),
    *("closed_title", "closed", "returning_title", "returning", "new_person", "same_person"),
    *("refused_title", "refused", "full_title", "full", "offline"),
)
LEFT_OUT = ("deadline", "pointing_marker")
"""A lab's file must have each text that its study shows, but for these two kinds.

So a text that is added to existing studies goes here. One of a new paradigm or setting does not.
"""
_OF_THE_LAB_ALONE = ("declined", "end")
"""They send people to the researcher, so a page never shows them."""


class Texts(dict[str, str]):
    """A language's texts by name. It needs only those that are shown, so a lack is found on use."""

    def __init__(
        self,
        code: str,
        own: Mapping[str, str],
        built_in: Mapping[str, str],
        english: Mapping[str, str],
    ):
        super().__init__({**built_in, **own})
        self._code, self._built_in, self._english = code, built_in, english
        self.untranslated: set[str] = set()
        """The texts that were asked for, and are in English or left out."""

    def __missing__(self, name: str) -> str:
        if name not in (*SHOWN_IN_ENGLISH, *LEFT_OUT):
            raise InputError(f"{self._code}.toml: texts.{name} is missing. Translate from en.toml.")
        self.untranslated.add(name)
        return "" if name in LEFT_OUT else self._english[name]

    def online(self, *, tablet: bool = False) -> "Texts":
        """Each `online_` text in its namesake's place, but never over what a lab itself says there.

        On a tablet, the same goes for each `tablet_` text.
        """
        texts = Texts(self._code, self, self._built_in, self._english)
        texts.untranslated = self.untranslated
        for name in self._english:
            reworded = self._is_reworded(name)
            for variant in (f"online_{name}", f"tablet_{name}")[: 2 if tablet else 1]:
                if self.get(variant) and (self._is_reworded(variant) or not reworded):
                    texts[name] = self[variant]
                reworded = reworded or self._is_reworded(variant)
        texts.update({name: self[f"online_{name}"] for name in _OF_THE_LAB_ALONE})
        return texts

    def _is_reworded(self, name: str) -> bool:
        return self.get(name) != self._built_in.get(name)
