"""Running a seq2seq study from Python. The command line is a thin layer over this."""

import re
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cogmodel.seq2seq.config import Condition
from cogmodel.training.engines import Engine
from simulations.options import listed, run_numbers
from simulations.seq2seq import studies
from stimuli.errors import InputError, check_choice, check_seed
from stimuli.syntax.tasks import PAPER_SIZES, TASKS, Sizes

if TYPE_CHECKING:
    import pandas as pd

    from cogmodel.analysis.seq2seq.results import Seq2SeqResults
    from cogmodel.seq2seq.study import Study
    from cogmodel.seq2seq.trained import TrainedModel

DEFAULT_RUNS = 1
_CHOSEN_BY_A_STUDY = ("task", "encoder", "decoder", "attention", "parse_strategy")


def simulate(
    study: str | None = None,
    *,
    runs: int = DEFAULT_RUNS,
    out: Path | str | None = None,
    device: str = "auto",
    engine: str = "auto",
    jobs: int | None = None,
    quiet: bool = False,
    **options: Any,
) -> "Seq2SeqResults":
    """Train the runs that `out` still lacks, and return the results of the whole folder.

    The arguments are the options of ``python -m simulations.seq2seq``, such as `task`, `encoder`,
    `lr` and `hidden_size`. One that cannot be used raises `InputError` before any training.
    """
    numbers, chosen = run_numbers(runs, jobs), _engine(engine, device, options)
    plan = _study(study, Path(out or "results/seq2seq"), **options)

    from cogmodel.analysis.seq2seq.results import Seq2SeqResults
    from cogmodel.training.schedule import train_missing

    folder = plan.prepare(studies.published())
    train_missing(
        folder, plan.simulations, numbers, chosen, jobs=jobs, save_weights=True, quiet=quiet
    )
    results = Seq2SeqResults(folder.path)
    results.save()
    return results


def estimate(
    study: str | None = None,
    *,
    runs: int = DEFAULT_RUNS,
    device: str = "auto",
    engine: str = "auto",
    jobs: int | None = None,
    **options: Any,
) -> "pd.DataFrame":
    """The conditions that `simulate` would train, and the hours that each would take here.

    A few updates of each model are timed. Nothing is written.
    """
    import pandas as pd

    from cogmodel.seq2seq.study import seconds_per_update

    run_numbers(runs, jobs)
    chosen = _engine(engine, device, options)
    if not options.get("data"):
        options["sizes"] = (200, 10, 200, 10)  # An update takes as long, whatever the sizes.
    plan = _study(study, Path(), **options)
    table = pd.DataFrame(
        {
            "condition": simulation.name,
            "runs": runs,
            "updates": simulation.condition.expected_updates,
            "seconds_per_update": seconds_per_update(simulation, chosen, runs),
        }
        for simulation in plan.simulations
    )
    workers = chosen.workers(jobs, runs * len(table))
    return table.assign(
        hours=runs * table["updates"] * table["seconds_per_update"] / 3600 / workers
    )


def load_model(checkpoint: Path | str, **options: Any) -> "TrainedModel":
    """A trained model, ours or the authors', with the methods `evaluate` and `answer`.

    The options are those of the `evaluate` command: `run`, `index`, `parse_strategy`, `device`
    and `engine`.
    """
    from cogmodel.seq2seq import trained

    return trained.load_model(checkpoint, **options)


def conditions(
    study: str | None,
    *,
    data: Path | str | None = None,
    lr: float | Iterable[float] = Condition.lr,
    hidden_size: int | Iterable[int] = Condition.hidden_size,
    **given: Any,
) -> list[Condition]:
    """A study's cells, or the one model that is described, at each rate and size."""
    if study is not None:
        check_choice("study", study, studies.STUDIES)
        if clash := [n for n in _CHOSEN_BY_A_STUDY if n in given] + ["data"] * (data is not None):
            raise InputError(f"a study chooses its own tasks and models. Drop --{clash[0]}.")
    elif data is None:
        check_choice("task", given.setdefault("task", "question"), TASKS)
    else:  # The prefix keeps a user's data apart from the paper's, and from its published values.
        given["task"] = "own_" + re.sub(r"\W+", "_", given.get("task") or Path(data).name)[:60]
    cells = studies.STUDIES[study] if study else [{}]
    sweep = product(cells, listed(lr), listed(hidden_size))
    found = (Condition.as_in_paper(**cell, **given, lr=r, hidden_size=n) for cell, r, n in sweep)
    return list(dict.fromkeys(found))


def _engine(name: str, device: str, options: dict[str, Any]) -> Engine:
    return Engine.choose(name, device).for_seq2seq(options.get("optimizer", Condition.optimizer))


def _study(
    study: str | None,
    out: Path,
    *,
    seed: int = 0,
    data_seed: int = 0,
    sizes: Sequence[int] | None = None,
    **options: Any,
) -> "Study":
    cells = conditions(study, **options)
    if options.get("data") and (sizes or data_seed):
        raise InputError("--sizes and --data-seed are for generated tasks. With --data, drop them.")
    check_seed(seed)
    check_seed(data_seed)

    from cogmodel.seq2seq.study import Study

    chosen = PAPER_SIZES if sizes is None else Sizes(*sizes)
    return Study(
        cells, seed=seed, data_seed=data_seed, sizes=chosen, data=options.get("data"), out=out
    )
