"""The commands that plan a study before there is data."""

import sys
from pathlib import Path
from typing import Any

import cogmodel
from stimuli import phrase
from stimuli.io.errors import InputError, check_choice
from stimuli.io.options import Folder, takes
from stimuli.io.writing import write_together
from stimuli.phrase.objects import IMAGES, drawing_of, image_file
from stimuli.phrase.world import World


@takes(phrase.make_items)
def make_items(*, out: Path = Path("items.csv"), **options: Any) -> None:
    """Draw a balanced list for the picture task from your words, with controls.

    Args:
        out: The list's file, or its folder.

    Example:
        cogmodel make-items --nouns bear dog --adjectives striped plain --length 6
    """
    if out.is_dir() or not out.suffix:
        out /= "items.csv"
    check_choice("file ending", out.suffix.lower(), [".csv"])
    if out.exists():
        raise InputError(f"{out} exists already. Move it, or name another file with --out.")
    table = phrase.make_items(**options)
    write_together({out: table.to_csv(index=False).encode()})
    kinds = ", ".join(f"{count} {kind}" for kind, count in table["kind"].value_counts().items())
    print(f"{out} holds {len(table)} items: {kinds}.")
    images, objects = out.parent / IMAGES, World.of(phrase.read_items(table)).objects
    if lacking := [one for one in objects if not (drawing_of(one) or image_file(one, images))]:
        names = ", ".join(f"{one}.png" for one in lacking)
        print(f"To show it to people, put these images into the folder {images}: {names}.")
        print("JPEG and SVG files work too.")


@takes(cogmodel.simulate_participants)
def simulate_participants(
    *, out: Path = Path("results/simulated-participants.csv"), **options: Any
) -> None:
    """Write a table of simulated participants, to try the analysis before there is data.

    Args:
        out: The table, or its folder.

    Examples:
        cogmodel simulate-participants --items items.csv --mean match=90 --mean mismatch=70
        cogmodel simulate-participants --participants 30 --hierarchical-share 0.9
    """
    from cogmodel.analysis.planning.tables import ASSUMPTIONS, save_simulated

    if out.is_dir() or not out.suffix:
        out /= "simulated-participants.csv"
    check_choice("file ending", out.suffix.lower(), [".csv"])
    table = cogmodel.simulate_participants(**options)
    save_simulated(table, out)
    print(f"{out} holds {table['participant'].nunique()} simulated participants.")
    print(table.attrs[ASSUMPTIONS])


@takes(cogmodel.estimate_power)
def power(*, out: Folder = "results/power", json: bool = False, **options: Any) -> None:
    """Find how many participants and items a study needs, by simulating it.

    Args:
        out: The folder for the table, the figure and the sentences.
        json: Print the table as JSON.

    Examples:
        cogmodel power --items items.csv --factor attractor --mean match=90 --mean mismatch=80
        cogmodel power --items items.csv --factor attractor --pilot results/pilot
        cogmodel power --hierarchical-share 0.9 --against-share 0.5
    """
    from cogmodel.analysis.formats import to_json

    found = cogmodel.estimate_power(**options)
    print(to_json(found.table) if json else found, flush=True)
    print(f"\nThe table and the figure are in {found.save(out)}", file=sys.stderr)
