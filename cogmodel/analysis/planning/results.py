"""What a power analysis found: its table, its figure and its sentences."""

import html
import textwrap
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from cogmodel.analysis import apa, plotting
from cogmodel.analysis.formats import to_csv, to_image
from cogmodel.analysis.stats.intervals import exact_interval
from stimuli.io.writing import write_atomically

_COLOURS = (plotting.BLUE, plotting.ORANGE, plotting.GREEN, plotting.PINK, plotting.GREY)
_LINES = ("o-", "s--", "^:", "D-.")
_WIDTH, _MOST_TICKS = 100, 6


def estimate(found: int, experiments: int) -> dict[str, float]:
    """A row's `power`, with the 95% interval that so many simulated studies leave."""
    low, high = exact_interval(found, experiments)
    return {"power": found / experiments, "low": low / 100, "high": high / 100}


def percent(share: float) -> str:
    """``86%``."""
    return f"{share:.0%}"


def with_interval(row: Any) -> str:
    """``86% (95% CI [83, 88])``."""
    return f"{percent(row.power)} (95% CI {_interval(row)})"


def _interval(row: Any) -> str:
    return apa.interval(100 * row.low, 100 * row.high, 0)


@dataclass(frozen=True, repr=False)
class Power:
    """`table` has a row per `effect` and number of `participants` and `items`."""

    table: pd.DataFrame
    wanted: float
    assumptions: str
    conclusions: list[str]
    preregistration: str

    def __repr__(self) -> str:
        paragraphs = [_filled(self.assumptions), "\n".join(apa.aligned(self._shown()))]
        paragraphs.append(_filled("\n".join(self.conclusions)))
        if self.preregistration:
            paragraphs.append(_filled(f"For a preregistration:\n{self.preregistration}"))
        return "\n\n".join(paragraphs)

    def _repr_html_(self) -> str:
        texts = [self.assumptions, *self.conclusions, self.preregistration]
        first, *others = (f"<p>{html.escape(text)}</p>" for text in texts)
        return first + self._shown().to_html(index=False) + "".join(others)

    def _shown(self) -> pd.DataFrame:
        """A column for each effect, or for a single one its interval."""
        table = self.table.assign(shown=self.table["power"].map(percent))
        sizes = ["items", "participants"] if table["items"].nunique() > 1 else ["participants"]
        if table["effect"].nunique() == 1:
            intervals = list(map(_interval, table.itertuples()))
            return table[sizes].assign(**{"power": table["shown"], "95% CI": intervals})
        wide = table.pivot(index=sizes, columns="effect", values="shown")
        return wide[table["effect"].unique()].rename_axis(columns=None).reset_index()

    @plotting.styled
    def figure(self) -> Figure:
        """A panel for each effect, with a curve for each number of items and the wanted power."""
        effects = dict(list(self.table.groupby("effect", sort=False)))
        figure, panels = plotting.panels(list(effects), 1.8, sharex=True)
        for axes, rows in zip(panels, effects.values(), strict=True):
            styles = zip(rows.groupby("items"), cycle(_COLOURS), cycle(_LINES), strict=False)
            for (items, own), colour, line in styles:
                x, low, high = own["participants"], 100 * own["low"], 100 * own["high"]
                axes.plot(
                    x, 100 * own["power"], line, color=colour, ms=3, lw=1, label=f"{items} items"
                )
                axes.vlines(x, low, high, color=colour, lw=0.8)
            axes.axhline(100 * self.wanted, color="black", lw=0.6, ls=":", zorder=1)
            plotting.percent_axes(axes, "")
            axes.set(xlabel="Simulated participants", xscale="log")
            sizes = rows["participants"].unique()
            ticks = sizes[:: 1 + (len(sizes) - 1) // _MOST_TICKS]
            axes.set_xticks(ticks, map(str, ticks))
            axes.minorticks_off()
        figure.supylabel("Power (%)")
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
        return figure

    def save(self, out: Path | str) -> Path:
        """Write `power.csv`, `power.txt`, `power.png` and `power.pdf` into a folder."""
        out, figure = Path(out), self.figure()
        files = {"csv": to_csv(self.table), "txt": f"{self}\n".encode()}
        files |= {kind: to_image(figure, kind) for kind in ("png", "pdf")}
        out.mkdir(parents=True, exist_ok=True)
        for kind, content in files.items():
            write_atomically(out / f"power.{kind}", content)
        return out


def _filled(text: str) -> str:
    return "\n".join(textwrap.fill(line, _WIDTH) for line in text.splitlines())
