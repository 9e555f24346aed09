"""Trials as pictures."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from stimuli.io.errors import check_choice
from stimuli.languages import ENGLISH, find_language
from stimuli.phrase.objects import INK, drawing_of, image_file, read_image
from stimuli.phrase.trials import ABSENT, READINGS, Object, Trial, reading_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

OBJECT_WIDTH = 0.76
"""Where neighbouring objects are 1 apart."""
_NARROWEST = 8
"""A shorter row is centred in the room for so many objects, which its phrase may need."""


def draw_trial(
    trial: Trial,
    path: Path | str,
    *,
    readings: bool = False,
    language: str = ENGLISH,
    ink: Mapping[str, str] = INK,
    text: str | None = None,
    font: Path | None = None,
    images: Path | str | None = None,
) -> None:
    """Save a trial as a picture.

    Args:
        trial: One of those that `read_items` gives.
        path: A PNG, SVG or PDF file.
        readings: Whether to mark each reading's target.
        language: Of the phrase: `en`, `es`, `nl` or a language file.
        ink: The colour in which a word such as `blue` is drawn.
        text: What is shown in place of the phrase.
        font: A font file for the text.
        images: A folder with the objects' own images, such as ``striped-bear.png``. An object
            with neither an image nor a built-in drawing is shown by its name.

    Example:
        >>> from stimuli.phrase import read_items
        >>> draw_trial(read_items()[30], "trial.svg", readings=True)
    """
    from matplotlib.figure import Figure

    check_choice("picture format", Path(path).suffix.lower(), (".png", ".svg", ".pdf"))
    figure = Figure(figsize=(0.75 * max(len(trial.picture), _NARROWEST), 1.8 if readings else 1.4))
    plot_trial(
        trial,
        figure.add_axes((0, 0, 1, 1)),
        readings=readings,
        language=language,
        ink=ink,
        text=text,
        font=font,
        images=images,
    )
    figure.savefig(path, dpi=200)


def plot_trial(
    trial: Trial,
    axes: "Axes",
    *,
    readings: bool = False,
    font_size: int = 15,
    language: str = ENGLISH,
    ink: Mapping[str, str] = INK,
    text: str | None = None,
    font: Path | None = None,
    images: Path | str | None = None,
) -> None:
    """Draw the phrase above its objects."""
    from matplotlib.font_manager import FontProperties

    middle = (len(trial.picture) + 1) / 2
    phrase = text or find_language(language).wording.say(trial.phrase)
    small = 0.6 * font_size * min(1, _NARROWEST / len(trial.picture))
    lettering = FontProperties(fname=font, size=font_size)
    axes.text(middle, 0.85, phrase, ha="center", va="center", font=lettering, parse_math=False)
    for x, shown in enumerate(trial.picture, start=1):
        _plot_object(shown, x, axes, ink, Path(images) if images else None, small)
    if readings:
        for x, names in reading_marks(trial).items():
            label = "\n".join(["▲", *names])
            axes.text(x, -0.42, label, ha="center", va="top", size=small, linespacing=1)
    reach = max(len(trial.picture), _NARROWEST) / 2 + 0.3
    axes.set(xlim=(middle - reach, middle + reach), ylim=(-1.2 if readings else -0.65, 1.3))
    axes.set_aspect(1)
    axes.set_axis_off()


def _plot_object(
    shown: Object, x: int, axes: "Axes", ink: Mapping[str, str], images: Path | None, size: float
) -> None:
    """Its own image, or else its drawing, or else its name in a frame."""
    from matplotlib.patches import Polygon, Rectangle

    half = OBJECT_WIDTH / 2
    if file := image_file(shown, images):
        axes.imshow(read_image(file), extent=(x - half, x + half, -half, half))
    elif drawing := drawing_of(shown, ink):
        for corners, colour in drawing:
            placed = [(x + OBJECT_WIDTH * dx, OBJECT_WIDTH * dy) for dx, dy in corners]
            axes.add_patch(Polygon(placed, facecolor=colour, linewidth=0))
    else:
        frame = Rectangle((x - 0.47, -half), 0.94, OBJECT_WIDTH, fill=False, ec="0.7", lw=0.5)
        axes.add_patch(frame)
        name = "\n".join(shown.words).replace("_", "\n")
        axes.text(x, 0, name, ha="center", va="center", size=size, linespacing=1)


def reading_marks(trial: Trial) -> dict[int, list[str]]:
    """The readings that pick each object: all four if the picture has several nouns."""
    mixed = trial.has_mixed_shapes
    marks: dict[int, list[str]] = {}
    for reading, answer in trial.readings.items():
        if answer != ABSENT and (mixed or reading in READINGS):
            marks.setdefault(answer, []).append(reading_name(reading).removeprefix("by "))
    if not trial.readings_differ:
        return {position: ["all four" if mixed else "both"] for position in marks}
    return marks
