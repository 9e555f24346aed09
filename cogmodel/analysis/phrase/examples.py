"""Items as participants saw them: with their wording, colours and images, where those are known."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font

from cogmodel.analysis import apa, plotting
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.report.document import CaptionedFigure, Headline, Part, Rank
from stimuli.languages import installed, load_language
from stimuli.phrase.drawing import plot_trial
from stimuli.phrase.objects import IMAGES, INK, drawing_of, image_file, looks_as_then
from stimuli.phrase.trials import Kind, Trial

_ORDER = (Kind.DIVERGENT, Kind.HIERARCHICAL_ONLY, Kind.LINEAR_ONLY, Kind.CONVERGENT, Kind.NEITHER)


class Showing(NamedTuple):
    """A trial, and how the first session that had it showed it."""

    trial: Trial
    text: str
    sidecar: Mapping[str, Any]
    images: Path | None
    font: Path | None

    @property
    def has_its_objects(self) -> bool:
        """Whether each object can be drawn, and as it was if the session noted that."""
        if self.sidecar:
            return _are_as_then(self.trial, self.images, self.sidecar)
        return all(image_file(one, self.images) or drawing_of(one) for one in self.trial.picture)

    @property
    def has_its_words(self) -> bool:
        """Whether the font has each of their letters."""
        font = get_font(self.font or findfont(FontProperties()))
        return all(font.get_char_index(ord(sign)) for sign in self.text if sign.isprintable())

    @property
    def may_be_unwritten(self) -> bool:
        """Whether the session played recordings in the place of phrases."""
        return bool(self.sidecar.get("spoken_items")) and self._settings.get("writing") != "all"

    def plot(self, axes: Axes) -> None:
        """With a mark under each reading's target."""
        plot_trial(
            self.trial,
            axes,
            readings=True,
            font_size=8,
            text=self.text if self.has_its_words else None,
            font=self.font,
            ink={word: self._settings.get(word, usual) for word, usual in INK.items()},
            images=self.images,
        )

    @property
    def _settings(self) -> Mapping[str, Any]:
        return self.sidecar.get("settings", {})


def showing_of(comparison: Comparison, phrase: str, picture: str) -> Showing:
    """How people saw an item. Without people or a record of it, as the list spells it."""
    shown, trial = comparison.shown, Trial.parse(phrase, picture)
    row = shown[(shown["phrase"] == phrase) & (shown["picture"] == picture)].iloc[0]
    text = row["text"] if isinstance(row.get("text"), str) else ""
    source = None
    if comparison.sources and pd.notna(row.get("file")):
        source = comparison.sources[int(row["file"])]
    folders = [comparison.item_list.parent] if comparison.item_list else []
    if source and source.sidecar:
        return _as_noted(trial, text, source.sidecar, [*_materials(comparison), *folders])
    folders += [source.path.parent] if source else []
    images = next((folder / IMAGES for folder in folders if (folder / IMAGES).is_dir()), None)
    return Showing(trial, text, {}, images, None)


def _materials(comparison: Comparison) -> list[Path]:
    """The lab's copies of its studies' files. Online sessions have none, but may share them."""
    near = {folder for one in comparison.sources for folder in one.path.absolute().parents[:2]}
    return [folder / "materials" for folder in sorted(near)]


def _as_noted(trial: Trial, text: str, sidecar: Mapping[str, Any], folders: list[Path]) -> Showing:
    """Images that were added or redrawn after the session are passed over."""
    copies = (images for folder in folders for images in folder.glob(f"*/{IMAGES}"))
    places = [None, *copies, *(folder / IMAGES for folder in folders)]
    images = next((place for place in places if _are_as_then(trial, place, sidecar)), None)
    fonts = (folder / Path(sidecar.get("settings", {}).get("font", "")).name for folder in folders)
    return Showing(trial, text, sidecar, images, next(filter(Path.is_file, fonts), None))


def _are_as_then(trial: Trial, images: Path | None, sidecar: Mapping[str, Any]) -> bool:
    return all(looks_as_then(one, images, sidecar.get("images", {})) for one in set(trial.picture))


def examples_of(comparison: Comparison) -> list[Showing]:
    """An item of each kind, the same whatever the order of anyone's trials."""
    items = comparison.shown[["phrase", "picture", "kind"]].drop_duplicates().astype(str)
    first = items.sort_values(["phrase", "picture"], ascending=False).groupby("kind").first()
    return [showing_of(comparison, *first.loc[kind]) for kind in _ORDER if kind in first.index]


def examples_part(examples: list[Showing]) -> Part:
    """Their figure. Its caption says if it is not quite what people saw."""
    if not examples:
        return Part([], [])
    lacks = []
    if not all(example.has_its_objects for example in examples):
        lacks.append(
            "The study's own images were not found, so names or built-in drawings stand for them. "
            f"To see them, give the list that lies beside the folder “{IMAGES}” with --items."
        )
    if not all(example.has_its_words for example in examples):
        lacks.append("The list's words stand for wording that the figure's font cannot draw.")
    sentences = ["An item of each kind.", *lacks]
    if not lacks and all(example.sidecar for example in examples):
        sentences = ["An item of each kind, with the words and objects that participants had."]
    if any(example.may_be_unwritten for example in examples):
        sentences.append("A phrase with a recording was heard, and not written.")
    sentences.append("The marks show each reading's target, and were not on the screen.")
    return Part([], [CaptionedFigure("examples", " ".join(sentences), _figure(examples))])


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
    for code in sorted(of_people):
        models = [m for m in comparison.models if m.language and _order(m.language) != _order(code)]
        if not models:
            continue
        others = [f"“{other}”" for other in sorted({model.language for model in models})]
        warning = (
            f"Participants had the phrases in the language “{code}”, but models read them in "
            f"{apa.listed(others)}, whose word order need not be the same."
        )
        if any(model.is_sample for model in models):  # Pretrained ones always get English prompts.
            warning += f" To train models on the participants' words, add --language {code}."
        yield Headline(Rank.WARNING, warning)


def _order(code: str) -> object:
    return load_language(code).wording.order if code in installed() else code
