"""One declaration gives the Python function and its command line."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest

from stimuli.io.command_line import parser_of, run
from stimuli.io.options import Flag, among, described_parameters, pair, takes


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The limits."""

    share: float = 0.5
    """Of the trials, from 0 to 100%."""
    sizes: Annotated[Sequence[int], Flag(names=("--size", "--n"))] = ()
    names: Annotated[Mapping[str, str], Flag("OLD=NEW", read=pair, example="a=b")] = field(
        default_factory=dict
    )
    trees: Annotated[str, Flag(choices=("correct", "right_branching"))] = "correct"
    corner: Annotated[Sequence[int], Flag(("X", "Y"))] = ()
    wait: bool = True
    paired: Annotated[bool | None, Flag(opposite="--unpaired")] = None


@takes(Limits)
def analyse(*, out: Path | None = None, **options):
    """Analyse.

    Args:
        out: The folder.

    Returns:
        The limits.
    """
    return among(options, Limits)


@takes(analyse)
def on_files(paths: Sequence[Path], **options):
    """Analyse files."""


def parsed(line, command=analyse):
    return vars(parser_of("x", command).parse_args(line.split()))


def test_the_function_names_and_describes_the_fields():
    assert list(inspect.signature(analyse).parameters)[:3] == ["out", "share", "sizes"]
    assert inspect.signature(analyse).parameters["share"].default == 0.5
    assert described_parameters(analyse)["share"] == "Of the trials, from 0 to 100%."
    assert "100%. Default: 0.5." in parser_of("x", analyse).format_help()


def test_a_misspelt_keyword_is_refused_under_the_functions_name():
    with pytest.raises(TypeError, match=r"analyse\(\) got an unexpected keyword argument 'shar'"):
        analyse(shar=1)


def test_values_arrive_in_their_declared_form():
    limits = analyse(share=np.float32(0.25), sizes=np.int64(3), names=None)
    assert limits == Limits(share=0.25, sizes=(3,))
    assert (type(limits.share), type(limits.sizes[0])) == (float, int)
    assert type(analyse(names={"a": np.int64(70)}).names["a"]) is int


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", {}),
        ("--size 1 2 --n 3", {"sizes": [1, 2, 3]}),
        ("--names a=b=c --names d=e", {"names": {"a": "b=c", "d": "e"}}),
        ("--trees Right-Branching --out x", {"trees": "right_branching", "out": Path("x")}),
        ("--corner 1 2 --no-wait --unpaired", {"corner": [1, 2], "wait": False, "paired": False}),
    ],
)
def test_flags(line, expected):
    assert parsed(line) == expected


def test_a_flag_does_not_swallow_the_paths():
    assert parsed("--size 1 --size 2 a", on_files) == {"sizes": [1, 2], "paths": [Path("a")]}


@pytest.mark.parametrize(
    "line",
    [
        "--share 1 --share 2",
        "--share x",
        "--shar 1",
        "--names a",
        "--names a=b --names a=c",
        "--trees left",
        "--paired --unpaired",
        "--corner 1 2 --corner 3 4",
    ],
)
def test_a_wrong_flag_is_named_in_one_line(line, capsys):
    with pytest.raises(SystemExit, match="2"):
        run("x", analyse, line.split())
    _, error = capsys.readouterr().err.splitlines()
    assert any(word in error for word in line.split() if word.startswith("--"))
