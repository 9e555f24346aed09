"""Testing pretrained models from Python. The command line is a thin layer over this."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cogmodel.pretrained.config import FULL_PRECISION, PRECISIONS, Condition
from simulations.execution import Execution
from stimuli.choice import BUILT_IN_LISTS, read_list
from stimuli.io.errors import InputError, check_choice, check_seed, check_whole_number
from stimuli.io.frames import ITEMS, TableLike, as_source
from stimuli.io.options import Columns, Flag, among, takes
from stimuli.syntax.phenomena import PHENOMENA

if TYPE_CHECKING:
    from cogmodel.analysis.choice.results import ChoiceResults
    from cogmodel.analysis.pretrained.results import PretrainedResults

TASKS = ("phrase", *PHENOMENA)
DEFAULT_TASKS = ("phrase", "question", "tense")
"""Those that are put as prompts."""
CHOICE = "choice"
PROMPTS_PER_TASK = 3
DEFAULT_SENTENCES = 100
DEFAULT_OUT = "results/pretrained"
DEFAULT_CHOICES = "results/pretrained-choice"


@takes(Execution, without=("engine", "save_weights"))
def simulate(
    model: Annotated[Sequence[str | Path], Flag("NAME")],
    *,
    task: Annotated[Sequence[str], Flag(choices=(*TASKS, CHOICE))] = DEFAULT_TASKS,
    items: "TableLike | None" = None,
    columns: Columns = None,
    precision: Annotated[str, Flag(choices=PRECISIONS)] = FULL_PRECISION,
    sentences: int = DEFAULT_SENTENCES,
    seed: int = 0,
    out: Annotated[Path | str | None, Flag("DIR")] = None,
    runs: int | str | range | None = None,
    **options: Any,
) -> "PretrainedResults | ChoiceResults | None":
    """Let pretrained models answer what `out` still lacks, and return the whole folder's results.

    An option that cannot be used raises `InputError` before any model answers.

    Args:
        model: One or several Hugging Face names or folders.
        task: `choice`, or any of `phrase`, `question`, `tense` and `passive`, which are prompted
            and need a causal model.
        items: The list of the choice or phrase task: a file or a DataFrame. For `choice` also the
            built-in `question`, `tense` or `passive`.
        precision: `float32`, or for half the memory `bfloat16` or `float16`.
        sentences: How many gen sentences a prompted task has, with as many controls.
        seed: Decides which sentences those are.
        runs: In a prompted task, a run is one of three prompts. By default, all three.
        out: The results folder. By default `results/pretrained` or `results/pretrained-choice`.

    Returns:
        Results, with `figure()` and these DataFrames. For the choice task:

        - `answers`: a row per `model` and item, with the list's columns, `p_target` (the target's
          share of the two probabilities), and `surprisal_target` and `surprisal_rival` in bits.
        - `summary`: a row per `model` and `condition`, with its `items` and `runs`, the mean
          probability of the `target`, and how often that is `chosen`, both in percent.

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
        check_choice("task", name, (*TASKS, CHOICE))
    check_choice("precision", precision, PRECISIONS)
    check_whole_number("the number of sentences", sentences, 1, 5_000)
    check_seed(seed)
    pairs = product(map(str, model), task)
    conditions = list(dict.fromkeys(Condition(source, name, precision) for source, name in pairs))
    if len({condition.name for condition in conditions}) < len(conditions):
        raise InputError("two models have names that end alike. Give each its own --out.")

    if CHOICE in task:
        execution = among(options, Execution, runs=1 if runs is None else runs)
        if set(task) != {CHOICE}:
            raise InputError("--task choice has a results folder of its own. Run it by itself.")
        if items is None:
            raise InputError("--task choice needs a list. Add --items FILE, or question.")
        if execution.numbers()[-1] > 1 or sentences != DEFAULT_SENTENCES:
            raise InputError("a model answers a whole list, once. Drop --runs and --sentences.")
        item_list = read_list(items, columns)

        from cogmodel.pretrained.choice import ChoiceStudy

        make_choice_study = partial(ChoiceStudy, out=Path(out or DEFAULT_CHOICES), items=item_list)
        return execution.carry_out(make_choice_study, conditions)

    execution = among(options, Execution, runs=PROMPTS_PER_TASK if runs is None else runs)
    if execution.numbers()[-1] > PROMPTS_PER_TASK:
        raise InputError(f"a run is a prompt, and there are {PROMPTS_PER_TASK}. Use fewer --runs.")
    if columns or (str(items) in BUILT_IN_LISTS and not Path(str(items)).is_file()):
        raise InputError("a choice list and --column belong to --task choice. Add that.")
    if items is not None and "phrase" not in task:
        raise InputError("--items belongs to --task phrase or choice. Use one of them, or drop it.")

    from cogmodel.pretrained.study import PretrainedStudy

    make_study = partial(
        PretrainedStudy, out=Path(out or DEFAULT_OUT), items=items, sentences=sentences, seed=seed
    )
    return execution.carry_out(make_study, conditions)
