"""Running a seq2seq study from Python. The command line is a thin layer over this."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields
from functools import partial
from itertools import product
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cogmodel.seq2seq.config import Condition, known_strategy
from cogmodel.training.engines import Engine, available_cores
from simulations.execution import Execution, as_list, tabulate
from simulations.seq2seq import studies
from stimuli.choice import read_list
from stimuli.io.errors import InputError, check_choice, check_seed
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


def simulate(
    study: str | None = None,
    *,
    runs: int | str | range = DEFAULT_RUNS,
    out: Path | str | None = None,
    **options: Any,
) -> "Seq2SeqResults | None":
    """Train the runs that `out` still lacks, and return the results of the whole folder.

    The arguments are the options of ``python -m simulations.seq2seq``, such as `task`, `encoder`,
    `lr` and `cluster`. One that cannot be used raises `InputError` before any training. The
    result is None only while jobs are on a cluster, with ``wait=False``.
    """
    execution = _execution(options, runs)
    return execution.carry_out(*_plan(study, Path(out or "results/seq2seq"), **options))


def estimate(
    study: str | None = None, *, runs: int | str | range = DEFAULT_RUNS, **options: Any
) -> "pd.DataFrame":
    """The conditions that `simulate` would train, and the hours that each would take here.

    A few updates of each model are timed. Nothing is written.
    """
    import pandas as pd

    from cogmodel.seq2seq.study import seconds_per_update

    options.pop("out", None)
    execution = _execution(options, runs)
    count, wanted = len(execution.numbers()), Engine.choose(execution.engine, execution.device)
    if not options.get("data"):  # An update takes as long, whatever the sizes.
        shares = [share for share in as_list(options.get("unambiguous_share", 0)) if share]
        train = max([200, *(ceil(1 / share) for share in shares if share >= 1 / MAX_SIZE)])
        options["sizes"] = (train, 10, 200, 10)
    make_study, cells = _plan(study, Path(), **options)
    simulations, rows = make_study(cells).simulations, []
    for simulation in simulations:
        engine, _ = simulation.engine(wanted).placed(count, available_cores(execution.jobs))
        updates = simulation.condition.expected_updates
        seconds = seconds_per_update(simulation, engine, count)
        workers = engine.workers(execution.jobs, count * len(simulations))
        hours = count * updates * seconds / 3600 / workers
        rows.append((simulation.name, count, updates, seconds, hours))
    return pd.DataFrame(
        rows, columns=["condition", "runs", "updates", "seconds_per_update", "hours"]
    )


def load_model(checkpoint: Path | str, **options: Any) -> "TrainedModel":
    """A trained model, ours or the authors', with the methods `evaluate` and `answer`.

    The options are those of the `evaluate` command: `run`, `index`, `parse_strategy`, `model`,
    `device` and `engine`.
    """
    from cogmodel.seq2seq import loading

    return loading.load_model(checkpoint, **options)


def choose(
    checkpoint: Path | str | Iterable[Path | str],
    items: Path | str,
    *,
    out: Path | str = DEFAULT_CHOICES,
    columns: Mapping[str, str] | None = None,
    model: str | type | Iterable[str | type] = (),
    index: Path | str | None = None,
    parse_strategy: str | None = None,
    device: str = "auto",
    quiet: bool = False,
) -> "ChoiceResults":
    """Let every stored run answer a choice list, and return the results of the whole folder `out`.

    `checkpoint`: results folders, conditions' folders, the authors' folders or a folder of those.
    `items`: a list's file, or `question` or `tense`. `columns` maps our names to its headers.
    `model`: your own models, if runs are of those. `index`: the authors' `index.txt`.
    `parse_strategy`: the trees that tree models get; by default those of their training.

    The result's `answers` has `model`, `run`, the list's columns, `p_target`, `surprisal_target`
    and `surprisal_rival`::

        choose("results/gru", "question", out="results/gru-choice").summary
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


def _execution(options: dict[str, Any], runs: int | str | range) -> Execution:
    """Take out the options that do not describe the study. Weights are always kept."""
    how = {name: options.pop(name) for name in list(options) if name not in _OF_THE_STUDY}
    return Execution.of(how, runs=runs, save_weights=True)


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
