"""Testing pretrained models from Python. The command line is a thin layer over this."""

from collections.abc import Iterable, Mapping
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cogmodel.pretrained.config import FULL_PRECISION, PRECISIONS, Condition
from simulations.execution import Execution, as_list
from stimuli.choice import BUILT_IN_LISTS, read_list
from stimuli.io.errors import InputError, check_choice, check_seed, check_whole_number
from stimuli.io.frames import ITEMS, TableLike, as_source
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


def simulate(
    model: str | Path | Iterable[str | Path],
    *,
    task: str | Iterable[str] = DEFAULT_TASKS,
    items: "TableLike | None" = None,
    columns: Mapping[str, str] | None = None,
    precision: str = FULL_PRECISION,
    sentences: int = DEFAULT_SENTENCES,
    seed: int = 0,
    runs: int | str | range | None = None,
    out: Path | str | None = None,
    **how: Any,
) -> "PretrainedResults | ChoiceResults | None":
    """Let each model answer what `out` still lacks, and return the whole folder's results.

    `model`: Hugging Face names or folders. `precision`: `float32`, `bfloat16` or `float16`.
    `task`: `choice`, or any of `phrase`, `question` and `tense`.
    `items`: the list of the choice task (a file, `question` or `tense`), or of the phrase task.
    `columns`: maps our column names to a choice list's headers.
    `sentences`, `seed`, `runs`: for the other tasks, in which a run is one of three prompts.
    `how`: `device`, `jobs`, `quiet` and the options for a cluster, as on the command line.

    The result is None only while jobs are on a cluster, with ``wait=False``. For the choice task,
    its `answers` has the list's columns, `p_target`, `surprisal_target` and `surprisal_rival`::

        simulate("distilbert/distilgpt2", task="choice", items="question").answers
    """
    tasks = as_list(task)
    if items is not None:
        items = as_source(items, ITEMS)
    for name in tasks:
        check_choice("task", name, (*TASKS, CHOICE))
    check_choice("precision", precision, PRECISIONS)
    check_whole_number("the number of sentences", sentences, 1, 5_000)
    check_seed(seed)
    pairs = product(map(str, as_list(model)), tasks)
    conditions = list(dict.fromkeys(Condition(source, name, precision) for source, name in pairs))
    if len({condition.name for condition in conditions}) < len(conditions):
        raise InputError("two models have names that end alike. Give each its own --out.")

    if CHOICE in tasks:
        execution = Execution.of(how, runs=1 if runs is None else runs)
        if set(tasks) != {CHOICE}:
            raise InputError("--task choice has a results folder of its own. Run it by itself.")
        if items is None:
            raise InputError("--task choice needs a list. Add --items FILE, question or tense.")
        if execution.numbers()[-1] > 1 or sentences != DEFAULT_SENTENCES:
            raise InputError("a model answers a whole list, once. Drop --runs and --sentences.")
        item_list = read_list(items, columns)

        from cogmodel.pretrained.choice import ChoiceStudy

        make_choice_study = partial(ChoiceStudy, out=Path(out or DEFAULT_CHOICES), items=item_list)
        return execution.carry_out(make_choice_study, conditions)

    execution = Execution.of(how, runs=PROMPTS_PER_TASK if runs is None else runs)
    if execution.numbers()[-1] > PROMPTS_PER_TASK:
        raise InputError(f"a run is a prompt, and there are {PROMPTS_PER_TASK}. Use fewer --runs.")
    if columns or (str(items) in BUILT_IN_LISTS and not Path(str(items)).is_file()):
        raise InputError("a choice list and --column belong to --task choice. Add that.")
    if items is not None and "phrase" not in tasks:
        raise InputError("--items belongs to --task phrase or choice. Use one of them, or drop it.")

    from cogmodel.pretrained.study import Study

    make_study = partial(
        Study, out=Path(out or DEFAULT_OUT), items=items, sentences=sentences, seed=seed
    )
    return execution.carry_out(make_study, conditions)
