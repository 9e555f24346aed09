"""Running a seq2seq study from Python. The command line is a thin layer over this."""

from collections.abc import Iterable, Mapping, Sequence
from math import ceil
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from cogmodel.seq2seq.config import known_strategy
from cogmodel.training.engines import Engine, available_cores
from simulations.execution import Execution, tabulate
from simulations.seq2seq.plan import conditions as conditions  # its released home
from simulations.seq2seq.plan import plan, split_options
from stimuli.choice import read_list
from stimuli.io.arguments import as_list, refuses_unknown_options, takes_numpy_numbers
from stimuli.io.docstrings import shares_parameters
from stimuli.io.frames import TableLike
from stimuli.syntax.tasks import MAX_SIZE

if TYPE_CHECKING:
    import pandas as pd

    from cogmodel.analysis.choice.results import ChoiceResults
    from cogmodel.analysis.seq2seq.results import Seq2SeqResults
    from cogmodel.seq2seq.trained import TrainedModel

DEFAULT_RUNS = 1
DEFAULT_OUT = "results/seq2seq"
DEFAULT_CHOICES = "results/seq2seq-choice"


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
    data_version: int | None = None,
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
        data_version: How repeated sentences are discarded. By default that of `out`, and for a new
            folder 2, which follows the authors' files.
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
    execution, options = split_options(locals())
    return execution.carry_out(*plan(study, Path(out or DEFAULT_OUT), **options))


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
    data_version: int | None = None,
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
        out: Only its data version is read. Stored runs do not shorten the estimate.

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

    execution, options = split_options(locals())
    count, wanted = len(execution.numbers()), Engine.choose(execution.engine, execution.device)
    if not options.get("data"):  # An update takes as long, whatever the sizes.
        shares = [share for share in as_list(options.get("unambiguous_share", 0)) if share]
        train = max([200, *(ceil(1 / share) for share in shares if share >= 1 / MAX_SIZE)])
        options["sizes"] = (train, 10, 200, 10)
    make_study, cells = plan(study, Path(out or DEFAULT_OUT), **options)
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
