"""The command ``cogmodel``, also ``python -m cogmodel``."""

import argparse
import sys
from collections.abc import Sequence

from cogmodel.commands import anova, export, payments, power, report, simulate_participants, status
from stimuli.io.errors import exit_status

_COMMANDS = {
    "report": report,
    "export": export,
    "payments": payments,
    "status": status,
    "anova": anova,
    "simulate-participants": simulate_participants,
    "power": power,
}
_EXAMPLES = f"""example:
  {report.EXAMPLE}

the answers come from these commands, each with its own --help:
  python -m experiments_human        participants in the lab, or online
  python -m simulations.phrase       models of the 'second blue ball' task
  python -m simulations.seq2seq      models of question formation and tense
  python -m simulations.pretrained   pretrained language models"""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a subcommand, and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="cogmodel",
        description="Analyse the answers of people and models.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in _COMMANDS.items():
        command = commands.add_parser(
            name,
            help=module.__doc__,
            description=module.__doc__,
            allow_abbrev=False,
            epilog=f"example:\n  {module.EXAMPLE}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    return exit_status(lambda: options.run(options))


if __name__ == "__main__":
    sys.exit(main())
