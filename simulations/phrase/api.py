"""Running a phrase study from Python. The command line is a thin layer over this."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cogmodel.analysis.options import Options
from cogmodel.phrase.config import LSTM, MODELS, Settings
from simulations.execution import Execution, as_list
from simulations.phrase import studies
from stimuli.io.errors import InputError

if TYPE_CHECKING:
    from cogmodel.analysis.phrase.results import PhraseResults
    from cogmodel.training.own_model import OwnModel

DEFAULT_RUNS = 20


def simulate(
    study: str = Settings.study,
    *,
    input: str | Iterable[str] = (),
    model: str | type | Iterable[str | type] = LSTM,
    design: str = Settings.design,
    runs: int | str | range = DEFAULT_RUNS,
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
    check_every: int | None = None,
    test: str = Options.test,
    **how: Any,
) -> "PhraseResults | None":
    """Train the runs that `out` still lacks, and return the results of the whole folder.

    The arguments are the options of ``python -m simulations.phrase``, with `jobs`, `device` and
    `cluster` among the rest. One that cannot be used raises `InputError` before any training.
    The result is None only while jobs are on a cluster, with ``wait=False``.
    """
    execution = Execution.of(how, runs=runs, test=test)
    settings = Settings(
        study=study,
        design=design,
        seed=seed,
        hidden_size=hidden_size,
        updates=updates,
        triangles=triangles,
    )
    if check_every is not None:
        settings.check_interval(check_every)
    models = _models(model)
    if hidden_size != Settings.hidden_size and LSTM not in models:
        raise InputError("--hidden-size is the LSTM's. Add --model lstm, or drop it.")
    choices = studies.Choices(
        models=list(models),
        inputs=as_list(input),
        train_sizes=as_list(train_size),
        training=training,
        ambiguous_shares=as_list(ambiguous_share),
    )
    conditions = studies.conditions(study, design, choices)
    if vectors is not None and not any(c.input.startswith("word2vec") for c in conditions):
        raise InputError("--vectors has no effect on one-hot input. Add --input word2vec.")

    from cogmodel.phrase.study import Study

    make_study = partial(
        Study,
        settings,
        out=Path(out or f"results/phrase-{study}-{design}"),
        items=items,
        vectors=vectors,
        own_models=models,
        published=studies.published(design),
        contrasts=studies.contrasts(design, conditions),
        check_every=check_every,
    )
    return execution.carry_out(make_study, conditions)


def _models(wanted: str | type | Iterable[str | type]) -> dict[str, "OwnModel | None"]:
    """Each model's name, with its source if it is the researcher's."""
    models: dict[str, OwnModel | None] = {}
    for model in as_list(wanted):
        if str(model).lower() in MODELS:
            models[str(model).lower()] = None
            continue
        from cogmodel.training import own_model

        if isinstance(model, str) and ".py" not in model:
            raise InputError(f"unknown model {model!r}. Use {', '.join(MODELS)} or FILE.py:Class.")
        own = own_model.OwnModel.find(model)
        if models.setdefault(own.name, own) != own:
            raise InputError(f"two models are called {own.class_name}. Rename one of the classes.")
    return models
