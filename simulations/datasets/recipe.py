"""A recipe: the small file that says where a public data set is, and how it is read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from inspect import signature
from pathlib import Path
from typing import Any

from cogmodel import build_report
from stimuli.io.errors import InputError, check_choice, located
from stimuli.io.files import files_in, read_toml

RECIPES = {path.stem: path for path in sorted(Path(__file__).with_name("recipes").glob("*.toml"))}


@dataclass(frozen=True)
class Column:
    """One of our columns, made of the authors'."""

    template: str
    """A header, or a text with headers in braces. ``@file`` is the file's name."""
    values: Mapping[re.Pattern[str], str]
    """If there are any, the first that fits a whole cell replaces it. Any other cell is empty.

    In the replacement, ``\\1`` is what the first parentheses matched, and so on.
    """

    @classmethod
    def of(cls, entry: Any) -> "Column":
        """From a template, or from a table with that under `from`, and `values`."""
        entry = {"from": entry} if isinstance(entry, str) else entry
        match {"values": {}} | entry if isinstance(entry, dict) else entry:
            case {"from": str(template), "values": dict(values), **others} if not others:
                try:
                    patterns = {re.compile(old): str(new) for old, new in values.items()}
                except re.error as error:
                    raise InputError(f"{error.pattern!r} is no pattern: {error}.") from None
                return cls(template if "{" in template else f"{{{template}}}", patterns)
        raise InputError(
            f"{entry!r} is no column. Write a header in quotes, or "
            '{ from = "HEADER", values = { "THEIRS" = "OURS" } }.'
        )

    def translated(self, cell: str) -> str:
        """A cell under its `values`."""
        for old, new in self.values.items():
            if match := old.fullmatch(cell):
                for number, group in enumerate(match.groups(""), start=1):
                    new = new.replace(f"\\{number}", group)
                return new
        return "" if self.values else cell


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The manual's page on public data sets describes each entry."""

    name: str
    citation: str
    source: str
    licence: str = ""
    files: list
    labels: list = field(default_factory=list)
    join_on: list = field(default_factory=list)
    checksum: str = ""
    columns: dict
    options: dict = field(default_factory=dict)
    reports: dict = field(default_factory=dict)

    def files_in(self, paths: Sequence[Path]) -> list[Path]:
        """The files that are named, and the recipe's own at any depth of the folders."""
        how = f"Get {', '.join(self.files + self.labels)} from {self.source}"
        if not paths:
            raise InputError(
                f"the data of {self.name} are their authors'. {how}, and name the folder."
            )
        found = []
        for path in paths:
            there = {file.path.name: file.path for file in files_in(path)}
            for name in (
                (Path(one).name for one in self.files + self.labels)
                if path.is_dir()
                else [path.name]
            ):
                if name not in there:
                    raise InputError(
                        f"{path} has no file called {name}. {how}, or name your own files."
                    )
                found.append(there[name])
        return found

    def all_reports(self) -> dict[str, dict[str, Any]]:
        """The options of each report, by the name of its folder. Each one cites the data."""
        credit = " ".join(filter(None, [f"The data are from {self.citation}", self.licence]))
        reports = {
            name: self.options | own for name, own in (self.reports or {"report": {}}).items()
        }
        return {
            name: options | {"description": f"{options.get('description', '')} {credit}".strip()}
            for name, options in reports.items()
        }


def read_recipe(name: str) -> Recipe:
    """One of `RECIPES`, or a user's file."""
    path = RECIPES.get(name.lower(), Path(name))
    if not path.suffix:
        check_choice("recipe", name, RECIPES)
    entries: dict[str, Any] = read_toml(path) | {"name": path.stem}
    with located(path):
        known = {entry.name: entry for entry in fields(Recipe)}
        for key, value in entries.items():
            check_choice("entry", key, known)
            _check_type(key, value, known[key].type)
        for key, entry in known.items():
            if key not in entries and entry.default is entry.default_factory is MISSING:
                raise InputError(f"the entry {key!r} is missing. Add it.")
        for folder, options in [
            ("report", entries.get("options", {})),
            *entries.get("reports", {}).items(),
        ]:
            _check_type(folder, options, dict)
            if not re.fullmatch(r"[\w-]+", folder) or folder == "models":
                raise InputError(
                    f"{folder!r} cannot be a report's folder. Use letters and hyphens."
                )
            for option in options:
                check_choice("option", option, list(signature(build_report).parameters)[1:])
        entries["columns"] = {
            ours: Column.of(theirs) for ours, theirs in entries["columns"].items()
        }
    return Recipe(**entries)


def _check_type(key: str, value: object, kind: Any) -> None:
    if not isinstance(value, kind) or (kind is list and not all(isinstance(v, str) for v in value)):
        shape = {str: "a text in quotes", list: 'a list such as ["a.csv"]', dict: "a [table]"}[kind]
        raise InputError(f"{key!r} must be {shape}.")
