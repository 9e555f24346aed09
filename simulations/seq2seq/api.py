"""Running a seq2seq study from Python. The command line is a thin layer over this."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields
from functools import partial
from itertools import product
from math import ceil
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cogmodel.seq2seq.config import Condition, known_strategy
from cogmodel.training.engines import Engine, available_cores
from simulations.execution import Execution, tabulate
from simulations.seq2seq import studies
from stimuli.choice import read_list
from stimuli.io.arguments import as_list, refuses_unknown_options, takes_numpy_numbers
from stimuli.io.docstrings import shares_parameters
from stimuli.io.errors import InputError, check_choice, check_seed
from stimuli.io.frames import TableLike
from stimuli.syntax.grammar_file import read_grammar
from stimuli.syntax.tasks import MAX_SIZE, PAPER_SIZES, TASKS, Sizes, name_with_grammar

if TYPE_CHECKING:
    import pandas as pd

    from cogmodel.analysis.choice.results import ChoiceResults
    from cogmodel.analysis.seq2seq.results import Seq2SeqResults
    from cogmodel.seq2seq.study import Study
    from cogmodel.seq2seq.trained import TrainedModel

DEFAULT_RUNS = 1
DEFAULT_CHOICES = "results/seq2seq-choice"
_CHOSEN_BY_A_STUDY = ("task", "encoder", "decoder", "attention", "parse_strategy", "objective")
_OF_THE_STUDY = {
    "data",
    "grammar",
    "key_word",
    "seed",
    "data_seed",
    "sizes",
    "model",
    *(f.name for f in fields(Condition)),
}
_CHOSEN_BY_A_MODEL = ("encoder", "decoder", "attention", "hidden_size", "layers")


@refuses_unknown_options
@takes_numpy_numbers
@shares_parameters(Execution)
def simulate(
    study: str | None = None,
    *,
    task: str | None = None,
    data: Path | str | None = None,
    key_word: int | None = None,
    grammar: Path | str | None = None,
    unambiguous_share: float | Iterable[float] | None = None,
    data_seed: int = 0,
    sizes: Sequence[int] | None = None,
    encoder: str | None = None,
    decoder: str | None = None,
    attention: str | None = None,
    parse_strategy: str | None = None,
    hidden_size: int | Iterable[int] | None = None,
    objective: str | None = None,
    layers: int | None = None,
    model: str | type | None = None,
    lr: float | Iterable[float] | None = None,
    optimizer: str | None = None,
    batch_size: int | None = None,
    check_every: int | None = None,
    patience: int | None = None,
    min_updates: int | None = None,
    max_updates: int | None = None,
    updates: int | Iterable[int] | None = None,
    runs: int | str | range = DEFAULT_RUNS,
    seed: int = 0,
    out: Path | str | None = None,
    device: str = Execution.device,
    engine: str = Execution.engine,
    jobs: int | None = None,
    quiet: bool = False,
    cluster: str | None = None,
    partition: str | None = None,
    time: int | str = Execution.time,
    gpus: int = Execution.gpus,
    runs_per_job: int | None = None,
    sbatch: str | Iterable[str] = (),
    wait: bool = True,
    test: str = Execution.test,
) -> "Seq2SeqResults | None":
    """Train the runs that `out` still lacks, and return the results of the whole folder.

    What is left at None follows the paper's protocol for the model. An option that cannot be used
    raises `InputError` before any training.

    Args:
        study: One of the paper's experiments, such as `units-attention` or `trees`, or `all`. It
            chooses the tasks and models. Without it, one model is trained.
        task: One of `stimuli.syntax.TASKS`, by default `question`. With `data`, a name for them.
        data: The path that your own files PREFIX.train, .dev, .test and .gen share.
        key_word: For your own data, the word of the target, from 1, that tells the rules apart.
        grammar: A grammar file to draw the task's sentences from.
        unambiguous_share: One or several shares of training sentences that are of the withheld
            kind. By default 0.
        data_seed: Decides which sentences are generated.
        sizes: Of the generated train, dev, test and gen sets: 100,000, 1,000, 10,000 and 10,000.
        encoder: `SRN`, `GRU` (the default), `LSTM`, `SquashedLSTM`, `UnsquashedGRU`, `ONLSTM`,
            `Tree` or `Transformer`.
        decoder: One of the same.
        attention: `none` (the default), `location` or `content`.
        parse_strategy: The trees of tree models, `correct` (the default) or `right_branching`.
        hidden_size: One or several numbers of units. By default 256.
        objective: `seq2seq` (the default), or `lm` to train a decoder alone.
        layers: Of a Transformer (2) or a language model (1).
        model: Your own, as a class or ``FILE.py:Class``.
        lr: One or several learning rates. By default 0.001.
        optimizer: `sgd` or `adam`. The latter is the default for models that the paper lacks.
        batch_size: By default 5; with a tree, 1; for models that the paper lacks, 32.
        check_every: Updates between checks on the dev set: 1,000; with a tree, 5,000.
        patience: Checks without improvement that end a run: 3; with brackets, 6.
        min_updates: 30,000; with a tree, 150,000; for models that the paper lacks, 5,000.
        max_updates: By default there is no limit.
        updates: One or several fixed lengths, without early stopping.
        seed: With a condition and a run's number, it decides the run.
        out: The results folder. By default `results/seq2seq`.

    Returns:
        Results, with `figure()` and these DataFrames. Scores are proportions.

        - `summary`: a row per `condition` and `run`, with its settings, `updates` and `outcome`.
          `test_full` and `gen_full` score whole sentences, `test_pos` and `gen_pos` their parts of
          speech, and `gen_key` the word that tells the rules apart.
        - `medians`: a row per `condition` and `measure`, with `runs`, the `median`, its 95%
          interval from `low` to `high`, and the `published` one.
        - `curves`: a row per run and check, with the loss and the dev and gen accuracy.
        - `errors`: the `share` of each kind of answer on the gen set.
        - `examples`, and `outputs(condition, run)`: each `input`, `target` and `output`.

    Example:
        >>> small = {"hidden_size": 8, "updates": 2, "sizes": (200, 2, 2, 2)}
        >>> results = simulate(**small, engine="torch", quiet=True)
        >>> results.summary["condition"].tolist()
        ['question_GRU_GRU_none_0.001_8_2updates']
    """
    execution, options = _split(locals())
    return execution.carry_out(*_plan(study, Path(out or "results/seq2seq"), **options))


@refuses_unknown_options
@takes_numpy_numbers
@shares_parameters(simulate)
def estimate(
    study: str | None = None,
    *,
    task: str | None = None,
    data: Path | str | None = None,
    key_word: int | None = None,
    grammar: Path | str | None = None,
    unambiguous_share: float | Iterable[float] | None = None,
    data_seed: int = 0,
    sizes: Sequence[int] | None = None,
    encoder: str | None = None,
    decoder: str | None = None,
    attention: str | None = None,
    parse_strategy: str | None = None,
    hidden_size: int | Iterable[int] | None = None,
    objective: str | None = None,
    layers: int | None = None,
    model: str | type | None = None,
    lr: float | Iterable[float] | None = None,
    optimizer: str | None = None,
    batch_size: int | None = None,
    check_every: int | None = None,
    patience: int | None = None,
    min_updates: int | None = None,
    max_updates: int | None = None,
    updates: int | Iterable[int] | None = None,
    runs: int | str | range = DEFAULT_RUNS,
    seed: int = 0,
    out: Path | str | None = None,
    device: str = Execution.device,
    engine: str = Execution.engine,
    jobs: int | None = None,
    quiet: bool = False,
    cluster: str | None = None,
    partition: str | None = None,
    time: int | str = Execution.time,
    gpus: int = Execution.gpus,
    runs_per_job: int | None = None,
    sbatch: str | Iterable[str] = (),
    wait: bool = True,
    test: str = Execution.test,
) -> "pd.DataFrame":
    """The conditions that `simulate` would train, and the hours that each would take here.

    A few updates of each model are timed. Nothing is written.

    Args:
        out: Has no effect. It is taken so that the same arguments serve `simulate`.

    Returns:
        A row per `condition`, with its `runs`, the `updates` that a run is expected to take, the
        measured `seconds_per_update`, and the `hours` for all its runs.

    Example:
        >>> estimate(hidden_size=8, runs=3, updates=1000, engine="torch")[["runs", "updates"]]
           runs  updates
        0     3     1000
    """
    import pandas as pd

    from cogmodel.seq2seq.study import seconds_per_update

    execution, options = _split(locals())
    count, wanted = len(execution.numbers()), Engine.choose(execution.engine, execution.device)
    if not options.get("data"):  # An update takes as long, whatever the sizes.
        shares = [share for share in as_list(options.get("unambiguous_share", 0)) if share]
        train = max([200, *(ceil(1 / share) for share in shares if share >= 1 / MAX_SIZE)])
        options["sizes"] = (train, 10, 200, 10)
    make_study, cells = _plan(study, Path(), **options)
    simulations, rows = make_study(cells).simulations, []
    for simulation in simulations:
        placed, _ = simulation.engine(wanted).placed(count, available_cores(execution.jobs))
        updates = simulation.condition.expected_updates
        seconds = seconds_per_update(simulation, placed, count)
        workers = placed.workers(execution.jobs, count * len(simulations))
        hours = count * updates * seconds / 3600 / workers
        rows.append((simulation.name, count, updates, seconds, hours))
    return pd.DataFrame(
        rows, columns=["condition", "runs", "updates", "seconds_per_update", "hours"]
    )


@takes_numpy_numbers
@shares_parameters(Execution)
def load_model(
    checkpoint: PathLike[str] | str,
    *,
    run: int | None = None,
    index: Path | str | None = None,
    parse_strategy: str | None = None,
    model: str | type | None = None,
    device: str = "auto",
    engine: str = "auto",
) -> "TrainedModel":
    """Load one trained model, ours or the authors'.

    Args:
        checkpoint: Results or their folder, a condition's folder, a run's file, or one of the
            authors' folders.
        run: The run's number. By default, the first.
        index: The authors' `index.txt`. By default, the nearest one above their folder.
        parse_strategy: The trees that a tree model gets. By default, those of its training.
        model: Your own class or ``FILE.py:Class``, since a folder is never trusted to name code.

    Returns:
        A model. `answer(sentence)` gives its output for one input. `evaluate(data)` takes a file or
        DataFrame of examples, and gives the columns `input`, `target` and `output`.

    Example:
        >>> from simulations.seq2seq import simulate
        >>> small = {"hidden_size": 8, "updates": 2, "sizes": (200, 2, 2, 2)}
        >>> results = simulate(**small, engine="torch", quiet=True)
        >>> import pandas as pd
        >>> pair = {"input": ["my yak does read . quest"], "target": ["does my yak read ?"]}
        >>> list(load_model(results, engine="torch").evaluate(pd.DataFrame(pair)))
        ['input', 'target', 'output']
    """
    from cogmodel.seq2seq import loading

    return loading.load_model(
        Path(checkpoint),
        run=run,
        index=index,
        parse_strategy=parse_strategy,
        model=model,
        device=device,
        engine=engine,
    )


@shares_parameters(Execution)
def choose(
    checkpoint: PathLike[str] | str | Iterable[PathLike[str] | str],
    items: TableLike,
    *,
    out: Path | str = DEFAULT_CHOICES,
    columns: Mapping[str, str] | None = None,
    model: str | type | Iterable[str | type] = (),
    index: Path | str | None = None,
    parse_strategy: str | None = None,
    device: str = "auto",
    quiet: bool = False,
) -> "ChoiceResults":
    """Let every stored run answer a choice list, and return the results of the whole folder.

    Args:
        checkpoint: One or several of: results or their folders, conditions' folders, the authors'
            folders, and a folder of those.
        items: A list's file or DataFrame, or the built-in `question`, `tense` or `passive`.
        out: The results folder for the answers.
        columns: Our column names, each with its header in the list.
        model: Your own classes or ``FILE.py:Class``, if runs are of those.
        index: The authors' `index.txt`. By default, the nearest one above their folder.
        parse_strategy: The trees that tree models get. By default, those of their training.

    Returns:
        Results, with `figure()` and these DataFrames.

        - `answers`: a row per `model`, `run` and item, with the list's columns, `p_target` (the
          target's share of the two probabilities), and `surprisal_target` and `surprisal_rival` in
          bits.
        - `summary`: a row per `model` and `condition`, with its `items` and `runs`, the mean
          probability of the `target`, and how often that is `chosen`, both in percent.

    Example:
        >>> from simulations.seq2seq import simulate
        >>> small = {"hidden_size": 8, "updates": 2, "sizes": (200, 2, 2, 2)}
        >>> trained = simulate(**small, engine="torch", quiet=True)
        >>> list(choose(trained, "question", quiet=True).summary)
        ['model', 'condition', 'items', 'runs', 'target', 'chosen']
    """
    if parse_strategy is not None:
        parse_strategy = known_strategy(parse_strategy)
    item_list = read_list(items, columns)

    from cogmodel.seq2seq.choosing import answer_list

    folder = answer_list(
        list(map(Path, as_list(checkpoint))),
        item_list,
        Path(out),
        models=as_list(model),
        index=index,
        parse_strategy=parse_strategy,
        device=device,
        quiet=quiet,
    )
    return tabulate(folder.path)


def conditions(
    study: str | None,
    *,
    data: Path | str | None = None,
    lr: float | Iterable[float] = Condition.lr,
    hidden_size: int | Iterable[int] = Condition.hidden_size,
    updates: int | Iterable[int] | None = None,
    unambiguous_share: float | Iterable[float] = 0,
    grammar: Path | str | None = None,
    **given: Any,
) -> list[Condition]:
    """A study's cells, or the one model that is described, at each value of each sweep."""
    if study is not None:
        check_choice("study", study, studies.STUDIES)
        clash = [name for name in _CHOSEN_BY_A_STUDY if name in given]
        if data is not None:
            clash.append("data")
        if clash:
            raise InputError(f"a study chooses its own tasks and models. Drop --{clash[0]}.")
    elif data is None:
        check_choice("task", given.setdefault("task", "question"), TASKS)
    else:  # The prefix keeps a user's data apart from the paper's, and from its published values.
        given["task"] = "own_" + re.sub(r"\W+", "_", given.get("task") or Path(data).name)[:60]
    cells = [cell | given for cell in studies.STUDIES[study]] if study else [given]
    if grammar is not None:
        if data is not None:
            raise InputError("--grammar generates the sentences. Drop that, or --data.")
        cells = [cell | {"task": name_with_grammar(cell["task"], grammar)} for cell in cells]
    sweep = product(cells, *map(as_list, (lr, hidden_size, updates, unambiguous_share)))
    found = (
        Condition.as_in_paper(
            **cell, lr=rate, hidden_size=size, updates=length, unambiguous_share=share
        )
        for cell, rate, size, length, share in sweep
    )
    return list(dict.fromkeys(found))


def _split(arguments: Mapping[str, Any]) -> tuple[Execution, dict[str, Any]]:
    """How runs are carried out, and what was given of the study. Weights are always kept."""
    given = {name: value for name, value in arguments.items() if value is not None}
    of_the_study = {name: value for name, value in given.items() if name in _OF_THE_STUDY}
    return Execution.among(arguments, save_weights=True), of_the_study


def _plan(
    study: str | None,
    out: Path,
    *,
    seed: int = 0,
    data_seed: int = 0,
    sizes: Sequence[int] | None = None,
    model: str | type | None = None,
    key_word: int | None = None,
    **options: Any,
) -> "tuple[Callable[..., Study], list[Condition]]":
    own = None
    if model is not None:
        clash = [name for name in _CHOSEN_BY_A_MODEL if name in options]
        if study:
            clash.append("study")
        if clash:
            raise InputError(f"--model is the whole model. Drop --{clash[0].replace('_', '-')}.")
        from cogmodel.training.own_model import OwnModel

        own = OwnModel.find(model)
        options |= {"encoder": own.name, "decoder": own.name}
    cells = conditions(study, **options)
    if options.get("data") and (sizes or data_seed):
        raise InputError("--sizes and --data-seed are for generated tasks. With --data, drop them.")
    if key_word is not None and not options.get("data"):
        raise InputError("a built-in task has its own key word. Drop --key-word, or give --data.")
    check_seed(seed)
    check_seed(data_seed)
    grammar = read_grammar(options["grammar"]) if options.get("grammar") is not None else None

    from cogmodel.seq2seq.study import Study

    make_study = partial(
        Study,
        seed=seed,
        data_seed=data_seed,
        sizes=PAPER_SIZES if sizes is None else Sizes(*sizes),
        data=options.get("data"),
        key_word=key_word,
        grammar=grammar,
        out=out,
        own=own,
        published=studies.published(),
    )
    return make_study, cells
