"""A study for children with its own pictures and a voice, which LSTMs answer too.

It needs espeak-ng for the speech. Run it, sit through the study in the lab or in a browser, and
run it again for a report that has those answers beside the models':

    python examples/own_pictures.py
    python -m experiments_human --settings bears/study --participant P01 --out bears/lab
    # or open bears/web/index.html, and move the file that it saves to bears/online/
    python examples/own_pictures.py
"""

import subprocess
import sys
from pathlib import Path

from cogmodel import write_report
from experiments_human import export_web
from simulations.phrase import simulate
from stimuli.phrase import make_items

FUR = {"bear": "#9a6433", "dog": "#e3bd77"}
EARS = {
    "bear": '<circle cx="28" cy="13" r="11"/><circle cx="72" cy="13" r="11"/>',
    "dog": '<ellipse cx="21" cy="35" rx="9" ry="20"/><ellipse cx="79" cy="35" rx="9" ry="20"/>',
}


def animal(noun, striped):
    """An animal in a jumper, as SVG. Photographs or scans would do as well."""
    stripes = "".join(f'<path d="M15 {y}h70v6h-70z" fill="#fff"/>' for y in (64, 76, 88))
    return f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">
      <rect x="12" y="54" width="76" height="46" rx="14" fill="#2457c5"/>{stripes * striped}
      <g fill="#5b3a1c">{EARS[noun]}</g>
      <circle cx="50" cy="33" r="27" fill="{FUR[noun]}"/>
      <ellipse cx="50" cy="44" rx="13" ry="10" fill="#f6e6c8"/>
      <circle cx="40" cy="28" r="3"/><circle cx="60" cy="28" r="3"/>
      <ellipse cx="50" cy="40" rx="5" ry="3.5"/>
    </svg>"""


def write_study(out, count):
    """The images and a list, and from them a study for children with its recordings."""
    (images := out / "materials" / "images").mkdir(parents=True)
    for noun in FUR:
        for pattern in ("striped", "plain"):
            (images / f"{pattern}-{noun}.svg").write_text(animal(noun, pattern == "striped"))
    items = make_items(
        nouns=list(FUR),
        adjectives=["striped", "plain"],
        ordinals=["second", "third"],
        length=6,
        count=count,
    )
    items.to_csv(listed := out / "materials" / "items.csv", index=False)
    flags = ["--write-defaults", out / "study", "--children", "--items", listed]
    subprocess.run([sys.executable, "-m", "experiments_human", *flags], check=True)


def main(out="bears", count=16, runs=20, **options):
    out = Path(out)
    study = out / "study"
    if not study.exists():
        write_study(out, count)
        print(export_web(out / "web", settings=study))
    models = simulate("human", items=study / "items.csv", runs=runs, out=out / "lstm", **options)
    people = [folder for folder in (out / "lab", out / "online") if folder.exists()]
    if not people:
        return write_report(models.path, out=out / "report")
    # A page that is opened from disk counts as a pilot, which a report otherwise leaves out.
    return write_report([*people, models.path], out=out / "report", keep=["pilots"])


if __name__ == "__main__":
    print(main())
