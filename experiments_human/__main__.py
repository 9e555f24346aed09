"""The command ``python -m experiments_human``."""

import argparse
import logging
import sys
from collections.abc import Sequence
from pathlib import Path

from experiments_human.check import PROBLEM, check_computer
from experiments_human.launch import run_session
from experiments_human.paradigms import PARADIGMS
from experiments_human.session.folder import DEFAULT_FOLDER, list_of, list_sessions
from experiments_human.settings.common import Settings
from experiments_human.study.contact_sheets import render_items
from experiments_human.study.defaults import write_defaults
from experiments_human.study.settings_file import given_settings, make_settings
from experiments_human.study.study import load_study
from experiments_human.web.export import export_web
from experiments_human.withdrawal import withdraw
from stimuli.io.errors import InputError, exit_status
from stimuli.io.terminal import in_columns
from stimuli.languages import installed

_EXAMPLES = """examples:
  python -m experiments_human --check
  python -m experiments_human --participant P01 --language nl
  python -m experiments_human --participant P01 --resume
  python -m experiments_human --write-defaults my-study --mode choice
  python -m experiments_human --settings my-study --participant P01
  python -m experiments_human --settings my-study --export-web my-study/web

Escape asks whether to stop. Every answer is saved as soon as it is given."""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m experiments_human",
        description="Run one participant: 'second blue ball', sentence choice, or your own study.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    languages = ", ".join(installed())
    add = parser.add_argument_group("the study").add_argument
    add(
        "--language",
        type=str.lower,
        metavar="CODE",
        help=f"{languages} or the study's own; default: en",
    )
    add("--mode", type=str.lower, choices=PARADIGMS, help=f"default: {Settings.mode}")
    add("--settings", metavar="PATH", help="a study's folder or its TOML file; flags override it")
    add("--items", metavar="FILE", help="a CSV or xlsx list; for choice also a built-in one")
    add("--out", metavar="DIR", type=Path, default=DEFAULT_FOLDER, help="default: %(default)s")

    add = parser.add_argument_group("the session").add_argument
    add("--participant", metavar="ID", help="a code such as P01; default: ask in a dialog")
    add("--item-list", metavar="N", help="which of the study's lists; default: the most needed")
    add("--windowed", action="store_true", help="use a window instead of the whole screen")
    add("--trials-only", action="store_true", help="go straight to the test trials, for piloting")
    add("--verbose", action="store_true", help="name each screen in the terminal as it appears")

    add = (
        parser.add_argument_group("other things to do").add_mutually_exclusive_group().add_argument
    )
    add("--resume", action="store_true", help="go on with the participant's unfinished session")
    add("--new-session", action="store_true", help="start another session for a used ID")
    add(
        "--check", action="store_true", help="test the study and this computer, and say what to fix"
    )
    add("--list", action="store_true", help="list the sessions in --out with their status")
    add("--withdraw", metavar="ID", help="delete a person's data from --out, after asking")
    add("--write-defaults", metavar="DIR", type=Path, help="write a study's folder for editing")
    add("--render-items", metavar="DIR", type=Path, help="draw the items and a contact sheet")
    add("--export-web", metavar="DIR", type=Path, help="write the study for a browser and JATOS")

    add = parser.add_argument_group("with --export-web").add_argument
    add(
        "--bundle",
        action=argparse.BooleanOptionalAction,
        help="include jsPsych (the default), or have each participant get it from a third party",
    )
    return parser


def _run(options: argparse.Namespace) -> int:
    if options.export_web or options.bundle is not None:
        return _export(options)
    if options.list:
        return _list(options.out)
    if options.withdraw is not None:
        return _withdraw(options.out, options.withdraw.strip())
    names = ("settings", "language", "mode", "items", "windowed")
    flags = {name: getattr(options, name) for name in names}
    settings = make_settings(**given_settings(**flags))

    if folder := options.write_defaults:
        written = ", ".join(path.name for path in write_defaults(folder, settings))
        print(f"Wrote {written} in {folder}. Edit them, then run with: --settings {folder}")
        return 0
    if options.render_items:
        study = load_study(settings, options.settings)
        sheets = render_items(options.render_items, study)
        print(f"Drew {len(study.lists.rows)} items in {options.render_items}. See {sheets[0]}.")
        return 0
    if options.check:
        findings = list(check_computer(settings, options.out, options.settings))
        print(*findings, sep="\n")
        return 1 if any(finding.verdict == PROBLEM for finding in findings) else 0

    outcome = run_session(
        options.participant,
        item_list=options.item_list,
        out=options.out,
        trials_only=options.trials_only,
        resume=options.resume,
        new_session=options.new_session,
        **flags,
    )
    print(outcome)
    return 0 if outcome.summary and outcome.summary.complete else 1


def _export(options: argparse.Namespace) -> int:
    if not options.export_web:
        raise InputError("--bundle is for the web page. Add --export-web DIR.")
    for name in ("participant", "item_list", "trials_only"):
        if getattr(options, name):
            flag = f"--{name.replace('_', '-')}"
            raise InputError(f"{flag} is for a session in the lab. Leave it out of an export.")
    names = ("settings", "language", "mode", "items")
    study = {name: getattr(options, name) for name in names}
    print(export_web(options.export_web, bundle=options.bundle is not False, **study))
    return 0


def _list(folder: Path) -> int:
    rows = [
        (
            s.participant,
            str(s.session),
            s.status,
            f"{s.answered} of {s.planned}",
            s.started,
            list_of(s.table),
        )
        for s in list_sessions(folder)
    ]
    print(
        *in_columns(("participant", "session", "status", "answered", "started", "list"), rows),
        sep="\n",
    )
    return 0


def _withdraw(folder: Path, participant: str) -> int:
    def confirmed(files: list[Path]) -> bool:
        print(f"This deletes the data of {participant} for good:", *files, sep="\n  ")
        print("Type the ID again to delete them: ", end="", flush=True)
        return sys.stdin.readline().strip() == participant

    if not withdraw(folder, participant, confirmed):
        print("Nothing was deleted.")
        return 1
    print(f"Deleted. Reports, exports and backups made earlier still hold {participant}'s answers.")
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    options = _parser().parse_args(arguments)
    if options.verbose:
        log = logging.getLogger("experiments_human")
        log.addHandler(logging.StreamHandler(sys.stdout))
        log.setLevel(logging.INFO)
    return exit_status(lambda: _run(options))


if __name__ == "__main__":
    sys.exit(main())
