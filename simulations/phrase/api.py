"""Running a phrase study from Python. The command line is a thin layer over this."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from cogmodel.phrase.config import Settings
from cogmodel.training.engines import Engine
from simulations.phrase import studies
from stimuli.errors import check_whole_number

if TYPE_CHECKING:
    from cogmodel.analysis.phrase.results import PhraseResults

MAX_RUNS = 10_000
_Value = TypeVar("_Value", str, int, float)


def simulate(
    study: str = Settings.study,
    *,
    input: str | Iterable[str] = (),
    design: str = Settings.design,
    runs: int = 20,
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
        inputs=_listed(input),
        train_sizes=_listed(train_size),
        training=training,
        ambiguous_shares=_listed(ambiguous_share),
    )
    conditions = studies.conditions(study, design, choices)
    check_whole_number("the number of runs", runs, 1, MAX_RUNS)
    if jobs is not None:
        check_whole_number("the number of jobs", jobs, 1, 1024)

    from cogmodel.analysis.phrase.results import PhraseResults
    from cogmodel.phrase.study import Study
    from cogmodel.runs.folder import ResultsFolder
    from cogmodel.runs.local import available_cores, run_jobs

    plan = Study(settings, conditions, items=items, vectors=vectors)
    chosen = Engine.choose(engine, device)
    manifest = plan.manifest(studies.published(design), studies.contrasts(design, conditions))
    folder = ResultsFolder.prepare(out or Path("results", f"phrase-{study}-{design}"), manifest)

    missing = plan.missing_jobs(folder, range(1, runs + 1), chosen, save_weights=save_weights)
    workers = 1 if chosen.device == "cuda" else jobs or available_cores()
    if not quiet:
        total, to_do = runs * len(conditions), sum(job.runs for job in missing)
        where = "the GPU" if chosen.device == "cuda" else f"{workers} of this computer's cores"
        print(
            f"{total} runs wanted, {total - to_do} already in {folder.path}."
            + (f" Training {to_do} with {chosen.name} on {where}." if to_do else ""),
            file=sys.stderr,
        )
    if missing:
        with chosen.one_core_per_worker():
            run_jobs(missing, workers=workers, quiet=quiet)
    results = PhraseResults(folder.path)
    results.save()
    return results


def _listed(values: _Value | Iterable[_Value]) -> list[_Value]:
    several = [values] if isinstance(values, str) or not isinstance(values, Iterable) else values
    return [value.item() if hasattr(value, "item") else value for value in several]  # NumPy's too
