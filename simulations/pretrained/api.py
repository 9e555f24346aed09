"""Testing pretrained models from Python. The command line is a thin layer over this."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cogmodel.pretrained.config import FULL_PRECISION, PRECISIONS, Condition
from simulations.execution import Execution
from simulations.like import LikePeople
from stimuli.choice import BUILT_IN_LISTS, read_list
from stimuli.io.errors import InputError, check_choice, check_seed, check_whole_number
from stimuli.io.frames import ITEMS, TableLike, as_source
from stimuli.io.options import Columns, Flag, among, takes
from stimuli.reading import read_sentences
from stimuli.syntax.phenomena import PHENOMENA

if TYPE_CHECKING:
    from cogmodel.analysis.choice.results import ChoiceResults
    from cogmodel.analysis.learning.results import LikeResults
    from cogmodel.analysis.pretrained.results import PretrainedResults
    from cogmodel.analysis.surprisal.results import SurprisalResults

TASKS = ("phrase", *PHENOMENA)
DEFAULT_TASKS = ("phrase", "question", "tense")
"""Those that are put as prompts."""
LIST_READERS: dict[str, Callable[..., Any]] = {"choice": read_list, "surprisal": read_sentences}
"""The tasks in which a model answers a whole list, once."""
PROMPTS_PER_TASK = 3
DEFAULT_SENTENCES = 100
DEFAULT_OUT = "results/pretrained"


@takes(LikePeople, Execution, without=("engine", "save_weights"))
def simulate(
    model: Annotated[Sequence[str | Path], Flag("NAME")],
    *,
    task: Annotated[Sequence[str], Flag(choices=(*TASKS, *LIST_READERS))] = DEFAULT_TASKS,
    items: "TableLike | None" = None,
    columns: Columns = None,
    revision: Annotated[Sequence[str], Flag("NAME")] = (),
    precision: Annotated[str, Flag(choices=PRECISIONS)] = FULL_PRECISION,
    sentences: int = DEFAULT_SENTENCES,
    seed: int = 0,
    out: Annotated[Path | str | None, Flag("DIR")] = None,
    runs: int | str | range | None = None,
    **options: Any,
) -> "PretrainedResults | ChoiceResults | SurprisalResults | LikeResults | None":
    """Let pretrained models answer what `out` still lacks, and return the whole folder's results.

    An option that cannot be used raises `InputError` before any model answers.

    Args:
        model: One or several Hugging Face names or folders.
        task: `choice`, `surprisal`, or any of `phrase`, `question`, `tense` and `passive`, which
            are prompted and need a causal model.
        items: The list of the choice, surprisal or phrase task: a file or a DataFrame. For `choice`
            also the built-in `question`, `tense` or `passive`.
        revision: One or several checkpoints of each model, by their branch, tag or commit on
            Hugging Face, such as `step1000`.
        precision: `float32`, or for half the memory `bfloat16` or `float16`.
        sentences: How many gen sentences a prompted task has, with as many controls.
        seed: Decides which sentences those are.
        runs: In a prompted task, a run is one of three prompts. By default, all three.
        out: The results folder. By default `results/pretrained`, which ends in `-choice` or
            `-surprisal` for those tasks, and in `-like` with `like`.

    Returns:
        Results, with `figure()` and these DataFrames. For the choice task:

        - `answers`: a row per `model` and item, with the list's columns, `p_target` (the target's
          share of the two probabilities), and `surprisal_target` and `surprisal_rival` in bits.
        - `summary`: a row per `model` and `condition`, with its `items` and `runs`, the mean
          probability of the `target`, and how often that is `chosen`, both in percent.

        For the surprisal task, `answers` has a row per `model` and word, with its `sentence`,
        `position`, `word` and `surprisal` in bits. `sentences` has each sentence's
        `log_probability`, and `summary` the means by `model` and `condition`.

        With `like`, both have a `run` for each participant, and `participants` says whose it is.

        For the others, `summary` has a row per `model`, `task` and `prompt`: the percentages
        `control_accuracy`, `hierarchical` and `linear`, the counts `control_items` and
        `critical_items`, and a `verdict`. `answers` has a row per item, and `prompts` the texts.

    Example:
        >>> import pandas as pd
        >>> items = pd.DataFrame({"context": ["the keys"], "target": ["are"], "rival": ["is"]})
        >>> results = simulate("distilbert/distilgpt2", task="choice", items=items, quiet=True)
        >>> list(results.summary)
        ['model', 'condition', 'items', 'runs', 'target', 'chosen']
    """
    if items is not None:
        items = as_source(items, ITEMS)
    for name in task:
        check_choice("task", name, (*TASKS, *LIST_READERS))
    check_choice("precision", precision, PRECISIONS)
    check_whole_number("the number of sentences", sentences, 1, 5_000)
    check_seed(seed)
    people = among(options, LikePeople)
    if people.like and tuple(task) == DEFAULT_TASKS:
        task = ["choice"]
    revisions: list[str | None] = [*revision] or [None]
    asked = dict.fromkeys(product(map(str, model), revisions, task))
    conditions = [Condition(source, name, precision, step) for source, step, name in asked]
    if len({condition.name for condition in conditions}) < len(conditions):
        raise InputError("two models have names that end alike. Give each its own --out.")

    if people.like:
        if set(task) != {"choice"} or runs is not None or sentences != DEFAULT_SENTENCES:
            raise InputError(
                "with --like, a model answers each participant's own choices, once. Drop --task, "
                "--runs and --sentences."
            )

        from cogmodel.pretrained.like import LikeStudy

        folder = Path(out or f"{DEFAULT_OUT}-like")
        return people.simulate(
            "choice",
            LikeStudy,
            conditions,
            out=folder,
            items=items,
            columns=columns,
            options=options,
        )

    if of_list := next((name for name in task if name in LIST_READERS), None):
        execution = among(options, Execution, runs=1 if runs is None else runs)
        if set(task) != {of_list}:
            raise InputError(f"--task {of_list} has a results folder of its own. Run it by itself.")
        if items is None:
            raise InputError(f"--task {of_list} needs a list. Add --items FILE.")
        if execution.numbers()[-1] > 1 or sentences != DEFAULT_SENTENCES:
            raise InputError("a model answers a whole list, once. Drop --runs and --sentences.")
        item_list = LIST_READERS[of_list](items, columns)

        from cogmodel.pretrained.lists import ListStudy

        folder = Path(out or f"{DEFAULT_OUT}-{of_list}")
        return execution.carry_out(partial(ListStudy, out=folder, items=item_list), conditions)

    execution = among(options, Execution, runs=PROMPTS_PER_TASK if runs is None else runs)
    if execution.numbers()[-1] > PROMPTS_PER_TASK:
        raise InputError(f"a run is a prompt, and there are {PROMPTS_PER_TASK}. Use fewer --runs.")
    if columns or (str(items) in BUILT_IN_LISTS and not Path(str(items)).is_file()):
        raise InputError("such a list and --column belong to --task choice or surprisal. Add one.")
    if items is not None and "phrase" not in task:
        raise InputError(
            "--items belongs to --task phrase, choice or surprisal. Use one of them, or drop it."
        )

    from cogmodel.pretrained.study import PretrainedStudy

    make_study = partial(
        PretrainedStudy, out=Path(out or DEFAULT_OUT), items=items, sentences=sentences, seed=seed
    )
    return execution.carry_out(make_study, conditions)
