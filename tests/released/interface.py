"""Lists the public names, parameters and flags of whichever version is on the path.

At a release, store its list: ``python tests/released/interface.py > tests/released/COMMIT.txt``.
"""

import argparse
import inspect
from contextlib import suppress
from importlib import import_module
from unittest import mock

MODULES = [
    "cogmodel",
    "experiments_human",
    "simulations.phrase",
    "simulations.pretrained",
    "simulations.seq2seq",
    "stimuli",
    "stimuli.choice",
    "stimuli.io.tables",
    "stimuli.phrase",
    "stimuli.syntax",
    "stimuli.syntax.metrics",
]
RETURNED = [
    "cogmodel.analysis.choice.results.ChoiceResults",
    "cogmodel.analysis.phrase.results.PhraseResults",
    "cogmodel.analysis.pretrained.results.PretrainedResults",
    "cogmodel.analysis.seq2seq.results.Seq2SeqResults",
    "cogmodel.seq2seq.trained.TrainedModel",
    "experiments_human.session.folder.Summary",
    "experiments_human.launch.Outcome",
    "experiments_human.web.export.Export",
]
"""Classes that users get from a public function, and never make."""
COMMANDS = [
    "cogmodel",
    "experiments_human",
    "simulations.phrase",
    "simulations.pretrained",
    "simulations.seq2seq",
    *(f"simulations.seq2seq {name}" for name in ["ask", "choose", "evaluate", "export"]),
]


def public_names():
    """Each name in an `__all__`, with what it stands for."""
    for name in MODULES:
        with suppress(ModuleNotFoundError):
            module = import_module(name)
            yield from ((f"{name}.{own}", getattr(module, own)) for own in module.__all__)


def parser_of(command):
    """The parser that a command would use."""
    package, *words = command.split()
    stop = mock.patch.object(
        argparse.ArgumentParser, "parse_args", autospec=True, side_effect=StopIteration
    )
    with stop as parse, suppress(StopIteration):
        import_module(f"{package}.__main__").main(words)
    return parse.call_args.args[0]


def interface():
    """A line for each thing that a program can rely on."""
    for name, thing in public_names():
        yield name
        if inspect.isfunction(thing) or inspect.isclass(thing):
            yield from _parameters(name, thing)
        if inspect.isclass(thing):
            yield from _members(name, thing)
    for name in RETURNED:
        module, _, own = name.rpartition(".")
        with suppress(ModuleNotFoundError):
            yield from _members(own, getattr(import_module(module), own))
    for command in COMMANDS:
        parser = parser_of(command)
        if parser.prog.endswith(command):
            yield from _flags(command, parser)


def _parameters(name, function):
    with suppress(ValueError):  # An exception has no signature.
        for place, parameter in enumerate(inspect.signature(function).parameters.values()):
            if parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
                continue
            yield f"{name}({parameter.name})"
            if parameter.kind is not parameter.KEYWORD_ONLY:
                yield f"{name}({parameter.name}) in place {place}"
            if parameter.default is not parameter.empty:
                yield f"{name}({parameter.name}) is optional"


def _members(name, cls):
    packages = {module.partition(".")[0] for module in MODULES}
    for base in cls.__mro__:
        if base.__module__.partition(".")[0] in packages:
            for member in [*vars(base), *inspect.get_annotations(base)]:
                if not member.startswith("_"):
                    yield f"{name}.{member}"
                    if inspect.isroutine(method := getattr(cls, member, None)) and callable(method):
                        yield from _parameters(f"{name}.{member}", method)


def _flags(command, parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, subparser in action.choices.items():
                yield from _flags(f"{command} {name}", subparser)
            continue
        for flag in action.option_strings or [action.dest.upper()]:
            yield f"$ {command} {flag}"
            yield from (f"$ {command} {flag} {choice}" for choice in action.choices or ())
            if action.nargs in ("+", "*"):
                yield f"$ {command} {flag} ..."
            if not action.required:
                yield f"$ {command} [{flag}]"


if __name__ == "__main__":
    print(*sorted(set(interface())), sep="\n")
