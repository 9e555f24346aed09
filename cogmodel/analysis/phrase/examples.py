"""Items as participants saw them: with their wording, colours and images, where those are known."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cogmodel.analysis import apa, plotting
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.report.document import CaptionedFigure, Headline, Part, Rank
from stimuli.languages import installed, load_language
from stimuli.phrase.drawing import plot_trial
from stimuli.phrase.objects import IMAGES, INK, drawing_of, image_file
from stimuli.phrase.trials import Kind, Trial

_MOST_EXAMPLES = 4
_ORDER = (Kind.DIVERGENT, Kind.HIERARCHICAL_ONLY, Kind.LINEAR_ONLY, Kind.CONVERGENT, Kind.NEITHER)


class Showing(NamedTuple):
    """A trial, and how the first session that had it showed it."""

    trial: Trial
    text: str
    settings: Mapping[str, Any]
    images: Path | None

    @property
    def is_faithful(self) -> bool:
        """Whether each object can be drawn as it was. A session with own media needs them."""
        if self.settings.get("media") and not self.images:
            return False
        return all(image_file(one, self.images) or drawing_of(one) for one in self.trial.picture)

    def plot(self, axes: Axes) -> None:
        """With a mark under each reading's target."""
        ink = {word: self.settings.get(word, usual) for word, usual in INK.items()}
        plot_trial(
            self.trial,
            axes,
            readings=True,
            font_size=8,
            text=self.text,
            ink=ink,
            images=self.images,
        )


def showing_of(comparison: Comparison, phrase: str, picture: str) -> Showing:
    """How people saw an item. Without people or a record of it, as the list spells it."""
    shown, trial = comparison.shown, Trial.parse(phrase, picture)
    row = shown[(shown["phrase"] == phrase) & (shown["picture"] == picture)].iloc[0]
    settings: Mapping[str, Any] = {}
    folders = [comparison.item_list.parent] if comparison.item_list else []
    if comparison.sources and pd.notna(row.get("file")):
        source = comparison.sources[int(row["file"])]
        settings, near = source.sidecar.get("settings", {}), source.path.absolute().parents[:2]
        if media := settings.get("media"):
            folders[:0] = [folder / "materials" / Path(media).name for folder in near]
        elif not source.sidecar:
            folders.append(source.path.parent)
    images = next((folder / IMAGES for folder in folders if (folder / IMAGES).is_dir()), None)
    text = row.get("text")
    return Showing(trial, text if isinstance(text, str) else "", settings, images)


def examples_of(comparison: Comparison) -> list[Showing]:
    """An item of each kind, the same whatever the order of anyone's trials."""
    items = comparison.shown[["phrase", "picture", "kind"]].drop_duplicates().astype(str)
    first = items.sort_values(["phrase", "picture"], ascending=False).groupby("kind").first()
    kinds = [kind.value for kind in _ORDER if kind.value in first.index][:_MOST_EXAMPLES]
    return [showing_of(comparison, *first.loc[kind]) for kind in kinds]


def examples_part(examples: list[Showing], *, by_people: bool) -> Part:
    """Their figure. Its caption says if it is not quite what people saw."""
    if not examples:
        return Part([], [])
    caption = "An item of each kind."
    if not all(example.is_faithful for example in examples):
        caption += (
            " The study's own images were not found, so names or built-in drawings stand for them. "
            f"To see them, give the list that lies beside the folder “{IMAGES}” with --items."
        )
    elif by_people and all(example.settings for example in examples):
        caption = "An item of each kind, with the words and objects that participants had."
    caption += " The marks show each reading's target, and were not on the screen."
    return Part([], [CaptionedFigure("examples", caption, _figure(examples))])


@plotting.styled
def _figure(examples: list[Showing]) -> Figure:
    columns = min(2, len(examples))
    rows = -(-len(examples) // columns)
    figure = Figure(figsize=(plotting.PAGE * columns / 2, 1.25 * rows), layout="constrained")
    for place, example in enumerate(examples, start=1):
        axes = figure.add_subplot(rows, columns, place)
        example.plot(axes)
        axes.set_title(example.trial.kind, size=7, color="#555", pad=0)
    return figure


def word_order_warnings(comparison: Comparison) -> Iterator[Headline]:
    """If models read the words in another order than people, or may have."""
    files = comparison.shown.get("file", pd.Series()).dropna().unique()
    sidecars = (comparison.sources[int(file)].sidecar for file in files if comparison.sources)
    of_people = {sidecar.get("settings", {}).get("language") for sidecar in sidecars} - {None}
    of_models = {model.language for model in comparison.models if model.language}
    for code in sorted(of_people):
        if others := [f"“{other}”" for other in sorted(of_models) if _order(other) != _order(code)]:
            yield Headline(
                Rank.WARNING,
                f"Participants had the phrases in the language “{code}”, but models read them in "
                f"{apa.listed(others)}, whose word order need not be the same. To train models "
                f"on the participants' words, add --language {code}.",
            )


def _order(code: str) -> object:
    return load_language(code).wording.order if code in installed() else code
