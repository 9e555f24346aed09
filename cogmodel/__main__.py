"""The command ``cogmodel``, also ``python -m cogmodel``."""

import gc
import sys
from collections.abc import Sequence

from cogmodel.commands import data, planning
from stimuli.io.command_line import Command, run

COMMANDS: dict[str, Command] = {
    "report": data.report,
    "export": data.export,
    "payments": data.payments,
    "status": data.status,
    "anova": data.anova,
    "make-items": planning.make_items,
    "simulate-participants": planning.simulate_participants,
    "power": planning.power,
}
_HELP = """Analyse the answers of people and models.

    Example:
        cogmodel report results/lab results/phrase-human-paper --out results/report

    The answers come from these commands, each with its own --help:
        python -m experiments_human        participants in the lab, or online
        python -m simulations.phrase       models of the 'second blue ball' task
        python -m simulations.seq2seq      models of question formation and tense
        python -m simulations.pretrained   pretrained language models
    """


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a subcommand, and return its exit status."""
    gc.set_threshold(100_000)  # At Python's own, a twentieth of a report's time goes to collecting.
    return run("cogmodel", _HELP, arguments, COMMANDS)


if __name__ == "__main__":
    sys.exit(main())
