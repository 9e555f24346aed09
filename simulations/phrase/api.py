"""Running a phrase study from Python. The command line is a thin layer over this."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cogmodel.phrase.config import LSTM, MODELS, LikeCondition, Settings
from simulations.execution import Execution
from simulations.like import LikePeople
from simulations.phrase import studies
from stimuli.io.errors import InputError
from stimuli.io.frames import TableLike
from stimuli.io.options import Columns, Flag, among, options_of, takes
from stimuli.languages import find_language
from stimuli.phrase.items import read_items_for_models
from stimuli.phrase.world import NOVEL_PHRASE, own_world

if TYPE_CHECKING:
    from cogmodel.analysis.learning.results import LikeResults
    from cogmodel.analysis.phrase.results import PhraseResults
    from cogmodel.training.own_model import OwnModel

_RUNS = 20
_NOT_WITH_LIKE = (
    *("study", "runs", "input", "training", "train_size", "ambiguous_share", "triangles"),
    *("novel_phrase", "vectors", "check_every", "save_weights"),
)


@takes(studies.Choices, Settings, LikePeople, Execution, without=["language_entries"])
def simulate(
    study: Annotated[str, Flag(choices=studies.STUDIES)] = Settings.study,
    *,
    out: Annotated[Path | str | None, Flag("DIR")] = None,
    items: "TableLike | None" = None,
    language: Annotated[Path | str | None, Flag("CODE")] = None,
    novel_phrase: Annotated[str | None, Flag("PHRASE")] = None,
    vectors: Path | str | None = None,
    trust_vectors: bool = False,
    check_every: int | None = None,
    columns: Columns = None,
    runs: int | str | range = _RUNS,
    **options: Any,
) -> "PhraseResults | LikeResults | None":
    """Train the runs that `out` still lacks, and return the results of the whole folder.

    An option that cannot be used raises `InputError` before any training.

    Args:
        study: `generalization`, `learning-curve`, `ambiguous`, `mixed`, `all`, or `human` for the
            models that people are compared with.
        out: The results folder. By default ``results/phrase-STUDY-DESIGN``, or with `like`
            ``results/phrase-like``.
        items: The list that every run answers, as a file or DataFrame with `phrase` and `picture`,
            or `mixed-shapes`. By default, the lab's. If it has other words or another row length
            than the paper, models are built for those and trained on them.
        language: Whose words the models read, in its order: `en`, `es`, `nl` or a language file.
            A file such as ``es.toml`` beside the list is used too. By default, the list's words.
        novel_phrase: The phrase that generalization withholds and tests. By default ``third red
            ball``, or a phrase like it from the list's words.
        vectors: A word2vec, GloVe, fastText or gensim file, or a gensim-data name, in place of the
            built-in word vectors.
        trust_vectors: Open that file even if it is in gensim's own format, which can run code.
        check_every: Record each reading's share after every so many updates, for `curves`.
        columns: With `like`, our column names, each with its header in people's tables.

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

        With `like`, there are `summary` and `answers`, and `participants` says whose each run is.

    Example:
        >>> results = simulate("mixed", runs=2, updates=20, out="lstm", quiet=True)
        >>> results.means.query("test == 'divergent' and measure == 'linear'")["runs"].tolist()
        [2]
    """
    execution, choices = among(options, Execution, runs=runs), among(options, studies.Choices)
    settings = among(options, Settings, study=study)
    design = settings.design
    if check_every is not None:
        settings.check_interval(check_every)
    models = _models(choices.model)
    if settings.hidden_size != Settings.hidden_size and LSTM not in models:
        raise InputError("--hidden-size is the LSTM's. Add --model lstm, or drop it.")

    beside_list = Path(items).parent if isinstance(items, str | Path) else None
    spoken = None if language is None else find_language(language, beside_list)
    if (people := among(options, LikePeople)).like:
        own = {"study": study, "runs": runs, "novel_phrase": novel_phrase, "vectors": vectors}
        _refuse_with_like(options | own | {"check_every": check_every})

        from cogmodel.phrase.like import LikeStudy

        return people.simulate(
            "phrase",
            partial(LikeStudy, replace(settings, study="like"), language=spoken, own_models=models),
            [LikeCondition(name) for name in models],
            out=Path(out or "results/phrase-like"),
            items=items,
            columns=columns,
            options=options,
        )
    if columns:
        raise InputError("--column belongs to --like. Add that, or drop it.")

    from cogmodel.phrase.materials import fitted_to_list, has_built_in_vectors
    from cogmodel.phrase.study import PhraseStudy

    trials = read_items_for_models(items)
    settings = fitted_to_list(settings, trials, spoken, novel_phrase)
    has_vectors = vectors is not None or has_built_in_vectors(settings, trials)
    choices = replace(choices, model=list(models))
    conditions = studies.conditions(settings, choices, len(trials[0].picture), has_vectors)
    if vectors is not None and not any(c.input.startswith("word2vec") for c in conditions):
        raise InputError("--vectors has no effect on one-hot input. Add --input word2vec.")

    as_published = not (own_world(trials) or settings.language_entries)
    as_published &= settings.novel == NOVEL_PHRASE
    make_study = partial(
        PhraseStudy,
        settings,
        out=Path(out or f"results/phrase-{study}-{design}"),
        items=items,
        vectors=vectors,
        trust_vectors=trust_vectors,
        own_models=models,
        published=studies.published(design) if as_published else [],
        contrasts=studies.contrasts(design, conditions, as_published=as_published),
        check_every=check_every,
    )
    return execution.carry_out(make_study, conditions)


def _refuse_with_like(given: Mapping[str, Any]) -> None:
    declared = options_of(simulate)
    for name in _NOT_WITH_LIKE:
        if name in given and given[name] != declared[name].default:
            raise InputError(
                f"{declared[name].spellings[0]} does not go with --like, which gives each "
                "participant one run, with their own trials as one-hot input. Drop it."
            )


def _models(wanted: Sequence[str | type]) -> dict[str, "OwnModel | None"]:
    """Each model's name, with its source if it is the researcher's."""
    models: dict[str, OwnModel | None] = {}
    for model in wanted:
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
