"""Running a phrase study from Python. The command line is a thin layer over this."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from cogmodel.analysis.options import Options
from cogmodel.phrase.config import LSTM, MODELS, Settings
from simulations.execution import Execution
from simulations.phrase import studies
from stimuli.io.arguments import as_list, refuses_unknown_options, takes_numpy_numbers
from stimuli.io.docstrings import shares_parameters
from stimuli.io.errors import InputError
from stimuli.io.frames import TableLike

if TYPE_CHECKING:
    from cogmodel.analysis.phrase.results import PhraseResults
    from cogmodel.training.own_model import OwnModel

DEFAULT_RUNS = 20


@refuses_unknown_options
@takes_numpy_numbers
@shares_parameters(Execution)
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
    items: "TableLike | None" = None,
    vectors: Path | str | None = None,
    trust_vectors: bool = False,
    hidden_size: int = Settings.hidden_size,
    updates: int = Settings.updates,
    check_every: int | None = None,
    test: str = Options.test,
    device: str = Execution.device,
    engine: str = Execution.engine,
    jobs: int | None = None,
    quiet: bool = False,
    save_weights: bool = False,
    cluster: str | None = None,
    partition: str | None = None,
    time: int | str = Execution.time,
    gpus: int = Execution.gpus,
    runs_per_job: int | None = None,
    sbatch: str | Iterable[str] = (),
    wait: bool = True,
) -> "PhraseResults | None":
    """Train the runs that `out` still lacks, and return the results of the whole folder.

    An option that cannot be used raises `InputError` before any training.

    Args:
        study: `generalization`, `learning-curve`, `ambiguous`, `mixed`, `all`, or `human` for the
            models that people are compared with.
        input: Any of `one-hot`, `word2vec` and `word2vec-reduced`. By default all three for
            `generalization` and `human`, and otherwise the first.
        model: Any of `lstm`, `structured` and `flat`, or your own as a class or ``FILE.py:Class``.
        design: Follow the `paper`, or the authors' `released` code.
        seed: With a condition and a run's number, it decides the run.
        out: The results folder. By default ``results/phrase-STUDY-DESIGN``.
        training: For a learning curve, `hierarchical` or `linear`. For generalization,
            `extrapolation` or `interpolation` alone.
        train_size: One or several numbers of training trials. By default, the paper's.
        ambiguous_share: Of the trials in mixed training, one share or several. By default 0.5.
        triangles: Whether to mix balls and triangles.
        items: The list that every run answers, as a file or DataFrame with `phrase` and `picture`,
            or `mixed-shapes`. By default, the lab's.
        vectors: A word2vec, GloVe, fastText or gensim file, or a gensim-data name, in place of the
            built-in word vectors.
        trust_vectors: Open that file even if it is in gensim's own format, which can run code.
        hidden_size: The LSTM's units.
        updates: The length of each run's training.
        check_every: Record each reading's share after every so many updates, for `curves`.

    Returns:
        Results, with `figure()` and these DataFrames. Scores are percentages.

        - `summary`: a row per `condition`, `run` and `test` set, with the condition's settings. Of
          its `present_trials`, the answers that are `hierarchical` and `linear`; of its
          `absent_trials`, those that are `absent_correct`; and the run's `train_accuracy`.
        - `means`: a row per `condition`, `test` and `measure`, with `runs`, `mean` and `sd`, and
          `published_mean` and `published_sd`.
        - `by_ordinal`: the scores for each `ordinal`.
        - `anova`, `tukey`, `verdicts`: the tests against the baseline.
        - `answers`: a row per run and trial, with its `phrase`, `picture` and `response`.

    Example:
        >>> results = simulate("mixed", runs=2, updates=20, out="lstm", quiet=True)
        >>> results.means.query("test == 'divergent' and measure == 'linear'")["runs"].tolist()
        [2]
    """
    execution = Execution.among(locals())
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

    from cogmodel.phrase.study import PhraseStudy

    make_study = partial(
        PhraseStudy,
        settings,
        out=Path(out or f"results/phrase-{study}-{design}"),
        items=items,
        vectors=vectors,
        trust_vectors=trust_vectors,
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
