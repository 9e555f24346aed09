"""An option is declared once. Python functions, their help and the command line follow from that.

The declaration is a field of a dataclass with a docstring below it, or a function's parameter with
its entry under ``Args:``. What only the command line needs is a `Flag` in its annotation.
"""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields, is_dataclass, replace
from functools import cache, wraps
from inspect import Parameter
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, TypeVar, Union, cast, get_args, get_origin

from stimuli.io.arguments import as_list, plain

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Options = TypeVar("_Options")
_ARGS = re.compile(r"^Args:\n((?: {4}.*\n?)+)\n?", re.MULTILINE)


@dataclass(frozen=True)
class Flag:
    """How an option is typed, where its name and type do not say it all."""

    metavar: str | tuple[str, ...] | None = None
    """What stands for its value in ``--help``. A tuple asks for that many values."""
    names: tuple[str, ...] = ()
    """Its spellings. By default, its name with hyphens."""
    opposite: str | None = None
    """The flag that makes it False."""
    choices: Collection[str] | Callable[[], Collection[str]] = ()
    """The values that may be typed, in any letter case and with hyphens or underscores."""
    read: Callable[[str], Any] | None = None
    """Turns what was typed into a value, or raises a `ValueError`."""
    example: str = ""
    """A value as it is typed, for the help and for errors."""
    about: str = ""
    """The description, for an annotation that several functions share."""


@dataclass(frozen=True)
class Option:
    """A parameter, with what its declaration says of it."""

    name: str
    type: Any
    default: Any
    about: str
    flag: Flag
    keyword_only: bool = True
    heading: str = ""

    @property
    def spellings(self) -> tuple[str, ...]:
        """Its flags."""
        return self.flag.names or (f"--{self.name.replace('_', '-')}",)

    @property
    def parameter(self) -> Parameter:
        """As a signature shows it. Where several values are meant, one will do."""
        kind = Parameter.KEYWORD_ONLY if self.keyword_only else Parameter.POSITIONAL_OR_KEYWORD
        shown = self.type
        if get_origin(shown) is Sequence:
            (one,) = get_args(shown)
            shown = cast(Any, Union)[one, cast(Any, Iterable)[one]]  # It may be a quoted name.
        return Parameter(self.name, kind, default=self.default, annotation=shown)

    def value(self, given: Any) -> Any:
        """What a script gave, in the declared form."""
        if get_origin(self.type) is Sequence:
            several = [] if given is None else as_list(given)
            return tuple(map(str, several) if get_args(self.type) == (str,) else several)
        if get_origin(self.type) is Mapping:
            return {} if given is None else {key: plain(v) for key, v in dict(given).items()}
        return plain(given)


def takes(*sources: Any, without: Collection[str] = ()) -> Callable[[_Function], _Function]:
    """Let a function's ``**options`` be those of some dataclasses or other functions.

    Its signature and ``Args:`` then name them all, and any other keyword is a `TypeError`. A
    parameter of its own replaces one of the same name, whose description it may keep. Arguments
    arrive in their declared form: plain numbers, and a tuple for a `Sequence` even of one value.
    """
    taken = {name: option for source in sources for name, option in options_of(source).items()}

    def decorate(function: _Function) -> _Function:
        options = {}
        for name, own in options_of(function).items():
            like = taken.get(name, own)
            flag = like.flag if own.flag == Flag() else own.flag
            about = own.about or like.about
            options[name] = replace(own, about=about, flag=flag, heading=like.heading)
        if inspect.getfullargspec(function).varkw:
            others = [name for name in taken if name not in options and name not in without]
            options |= {name: replace(taken[name], keyword_only=True) for name in others}
        signature = inspect.signature(function).replace(
            parameters=[option.parameter for option in options.values()]
        )

        @wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Any:
            try:
                given = signature.bind(*arguments, **keywords).arguments
            except TypeError as error:
                raise TypeError(f"{function.__name__}() {error}") from None
            return function(**{name: options[name].value(value) for name, value in given.items()})

        call.__doc__ = _with_args(inspect.getdoc(function) or "", options.values())
        vars(call).update(__signature__=signature, options=options)
        return cast(_Function, call)

    return decorate


def among(options: Mapping[str, Any], kind: Callable[..., _Options], **fixed: Any) -> _Options:
    """A dataclass from those of the options that are its fields."""
    return kind(**{name: options[name] for name in options_of(kind) if name in options} | fixed)


def options_of(source: Any) -> dict[str, Option]:
    """What a dataclass or a function declares, by name."""
    if is_dataclass(source):
        return {option.name: option for option in _fields(source)}
    if hasattr(source, "options"):
        return source.options
    described = described_parameters(source)
    return {
        name: _declared(
            name, p.annotation, p.default, described.get(name, ""), p.kind is p.KEYWORD_ONLY
        )
        for name, p in inspect.signature(source).parameters.items()
        if p.kind is not p.VAR_KEYWORD
    }


def described_parameters(function: object) -> dict[str, str]:
    """The entries under ``Args:`` in a docstring."""
    section = _ARGS.search(inspect.getdoc(function) or "")
    entries = re.split(r"\n(?=\S)", textwrap.dedent(section[1]).strip()) if section else []
    return {name: text for name, _, text in (entry.partition(": ") for entry in entries)}


def _fields(source: Any) -> Iterable[Option]:
    """Each field stands under the first line of the docstring of the class that declares it."""
    for field in fields(source):
        home = next(c for c in source.__mro__ if field.name in inspect.get_annotations(c))
        default = field.default if field.default_factory is MISSING else field.default_factory()
        default = Parameter.empty if default is MISSING else default
        about = _field_docstrings(home).get(field.name, "")
        heading = home.__doc__.splitlines()[0].rstrip(".")
        yield replace(_declared(field.name, field.type, default, about, True), heading=heading)


@cache
def _field_docstrings(kind: type) -> dict[str, str]:
    """Python does not keep these, so they are read from the source."""
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(kind))).body
    return {
        ast.unparse(field.target): ast.literal_eval(below.value)
        for field, below in pairwise(cast(ast.ClassDef, definition).body)
        if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr)
    }


def _declared(name: str, annotation: Any, default: Any, about: str, keyword_only: bool) -> Option:
    kind, flag = annotation, Flag()
    if get_origin(annotation) is Annotated:
        kind, *_, flag = get_args(annotation)
        kind = getattr(kind, "__forward_arg__", kind)
    return Option(name, kind, default, " ".join((about or flag.about).split()), flag, keyword_only)


def _with_args(docstring: str, options: Iterable[Option]) -> str:
    entries = (
        textwrap.fill(f"{o.name}: {o.about}", 92, initial_indent=" " * 4, subsequent_indent=" " * 8)
        for o in options
    )
    start, *rest = re.split(r"\n(?=Returns:|Examples?:)", _ARGS.sub("", docstring), maxsplit=1)
    return "\n\n".join([start.rstrip(), "\n".join(["Args:", *entries]), *rest])


def pair(text: str) -> dict[str, str]:
    """``NAME=VALUE`` as a mapping's entry."""
    name, _, value = text.partition("=")
    if not value.strip():
        raise ValueError(text)
    return {name: value}


def _column(text: str) -> dict[str, str]:
    return {ours.strip().lower(): theirs for ours, theirs in pair(text).items()}


Share = Annotated[float, Flag("SHARE")]
Folder = Annotated[Path | str, Flag("DIR")]
Quiet = Annotated[bool, Flag(about="Show no progress.")]
Columns = Annotated[
    Mapping[str, str] | None,
    Flag(
        "OURS=THEIRS",
        names=("--column",),
        read=_column,
        example="context=Preamble",
        about="Our column names, each with its header in the item list.",
    ),
]
