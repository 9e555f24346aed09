"""Find how many participants a comparison needs, by simulating the experiment."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from cogmodel.commands.report import add_test_option
from cogmodel.commands.simulate_participants import add_population
from stimuli.io.errors import InputError, check_choice, check_seed, check_share, check_whole_number

EXAMPLE = "cogmodel power --hierarchical-share 0.9 --against-share 0.5"


def add_arguments(parser: ArgumentParser) -> None:
    add_population(parser)
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "--against-share",
        type=float,
        default=0.5,
        metavar="SHARE",
        help="compare with an equally large group that has this share; default: %(default)s",
    )
    add("--against", type=Path, metavar="DIR", help="compare with the runs in a results folder")
    add = parser.add_argument
    add("--condition", metavar="NAME", help="of that folder; default: its first")
    add_test_option(add)
    add("--power", type=float, default=0.8, metavar="SHARE", help="wanted; default: %(default)s")
    add("--experiments", type=int, default=500, metavar="N", help="per size; default: %(default)s")


def run(arguments: Namespace) -> None:
    from cogmodel.analysis.options import Options
    from cogmodel.analysis.phrase import power
    from cogmodel.analysis.phrase.groups import phrase_groups
    from cogmodel.analysis.phrase.results import PhraseResults
    from cogmodel.analysis.populations import phrase_population

    check_share("the power", arguments.power)
    check_whole_number("the number of experiments", arguments.experiments, 10, 100_000)
    check_seed(arguments.seed)
    if arguments.condition and not arguments.against:
        raise InputError("--condition belongs to --against. Add that, or drop it.")
    people, items = phrase_population(
        Path(arguments.items) if arguments.items else None,
        hierarchical_share=arguments.hierarchical_share,
        lapse_rate=arguments.lapse_rate,
        mode=arguments.mode,
        other_reading=arguments.other_reading,
    )
    if arguments.against:
        groups = phrase_groups(PhraseResults(arguments.against), Options())
        models = {model.name: model for model in groups}
        name = arguments.condition or next(iter(models))
        check_choice("condition", name, models)
        others = {n: power.model_scores(model, items, people.mode) for n, model in models.items()}
        other = f"the runs of {name}, in a report with its folder's {len(models)} conditions"
    else:
        second = replace(people, hierarchical_share=arguments.against_share)
        name = "others"
        others = {name: power.population_scores(second, items)}
        other = f"as many with a share of {second.hierarchical_share:g}"
    curve = power.power_curve(
        power.population_scores(people, items),
        others,
        name,
        models=bool(arguments.against),
        test=arguments.test,
        experiments=arguments.experiments,
        seed=arguments.seed,
    )
    print(
        f"Simulated participants with a hierarchical share of {people.hierarchical_share:g} and a "
        f"lapse rate of {people.lapse_rate:g},\nagainst {other}.\n\nparticipants  power  95% CI"
    )
    for size, percent, low, high in curve:
        print(f"{size:12}  {percent:4.0f}%  [{low:.0f}, {high:.0f}]", flush=True)
        if percent >= 100 * arguments.power:
            print(f"\n{size} participants per group give at least {arguments.power:.0%} power.")
            return
    print(
        f"\nEven {power.SIZES[-1]} participants per group do not give {arguments.power:.0%} power."
    )
