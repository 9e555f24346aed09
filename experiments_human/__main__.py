"""The command ``python -m experiments_human``."""

import logging
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from experiments_human import withdrawal
from experiments_human.check import PROBLEM, check_computer
from experiments_human.launch import run_session
from experiments_human.session.folder import DEFAULT_FOLDER, list_of, list_sessions
from experiments_human.study import contact_sheets, defaults
from experiments_human.study.settings_file import given_settings, make_settings
from experiments_human.study.study import load_study
from experiments_human.web import export as web
from stimuli.io.command_line import run
from stimuli.io.errors import InputError
from stimuli.io.options import Flag, Folder, takes
from stimuli.io.terminal import in_columns

_Destination = Annotated[Path | None, Flag("DIR")]
_OF_THE_STUDY = ("settings", "language", "mode", "items")


@takes(run_session)
def experiment(
    *,
    out: Folder = DEFAULT_FOLDER,
    verbose: bool = False,
    check: bool = False,
    sessions: Annotated[bool, Flag(names=("--list",))] = False,
    withdraw: Annotated[str | None, Flag("ID")] = None,
    write_defaults: _Destination = None,
    children: bool = False,
    render_items: _Destination = None,
    export_web: _Destination = None,
    bundle: Annotated[bool | None, Flag(opposite="--no-bundle")] = None,
    **options: Any,
) -> int:
    """Run a participant in the lab, or write, check or export a study.

    Args:
        verbose: Name each screen in the terminal as it appears.
        check: Only test the study and this computer, and say what to fix.
        sessions: Only list the sessions in --out, with their status.
        withdraw: Delete a person's data from --out, after asking.
        write_defaults: Write a study's folder for editing.
        children: Make that a picture study for children: spoken, and paced by the researcher.
        render_items: Draw the items and a contact sheet.
        export_web: Write the study for a browser and JATOS.
        bundle: Include jsPsych in that, as by default. Otherwise each participant gets it from a
            third party.

    Examples:
        python -m experiments_human --check
        python -m experiments_human --participant P01 --language nl
        python -m experiments_human --participant P01 --resume
        python -m experiments_human --write-defaults my-study --mode choice
        python -m experiments_human --settings my-study --participant P01
        python -m experiments_human --settings my-study --export-web my-study/web

    Escape asks whether to stop. Every answer is saved as soon as it is given.
    """
    jobs = {
        "--resume": options.get("resume"),
        "--new-session": options.get("new_session"),
        "--check": check,
        "--list": sessions,
        "--withdraw": withdraw is not None,
        "--write-defaults": write_defaults,
        "--render-items": render_items,
        "--export-web": export_web,
    }
    if len(asked := [flag for flag, given in jobs.items() if given]) > 1:
        raise InputError(f"{asked[0]} and {asked[1]} are two things to do. Give one at a time.")
    if bundle is not None and not export_web:
        raise InputError("--bundle is for the web page. Add --export-web DIR.")
    if children and not write_defaults:
        raise InputError("--children writes a study. Add --write-defaults DIR, then run that one.")
    if verbose:
        log = logging.getLogger("experiments_human")
        log.addHandler(logging.StreamHandler(sys.stdout))
        log.setLevel(logging.INFO)
    if sessions:
        return _list(Path(out))
    if withdraw is not None:
        return _withdraw(Path(out), withdraw.strip())

    study = {name: options.get(name) for name in _OF_THE_STUDY}
    if export_web:
        for name in ("participant", "item_list", "trials_only"):
            if options.get(name):
                flag = f"--{name.replace('_', '-')}"
                raise InputError(f"{flag} is for a session in the lab. Leave it out of an export.")
        print(web.export_web(export_web, bundle=bundle is not False, **study))
        return 0

    source = options.get("settings")
    settings = make_settings(**given_settings(**study, windowed=options.get("windowed", False)))
    if folder := write_defaults:
        print(defaults.write_defaults(folder, settings, children=children))
        return 0
    if render_items:
        loaded = load_study(settings, source)
        sheets = contact_sheets.render_items(render_items, loaded)
        print(f"Drew {len(loaded.lists.rows)} screens in {render_items}. See {sheets[0]}.")
        return 0
    if check:
        findings = list(check_computer(settings, Path(out), source))
        print(*findings, sep="\n")
        return 1 if any(finding.verdict == PROBLEM for finding in findings) else 0
    outcome = run_session(out=out, **options)
    print(outcome)
    return 0 if outcome.summary and outcome.summary.complete else 1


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

    if not withdrawal.withdraw(folder, participant, confirmed):
        print("Nothing was deleted.")
        return 1
    print(f"Deleted. Reports, exports and backups made earlier still hold {participant}'s answers.")
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    return run("python -m experiments_human", experiment, arguments)


if __name__ == "__main__":
    sys.exit(main())
