"""The study's font for the page, so that lines break in every browser where they were checked."""

import io
from collections.abc import Iterable
from functools import lru_cache
from string import printable

from experiments_human.screens.display import Text
from experiments_human.screens.lettering import Face, Font


def font_files(font: Font, texts: Iterable[Text]) -> dict[str, bytes]:
    """Both faces, cut down to the letters in use. A whole Chinese font has 20 MB."""
    letters = frozenset(printable).union(*(text.words for text in texts))
    return {
        "regular.woff": _subset(font.faces[False], letters),
        "bold.woff": _subset(font.faces[True], letters),
    }


@lru_cache(maxsize=8)
def _subset(face: Face, letters: frozenset[str]) -> bytes:
    from fontTools import subset

    options = subset.Options(font_number=face.place, flavor="woff", name_IDs=["*"], hinting=False)
    options.drop_tables += ["FFTM"]
    subsetter, file = subset.Subsetter(options), io.BytesIO()
    with subset.load_font(face.path, options, dontLoadGlyphNames=True) as font:
        subsetter.populate(unicodes=map(ord, letters))
        subsetter.subset(font)
        subset.save_font(font, file, options)
    return file.getvalue()
