"""The command ``python -m simulations.seq2seq``, which trains unless a subcommand is named."""

import sys
from argparse import ArgumentParser
from collections.abc import Callable, Sequence

from simulations.options import run_study
from simulations.seq2seq import commands, parsers, simulate
from stimuli.io.errors import exit_status

_SUBCOMMANDS: dict[str, tuple[Callable[[], ArgumentParser], Callable[..., int | None]]] = {
    "evaluate": (parsers.evaluate, commands.evaluate),
    "ask": (parsers.ask, commands.ask),
    "choose": (parsers.choose, commands.choose),
    "export": (parsers.export, commands.export),
    "grammar": (parsers.grammar, commands.copy_grammar),
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if words and words[0] in _SUBCOMMANDS:
        parser, command = _SUBCOMMANDS[words[0]]
        return exit_status(lambda: command(**vars(parser().parse_args(words[1:]))))
    options = vars(parsers.train().parse_args(words))
    if options.pop("dry_run", False):
        return exit_status(lambda: commands.dry_run(**options))
    return run_study(simulate, options)


if __name__ == "__main__":
    sys.exit(main())
