"""The command line of a function: its parameters are the flags, and its docstring is the help."""

import argparse
import inspect
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from types import UnionType
from typing import Any, Union, get_args, get_origin

from stimuli.io.errors import as_spelled_in, exit_status
from stimuli.io.options import Option, options_of

Command = Callable[..., int | None]
"""Parameters before its ``*`` are typed without a flag. It may return an exit status."""


def run(
    program: str,
    command: Command | str,
    arguments: Sequence[str] | None,
    subcommands: Mapping[str, Command] | None = None,
    *,
    interrupted: str = "Stopped.",
) -> int:
    """Run the subcommand that is named first, or else `command`. Returns the exit status.

    A program that has only subcommands gives its docstring as `command`.
    """
    words = list(sys.argv[1:] if arguments is None else arguments)
    if subcommands and words and words[0] in subcommands:
        return run(f"{program} {words[0]}", subcommands[words[0]], words[1:])
    parser = parser_of(program, command, subcommands)
    given = vars(parser.parse_args(words))
    if isinstance(command, str):
        parser.error("name the command first")
    return exit_status(lambda: command(**given), interrupted=interrupted)


def parser_of(
    program: str, command: Command | str, subcommands: Mapping[str, Command] | None = None
) -> argparse.ArgumentParser:
    """It leaves out what was not typed, so that the function's defaults are the only ones."""
    description, examples = _help(command)
    if subcommands:
        width = max(map(len, subcommands))
        listed = [f"  {name:{width}}  {_help(one)[0]}" for name, one in subcommands.items()]
        examples = "\n".join(["Commands, each with its own --help:", *listed, "", examples])
    parser = argparse.ArgumentParser(
        prog=program,
        description=description,
        epilog=examples,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    if isinstance(command, str):
        parser.add_argument("command", choices=subcommands, metavar="COMMAND", help="see below")
        return parser

    options = options_of(command).values()
    bare = [option for option in options if not option.keyword_only]
    group = cache(lambda heading: parser.add_argument_group(heading) if heading else parser)
    required = [_add(group(option.heading), option, one_per_flag=bool(bare)) for option in options]
    parser.usage = " ".join(["%(prog)s", *filter(None, required), "[options]"])
    return parser


def _help(command: Command | str) -> tuple[str, str]:
    """A docstring's first line, and everything from its example on."""
    text = inspect.cleandoc(command if isinstance(command, str) else command.__doc__ or "")
    examples = re.search(r"^Examples?:.*", text, re.MULTILINE | re.DOTALL)
    return text.splitlines()[0], examples[0] if examples else ""


def _add(group: Any, option: Option, *, one_per_flag: bool) -> str:
    """Add an option. Returns its part of the usage line, which has only what is needed.

    Beside arguments that have no flag, a flag takes one value, or it would swallow them.
    """
    flag, (container, kind) = option.flag, _shape(option.type)
    names = option.spellings
    required, about = option.default is inspect.Parameter.empty, _about(option, names[0])
    if kind is bool:
        add = partial(group.add_argument, dest=option.name, action=_Collect, nargs=0)
        add(*names, const=True, help=about)
        if flag.opposite or option.default:
            add(flag.opposite or f"--no-{names[0][2:]}", const=False, help="The opposite.")
        return ""

    choices = flag.choices() if callable(flag.choices) else flag.choices
    metavar = flag.metavar or ("NAME" if choices else {int: "N", float: "X"}.get(kind, "FILE"))
    how: dict[str, Any] = {"metavar": metavar, "help": about, "type": kind}
    if choices:
        how |= {"choices": choices, "type": partial(as_spelled_in, choices)}
    elif flag.read:
        how["type"] = partial(_read, option)
    if isinstance(metavar, tuple):
        how["nargs"] = len(metavar)
    elif container is Iterable and not option.keyword_only:
        how["nargs"] = "+" if required else "*"
    elif container is Iterable:
        how["nargs"] = 1 if one_per_flag else "+"
    if not option.keyword_only:
        group.add_argument(option.name, **how)
        return f"{metavar} ..." if container else f"{metavar}"
    group.add_argument(*names, dest=option.name, action=_Collect, required=required, **how)
    return f"{names[0]} {metavar}" if required else ""


def _shape(annotation: Any) -> tuple[type | None, type]:
    """Whether an annotation is for several values or a mapping, and what one is read as."""
    is_union = get_origin(annotation) in (Union, UnionType)
    members = get_args(annotation) if is_union else (annotation,)
    for member in members:
        if get_origin(member) is Mapping:
            return Mapping, str
        if get_origin(member) in (Iterable, Sequence):
            return Iterable, _shape(get_args(member)[0])[1]
    return None, next((kind for kind in (str, bool, float, int, Path) if kind in members), str)


def _about(option: Option, name: str) -> str:
    sentences = [option.about.replace("`", "")]
    choices = option.flag.choices() if callable(option.flag.choices) else option.flag.choices
    if any(choice not in option.about for choice in choices):
        sentences.append(f"Choices: {', '.join(choices)}.")
    if option.flag.example:
        sentences.append(f"As in {name} {option.flag.example}.")
    container, kind = _shape(option.type)
    if container and option.keyword_only and not isinstance(option.flag.metavar, tuple):
        sentences.append("Repeatable.")
    default = " ".join(map(str, option.default)) if isinstance(option.default, tuple) else None
    if kind is not bool and option.default not in (inspect.Parameter.empty, None, "", (), {}):
        sentences.append(f"Default: {default or option.default}.")
    return " ".join(sentences).replace("%", "%%")


def _read(option: Option, text: str) -> Any:
    flag = option.flag
    assert flag.read is not None
    try:
        return flag.read(text)
    except ValueError:
        message = f"write {flag.metavar}, as in {flag.example}, not {text!r}"
        raise argparse.ArgumentTypeError(message) from None


class _Collect(argparse.Action):
    """Joins repeated lists and mappings. Of other values argparse would keep only the last."""

    def __call__(self, parser: Any, namespace: Any, values: Any, flag: str | None = None) -> None:
        value = self.const if self.nargs == 0 else values
        if hasattr(namespace, self.dest):
            earlier = getattr(namespace, self.dest)
            if isinstance(value, list | dict) and not isinstance(self.metavar, tuple):
                try:
                    value = _joined(earlier, value)
                except _ContradictionError as name:
                    parser.error(f"{flag} gives {name} two values. Drop or correct one of them.")
            elif value != earlier and self.nargs == 0:
                parser.error(f"{flag} contradicts an earlier option. Drop one of them.")
            elif value != earlier:
                parser.error(f"{flag} takes one value here. Run the command once for each.")
        setattr(namespace, self.dest, value)


class _ContradictionError(Exception):
    """Its text is the name that got two values."""


def _joined(earlier: Any, later: Any, name: str = "") -> Any:
    if isinstance(later, dict):
        shared = {key: _joined(earlier[key], later[key], key) for key in later if key in earlier}
        return earlier | later | shared
    if isinstance(later, list):
        return earlier + later
    if later != earlier:
        raise _ContradictionError(repr(name))
    return later
