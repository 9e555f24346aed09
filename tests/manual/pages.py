"""Runs a page's code from its Markdown, as a reader would: in order, and in one folder.

A `python` block runs as a notebook's cell, and a `sh` block line by line. A block that follows the
words "as `NAME`:" is saved under that name. Any other, such as `console`, is only for reading.
"""

import ast
import io
import os
import re
import runpy
import shlex
import shutil
import sys
from contextlib import ExitStack, contextmanager, nullcontext, redirect_stdout
from dataclasses import dataclass
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from unittest import mock

import pytest

import cogmodel
from cogmodel.analysis.report import writer
from experiments_human import launch
from simulations import phrase, seq2seq
from tests.cogmodel.analysis.undrawn import PIXEL
from tests.experiments_human.people import ScriptedDisplay

ROOT = Path(__file__).parents[2]
SIZES = (1000, 4, 100, 4)
SMALL_MODEL = "distilbert/distilgpt2"
_BLOCK = re.compile(
    r"(?:\bas\s+`(?P<file>[^`]+)`:\s+?)?"
    r"^(?P<indent> *)```(?P<language>\w*)\n(?P<code>.*?)^ *```\n"
    r"(?:\n```text\n(?P<output>.*?)```)?",
    re.DOTALL | re.MULTILINE,
)


@dataclass
class Block:
    language: str
    code: str
    file: str | None
    output: str
    """What the page says that it shows."""

    @property
    def runs(self):
        return self.language in ("sh", "python") and not self.file


def blocks_of(text):
    return [
        Block(
            found["language"],
            re.sub(f"^{found['indent']}", "", found["code"], flags=re.MULTILINE),
            found["file"],
            found["output"] or "",
        )
        for found in _BLOCK.finditer(text)
    ]


def first_example(text):
    """All blocks up to the end of the first section that has code to run."""
    blocks = []
    for section in re.split(r"^(?=## )", text, flags=re.MULTILINE):
        blocks += blocks_of(section)
        if any(block.runs for block in blocks):
            return blocks
    return []


@contextmanager
def at_a_desk(folder):
    """A folder with the examples, and a scripted participant at a display without a window."""
    pytest.importorskip("transformers", reason="needs the lm extra")
    shutil.copytree(ROOT / "examples", folder / "examples")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(launch, "load_psychopy", lambda: None)
        patch.setattr(launch, "open_display", lambda *_: nullcontext(ScriptedDisplay(())))
        patch.setattr(writer, "to_image", lambda *_, **__: PIXEL)
        yield


class Reader:
    """Follows one page. Unless `in_full`, training and power analyses are made very short."""

    def __init__(self, *, in_full=False):
        self.in_full = in_full
        self.variables = {"__name__": "__main__"}

    def follow(self, block):
        """Returns what the block shows."""
        with redirect_stdout(io.StringIO()) as shown:
            if block.file:
                Path(block.file).parent.mkdir(parents=True, exist_ok=True)
                Path(block.file).write_text(block.code, encoding="utf-8")
            elif block.language == "python":
                self._cell(block.code)
            elif block.language == "sh":
                for line in block.code.replace("\\\n", " ").splitlines():
                    self.type(line)
        return shown.getvalue()

    def type(self, line):
        match shlex.split(line, comments=True):
            case []:
                pass
            case ["cd", folder]:
                os.chdir(folder)
            case ["python", "-m", package, *words] | ["cogmodel" as package, *words]:
                words = words if self.in_full else _shortened(package, words)
                assert import_module(f"{package}.__main__").main(words) == 0, line
            case ["python", *words]:
                with self._functions(), mock.patch.object(sys, "argv", words):
                    runpy.run_path(words[0], run_name="__main__")
            case _:
                pytest.fail(f"{line!r} cannot be run here. Put it into a `console` block.")

    def _cell(self, code):
        """A notebook also shows the value of the last line."""
        *statements, last = ast.parse(code).body
        with self._functions():
            exec(compile(ast.Module(statements, []), "<manual>", "exec"), self.variables)
            exec(compile(ast.Interactive([last]), "<manual>", "single"), self.variables)

    @contextmanager
    def _functions(self):
        with ExitStack() as patches:
            for module, name, small in [] if self.in_full else _SHORTER_FUNCTIONS:
                patches.enter_context(_with_options(module, name, small))
            yield


_SHORTER_FUNCTIONS = [
    (phrase, "simulate", {"updates": 20, "runs": 1}),
    (seq2seq, "simulate", {"updates": 2, "hidden_size": 8, "sizes": SIZES, "runs": 1}),
    (cogmodel, "estimate_power", {"experiments": 10}),
]


def _with_options(module, name, options):
    whole = getattr(module, name)
    return mock.patch.object(module, name, lambda *a, **given: whole(*a, **given | options))


def _shortened(package, words):
    if package == "simulations.phrase":
        runs = {} if "--like" in words else {"--runs": [2]}
        return _with_flags(words, {**runs, "--updates": [20]})
    if package == "simulations.pretrained":
        is_prompted = "--task" not in words and "--like" not in words
        few = {"--task": ["question"], "--sentences": [2]} if is_prompted else {}
        return _with_flags(words, {"--model": [SMALL_MODEL], **few})
    if package == "simulations.seq2seq" and words[0] == "export":
        return _with_flags(words, {"--sizes": SIZES})
    if package == "simulations.seq2seq" and words[0].startswith("--"):
        flags = {"--runs": [1], "--updates": [2], "--min-updates": [], "--jobs": [1]}
        if "--model" not in words:
            flags["--hs"] = [8]
        if "--data" not in words:
            flags["--sizes"] = SIZES
        return _with_flags(words, flags)
    if words[0] == "power":
        return _with_flags(words, {"--experiments": [10]})
    return words


def _with_flags(words, flags):
    """The command with these flags in place of its own. One without values is left out."""
    for flag, values in flags.items():
        while flag in words:
            start = words.index(flag)
            own = list(takewhile(lambda word: not word.startswith("--"), words[start + 1 :]))
            words = words[:start] + words[start + 1 + len(own) :]
        words = [*words, flag, *map(str, values)] if values else words
    return words
