"""What the results of every task have in common."""

import base64
import html
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
from matplotlib.figure import Figure

from cogmodel.analysis import apa
from cogmodel.analysis.formats import for_notebook, to_csv, to_image
from cogmodel.models.architecture import OWN
from cogmodel.runs.folder import ResultsFolder
from stimuli.io.errors import InputError
from stimuli.io.writing import LOCKED, write_atomically


class Results:
    """A results folder with finished runs. `tables` names the attributes that `save` writes.

    It serves wherever its folder's path does, and a notebook shows its main table and figure.
    """

    task: str
    description = ""
    """What the models did, for the top of a report without people."""
    tables: tuple[str, ...]
    defaults: ClassVar[dict[str, Any]] = {}
    """Of the settings that a stored condition may lack."""
    test = "auto"
    """Which test decides in the folder's own tables. Set it before asking for them."""

    def __init__(self, path: Path | str):
        self._folder = ResultsFolder(path)
        self.path, self.manifest = self._folder.path, self._folder.manifest
        if self.manifest.task != self.task:
            raise InputError(f"{path} holds {self.manifest.task} runs. Name a {self.task} folder.")
        self.conditions = {n: self.defaults | c for n, c in self.manifest.conditions.items()}
        if not any(map(self._folder.finished, self.manifest.conditions)):
            raise InputError(f"{path} has no finished runs. Repeat the command that made it.")

    @property
    def list_in_words(self) -> str:
        """The item list as the Methods call it, which is never by the name of a file."""
        name = self.manifest.sources["items"]
        if Path(name).suffix or name.endswith("DataFrame"):
            return "the researcher's own list"
        return name if name.endswith(" list") else f"the list “{name}”"

    def where_defined(self, model: str) -> str:
        """For the Methods: the source of a researcher's own model."""
        name = model.removeprefix(OWN)
        key = f"source lines of {name}"
        source, digest = self.manifest.sources[key], self.manifest.hashes[key]
        return f"The model {name} is defined in {source} (hash {digest})."

    @property
    def all_failed(self) -> bool:
        """Whether no run has a score."""
        return False

    @property
    def warnings(self) -> list[str]:
        """Sentences that belong at the top of any report on this folder."""
        return []

    @property
    def missing_conditions(self) -> list[str]:
        """The conditions that have no finished run."""
        return [name for name in self.conditions if not self._folder.finished(name)]

    def arrange(self, names: Mapping[str, str]) -> None:
        """Keep these conditions, in this order, before any table is read. The folder is unchanged.

        A condition whose new name is not empty gets it as its `label`.
        """
        stored = {name: self.manifest.conditions[name] for name in names}
        self.manifest = self._folder.manifest = replace(self.manifest, conditions=stored)
        self.conditions = {name: self.conditions[name] for name in names}
        for name, label in names.items():
            if label:
                self.conditions[name]["label"] = label

    def figure(self) -> Figure:
        """The main figure."""
        raise NotImplementedError

    def overview(self) -> list[str | pd.DataFrame]:
        """The main table, with text in its cells, between lines that explain it."""
        raise NotImplementedError

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        lines = []
        for part in self.overview():
            lines += [part] if isinstance(part, str) else apa.aligned(part)
        return "\n".join([*lines, f"Tables and figure.png are in {self.path}"])

    def _repr_html_(self) -> str:
        """The classes keep Jupyter from setting a user's dollar signs as mathematics."""
        parts = [
            f'<div style="white-space: pre-wrap">{html.escape(part) or " "}</div>'
            if isinstance(part, str)
            else part.to_html(index=False, border=0)
            for part in self.overview()
        ]
        png, size = for_notebook(self.figure())
        source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
        parts.append(f'<img src="{source}" width="{size["width"]}" alt="The main figure">')
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'

    def figures(self) -> dict[str, Figure]:
        """Those that `save` writes, by the name of their files."""
        return {"figure": self.figure()}

    def save(self) -> None:
        """Write the tables as CSV, and the figures as PNG and PDF, into the folder."""
        tables = {name: getattr(self, name) for name in self.tables}
        files = {f"{name}.csv": to_csv(table) for name, table in tables.items() if not table.empty}
        for name, figure in self.figures().items():
            files |= {f"{name}.{suffix}": to_image(figure, suffix) for suffix in ("png", "pdf")}
        for name, content in files.items():
            try:
                write_atomically(self.path / name, content)
            except PermissionError:  # On Windows, a table that is open in Excel.
                print(
                    f"warning: {self.path / name} is out of date, as {LOCKED}, and run the same "
                    "command again. All runs are stored.",
                    file=sys.stderr,
                )
