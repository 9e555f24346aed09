"""Writes the manual's pages on functions, commands and settings from the code.

    python -m tools.reference

The pages are committed, so that they can be read without building the site, and a test fails when
one is out of date.
"""

import argparse
import inspect
import json
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import Field, fields
from importlib import import_module
from inspect import Parameter
from pathlib import Path, PurePath
from typing import Any

from cogmodel.__main__ import COMMANDS
from experiments_human.__main__ import experiment
from experiments_human.paradigms import PARADIGMS
from experiments_human.settings.common import Settings
from experiments_human.settings.questions import EXAMPLES
from simulations.datasets.__main__ import report
from simulations.phrase.__main__ import train
from simulations.pretrained.__main__ import answer
from simulations.seq2seq import commands as seq2seq
from stimuli.io.command_line import Command, parser_of
from stimuli.io.options import described_parameters

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
PUBLIC_MODULES = [
    "cogmodel",
    "experiments_human",
    "simulations.datasets",
    "simulations.phrase",
    "simulations.pretrained",
    "simulations.seq2seq",
    "stimuli.choice",
    "stimuli.frequencies",
    "stimuli.phrase",
    "stimuli.reading",
    "stimuli.syntax",
    "stimuli.syntax.metrics",
]
PUBLIC_FUNCTIONS: dict[str, Callable[..., Any]] = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in map(import_module, PUBLIC_MODULES)
    for name in module.__all__
    if inspect.isfunction(getattr(module, name))
}
PUBLIC_COMMANDS: dict[str, Command] = {
    **{f"cogmodel {name}": command for name, command in COMMANDS.items()},
    "python -m experiments_human": experiment,
    "python -m simulations.datasets": report,
    "python -m simulations.phrase": train,
    "python -m simulations.pretrained": answer,
    "python -m simulations.seq2seq": seq2seq.train,
    **{f"python -m simulations.seq2seq {name}": one for name, one in seq2seq.SUBCOMMANDS.items()},
}

_FUNCTIONS = """# Functions

Import a function from the module in its name, as in `from cogmodel import build_report`.
`help(function)` shows the same text, with the types. Whatever else the packages hold may change
without notice, unless the manual shows it.

Nearly every option has the name of [its flag](commands.md), with underscores: `--min-rt` is
`min_rt`. Among the exceptions are `columns`, `factors` and `means`, `wait=False` for `--no-wait`,
and `same_people=False` for `--different-people`. Error messages use the flag's spelling. Bad input
raises `cogmodel.InputError`, which is a `ValueError`."""

_COMMANDS = """# Commands

Each command shows the same text with `--help`. `cogmodel` is also `python -m cogmodel`."""

_SETTINGS = """# Settings of a study

These go into the `settings.toml` of [a study's folder](../guides/people/lab-study.md), and hold in
the lab and online. One that is left out keeps its default, which may be the mode's own. Those of
another mode are checked and passed over, so one file can serve several modes."""


def pages() -> dict[str, str]:
    """The text of each page, by its file's name."""
    parts = {
        "functions.md": [_FUNCTIONS, *_with_contents(PUBLIC_FUNCTIONS, _function)],
        "commands.md": [_COMMANDS, *_with_contents(PUBLIC_COMMANDS, _command)],
        "settings.md": [_SETTINGS, *_settings()],
    }
    notice = "<!-- Written from the code by `python -m tools.reference`. Edit it there. -->"
    return {name: "\n\n".join([*filter(None, page), notice]) + "\n" for name, page in parts.items()}


def _with_contents(
    entries: dict[str, Any], describe: Callable[[str, Any], Iterable[str]]
) -> Iterator[str]:
    def link(name: str) -> str:
        return f"[`{name}`](#{name.replace('.', '').replace(' ', '-')})"

    summaries = [(link(name), _doc(entry).splitlines()[0]) for name, entry in entries.items()]
    yield _table(("name", "what it does"), summaries)
    for name, entry in entries.items():
        yield f"## `{name}`"
        yield from describe(name, entry)


def _function(name: str, function: Callable[..., Any]) -> Iterator[str]:
    summary, *rest = re.split(r"^(Args|Returns|Example):\n", _doc(function), flags=re.MULTILINE)
    sections = dict(zip(rest[::2], map(textwrap.dedent, rest[1::2]), strict=True))
    parameters = inspect.signature(function).parameters
    described = described_parameters(function)
    shown = [p.name for p in parameters.values() if p.kind is not p.KEYWORD_ONLY]
    shown += ["*", "..."] if len(shown) < len(parameters) else []
    yield f"`{name.rpartition('.')[2]}({', '.join(shown)})`"
    yield summary.strip()
    yield _fenced("pycon", sections["Example"])
    yield _table(
        ("parameter", "default", "meaning"),
        [(f"`{p.name}`", _default(p), described[p.name]) for p in parameters.values()],
    )
    if "Returns" in sections:
        yield f"**Returns:** {sections['Returns'].strip()}"


def _default(parameter: Parameter) -> str:
    value = parameter.default
    if value is Parameter.empty:
        return "required"
    if value in (None, "", (), {}):
        return ""
    return f"`{value.as_posix() if isinstance(value, PurePath) else value!r}`"


def _command(name: str, command: Command) -> Iterator[str]:
    """The flags are taken from the parser, so that they are those of `--help`."""
    parser = parser_of(name, command)
    yield str(parser.description)
    for paragraph in str(parser.epilog).split("\n\n"):
        title, _, lines = paragraph.partition("\n")
        is_example = title.startswith("Example")
        yield _fenced("sh", textwrap.dedent(lines)) if is_example else paragraph
    for group in parser._action_groups:
        actions = [action for action in group._group_actions if action.dest != "help"]
        title = {"positional arguments": "argument", "options": "option"}.get(str(group.title))
        rows = [(_as_typed(action), str(action.help) % ()) for action in actions]
        yield _table((title or str(group.title), "meaning"), rows)


def _as_typed(action: argparse.Action) -> str:
    values = action.metavar if isinstance(action.metavar, tuple) else [action.metavar or ""]
    more = ["..."] if action.nargs in ("+", "*") else []
    first, *others = action.option_strings or [""]
    typed = " ".join([first, *values, *more]).strip()
    required = ["required"] if action.required else []
    return ", ".join([*(f"`{text}`" for text in [typed, *others]), *required])


def _settings() -> Iterator[str]:
    yield "## Every mode"
    yield _table_of_settings(fields(Settings))
    for mode, paradigm in PARADIGMS.items():
        own = [entry for entry in fields(paradigm.settings_class) if entry not in fields(Settings)]
        yield f'## `mode = "{mode}"`'
        yield _table_of_settings(own)
    yield "## Questions"
    yield "`--write-defaults` ends the file with these examples:"
    yield _fenced("toml", EXAMPLES)


def _table_of_settings(entries: Iterable[Field[Any]]) -> str:
    """A note also explains the settings after it that have none, as in a written file."""
    groups: list[tuple[list[str], str]] = []
    for entry in entries:
        note = (
            f"One of: {', '.join(PARADIGMS)}." if entry.name == "mode" else entry.metadata["note"]
        )
        if note:
            groups.append(([], note))
        if entry.name != "questions":
            groups[-1][0].append(f"`{entry.name} = {json.dumps(entry.default)}`")
    rows = [("<br>".join(defaults), note) for defaults, note in groups]
    return _table(("setting and default", "meaning"), rows)


def _doc(entry: object) -> str:
    return inspect.getdoc(entry) or ""


def _fenced(language: str, code: str) -> str:
    return f"```{language}\n{code.strip()}\n```"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Empty if there are no rows."""
    lines = [header, ["---"] * len(header), *rows] if rows else []
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


if __name__ == "__main__":
    for file_name, text in pages().items():
        (FOLDER / file_name).write_text(text, encoding="utf-8")
