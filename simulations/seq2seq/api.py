"""Running a seq2seq study from Python. The command line is a thin layer over this."""

from collections.abc import Sequence
from math import ceil
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cogmodel.seq2seq.config import known_strategy
from cogmodel.training.engines import Engine, available_cores
from simulations.execution import Execution, tabulate
from simulations.seq2seq.options import OWN_MODEL, Data, Model, ParseStrategy, Training
from simulations.seq2seq.plan import plan
from simulations.seq2seq.studies import STUDIES
from stimuli.choice import read_list
from stimuli.io.frames import TableLike
from stimuli.io.options import Columns, Flag, Quiet, among, takes
from stimuli.reading import is_sentence_list, read_sentences
from stimuli.syntax.tasks import MAX_SIZE, Sizes

if TYPE_CHECKING:
    import pandas as pd

    from cogmodel.analysis.choice.results import ChoiceResults
    from cogmodel.analysis.seq2seq.results import Seq2SeqResults
    from cogmodel.analysis.surprisal.results import SurprisalResults
    from cogmodel.seq2seq.trained import TrainedModel

DEFAULT_OUT = "results/seq2seq"
_TIMED_BATCHES = 100


@takes(Data, Model, Training, Execution, without=["save_weights"])
def simulate(
    study: Annotated[str | None, Flag(choices=STUDIES)] = None,
    *,
    out: Annotated[Path | str | None, Flag("DIR")] = None,
    seed: int = 0,
    runs: int | str | range = 1,
    **options: Any,
) -> "Seq2SeqResults | None":
    """Train the runs that `out` still lacks, and return the results of the whole folder.

    What is not given follows the paper's protocol for the model. An option that cannot be used
    raises `InputError` before any training.

    Args:
        study: One of the paper's experiments, such as `units-attention` or `trees`, or `all`. It
            chooses the tasks and models. Without it, one model is trained.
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
    execution = among(options, Execution, runs=runs, save_weights=True)
    return execution.carry_out(*plan(study, Path(out or DEFAULT_OUT), seed, options))


@takes(simulate)
def estimate(
    study: str | None = None,
    *,
    out: Path | str | None = None,
    runs: int | str | range = 1,
    **options: Any,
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

    execution = among(options, Execution, runs=runs)
    count, wanted = len(execution.numbers()), Engine.choose(execution.engine, execution.device)
    folder, seed = Path(out or DEFAULT_OUT), options.get("seed", 0)
    _, cells = plan(study, folder, seed, options)
    if not options.get("data"):  # An update takes as long with any sizes that fill its batches.
        shares = options.get("unambiguous_share", ())
        filling = _TIMED_BATCHES * max(condition.batch_size for condition in cells)
        filling = min(filling, Sizes(*options.get("sizes") or ()).train)
        train = max([200, filling, *(ceil(1 / share) for share in shares if share >= 1 / MAX_SIZE)])
        options["sizes"] = (train, 10, 200, 10)
    make_study, cells = plan(study, folder, seed, options)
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


@takes(Execution)
def load_model(
    checkpoint: Annotated[PathLike[str] | str, Flag("DIR")],
    *,
    run: int | None = None,
    index: Path | str | None = None,
    parse_strategy: ParseStrategy = None,
    model: Annotated[str | type | None, OWN_MODEL] = None,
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


@takes(load_model)
def choose(
    checkpoint: Sequence[PathLike[str] | str],
    items: TableLike,
    *,
    out: Annotated[Path | str | None, Flag("DIR")] = None,
    columns: Columns = None,
    model: Sequence[str | type] = (),
    index: Path | str | None = None,
    parse_strategy: ParseStrategy = None,
    device: str = "auto",
    quiet: Quiet = False,
) -> "ChoiceResults | SurprisalResults":
    """Let every stored run answer a choice list, and return the results of the whole folder.

    Given a list of sentences, language models give their surprisal at each word.

    Args:
        checkpoint: One or several of: results or their folders, conditions' folders, the authors'
            folders, and a folder of those.
        items: A list's file or DataFrame, or the built-in `question`, `tense` or `passive`.
        out: The results folder for the answers. By default `results/seq2seq-choice`, or for
            sentences `results/seq2seq-surprisal`.
        model: Your own classes or ``FILE.py:Class``, if runs are of those.

    Returns:
        Results, with `figure()` and these DataFrames.

        - `answers`: a row per `model`, `run` and item, with the list's columns, `p_target` (the
          target's share of the two probabilities), and `surprisal_target` and `surprisal_rival` in
          bits.
        - `summary`: a row per `model` and `condition`, with its `items` and `runs`, the mean
          probability of the `target`, and how often that is `chosen`, both in percent.

        For sentences, `answers` has a row per word, with its `sentence`, `position`, `word` and
        `surprisal` in bits, and `sentences` has each one's `log_probability`.

    Example:
        >>> from simulations.seq2seq import simulate
        >>> small = {"hidden_size": 8, "updates": 2, "sizes": (200, 2, 2, 2)}
        >>> trained = simulate(**small, engine="torch", quiet=True)
        >>> list(choose(trained, "question", quiet=True).summary)
        ['model', 'condition', 'items', 'runs', 'target', 'chosen']
    """
    if parse_strategy is not None:
        parse_strategy = known_strategy(parse_strategy)
    has_sentences = is_sentence_list(items, columns)
    item_list = read_sentences(items, columns) if has_sentences else read_list(items, columns)
    out = out or ("results/seq2seq-surprisal" if has_sentences else "results/seq2seq-choice")

    from cogmodel.seq2seq.choosing import answer_list

    folder = answer_list(
        list(map(Path, checkpoint)),
        item_list,
        Path(out),
        models=model,
        index=index,
        parse_strategy=parse_strategy,
        device=device,
        quiet=quiet,
    )
    return tabulate(folder.path)
