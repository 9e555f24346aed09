"""The commands that plan a study before there is data."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import cogmodel
from cogmodel.analysis.options import Options, Test
from stimuli import phrase
from stimuli.io.errors import InputError, check_choice, check_seed, check_share, check_whole_number
from stimuli.io.options import Flag, Share, takes
from stimuli.io.writing import write_together
from stimuli.phrase.items import MODES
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
        print(f"To show it to people, put these into {images}, or JPEG or SVG files: {names}.")


@takes(cogmodel.simulate_participants)
def simulate_participants(
    *, out: Path = Path("results/simulated-participants.csv"), **options: Any
) -> None:
    """Write a table of simulated participants, to try the analysis before there is data.

    Args:
        out: The table, or its folder.

    Example:
        cogmodel simulate-participants --participants 30 --hierarchical-share 0.9
    """
    from cogmodel.analysis.simulated import save_simulated

    if out.is_dir() or not out.suffix:
        out /= "simulated-participants.csv"
    check_choice("file ending", out.suffix.lower(), [".csv"])
    table = cogmodel.simulate_participants(**options)
    save_simulated(table, out)
    print(f"{out} holds {table['participant'].nunique()} simulated participants.")


@takes(cogmodel.simulate_participants)
def power(
    *,
    items: str | None = None,
    hierarchical_share: float = 0.9,
    other_reading: str = "linear",
    lapse_rate: float = 0.05,
    mode: Annotated[str, Flag(choices=MODES)] = "pointing",
    against_share: Annotated[float | None, Flag("SHARE")] = None,
    against: Annotated[Path | None, Flag("DIR")] = None,
    condition: Annotated[str | None, Flag("NAME")] = None,
    test: Test = Options.test,
    power: Share = 0.8,
    experiments: int = 500,
    seed: int = 0,
) -> None:
    """Find how many participants a comparison needs, by simulating the experiment.

    Args:
        against_share: Compare with an equally large group that has this share. By default 0.5.
        against: Compare with the runs in a results folder.
        condition: Of that folder. By default, its first.
        power: The power that is wanted.
        experiments: How many are simulated for each size.

    Example:
        cogmodel power --hierarchical-share 0.9 --against-share 0.5
    """
    from cogmodel.analysis.phrase import power as phrase_power
    from cogmodel.analysis.phrase.groups import phrase_groups
    from cogmodel.analysis.phrase.results import PhraseResults
    from cogmodel.analysis.populations import phrase_population

    check_share("the power", power)
    check_whole_number("the number of experiments", experiments, 10, 100_000)
    check_seed(seed)
    if against and against_share is not None:
        raise InputError("--against and --against-share are two comparisons. Drop one.")
    if condition and not against:
        raise InputError("--condition belongs to --against. Add that, or drop it.")
    people, listed = phrase_population(
        Path(items) if items else None,
        hierarchical_share=hierarchical_share,
        lapse_rate=lapse_rate,
        mode=mode,
        other_reading=other_reading,
    )
    if against:
        groups = phrase_groups(PhraseResults(against), Options())
        models = {model.name: model for model in groups}
        name = condition or next(iter(models))
        check_choice("condition", name, models)
        others = {
            n: phrase_power.model_scores(model, listed, people.mode) for n, model in models.items()
        }
        other = f"the runs of {name}, in a report with its folder's {len(models)} conditions"
    else:
        second = replace(people, hierarchical_share=0.5 if against_share is None else against_share)
        name = "others"
        others = {name: phrase_power.population_scores(second, listed)}
        other = f"as many with a share of {second.hierarchical_share:g}"
    curve = phrase_power.power_curve(
        phrase_power.population_scores(people, listed),
        others,
        name,
        models=bool(against),
        test=test,
        experiments=experiments,
        seed=seed,
    )
    print(
        f"Simulated participants with a hierarchical share of {people.hierarchical_share:g} and a "
        f"lapse rate of {people.lapse_rate:g},\nagainst {other}.\n\nparticipants  power  95% CI"
    )
    for size, percent, low, high in curve:
        print(f"{size:12}  {percent:4.0f}%  [{low:.0f}, {high:.0f}]", flush=True)
        if percent >= 100 * power:
            print(f"\n{size} participants per group give at least {power:.0%} power.")
            return
    print(f"\nEven {phrase_power.SIZES[-1]} participants per group do not give {power:.0%} power.")
