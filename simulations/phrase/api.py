"""Running a phrase study from Python. The command line is a thin layer over this."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from cogmodel.phrase.config import Settings
from cogmodel.training.engines import Engine
from simulations.options import listed, run_numbers
from simulations.phrase import studies

if TYPE_CHECKING:
    from cogmodel.analysis.phrase.results import PhraseResults

DEFAULT_RUNS = 20


def simulate(
    study: str = Settings.study,
    *,
    input: str | Iterable[str] = (),
    design: str = Settings.design,
    runs: int = DEFAULT_RUNS,
    seed: int = Settings.seed,
    out: Path | str | None = None,
    training: str | None = None,
    train_size: int | Iterable[int] = (),
    ambiguous_share: float | Iterable[float] = (),
    triangles: bool = Settings.triangles,
    items: Path | str | None = None,
    vectors: Path | str | None = None,
    hidden_size: int = Settings.hidden_size,
    updates: int = Settings.updates,
    save_weights: bool = False,
    device: str = "auto",
    engine: str = "auto",
    jobs: int | None = None,
    quiet: bool = False,
) -> "PhraseResults":
    """Train the runs that `out` still lacks, and return the results of the whole folder.

    The arguments are the options of ``python -m simulations.phrase``. One that cannot be used
    raises `InputError` before any training.
    """
    settings = Settings(
        study=study,
        design=design,
        seed=seed,
        hidden_size=hidden_size,
        updates=updates,
        triangles=triangles,
    )
    choices = studies.Choices(
        inputs=listed(input),
        train_sizes=listed(train_size),
        training=training,
        ambiguous_shares=listed(ambiguous_share),
    )
    conditions = studies.conditions(study, design, choices)
    numbers = run_numbers(runs, jobs)

    from cogmodel.analysis.phrase.results import PhraseResults
    from cogmodel.phrase.study import Study
    from cogmodel.runs.folder import ResultsFolder
    from cogmodel.training.schedule import train_missing

    plan = Study(settings, conditions, items=items, vectors=vectors)
    chosen = Engine.choose(engine, device)
    manifest = plan.manifest(studies.published(design), studies.contrasts(design, conditions))
    folder = ResultsFolder.prepare(out or Path("results", f"phrase-{study}-{design}"), manifest)

    train_missing(
        folder, plan.simulations, numbers, chosen, jobs=jobs, save_weights=save_weights, quiet=quiet
    )
    results = PhraseResults(folder.path)
    results.save()
    return results
