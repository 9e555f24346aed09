"""Testing pretrained models from Python. The command line is a thin layer over this."""

from collections.abc import Iterable
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cogmodel.pretrained.config import Condition
from simulations.execution import Execution, as_list
from stimuli.io.errors import InputError, check_choice, check_seed, check_whole_number

if TYPE_CHECKING:
    from cogmodel.analysis.pretrained.results import PretrainedResults

TASKS = ("phrase", "question", "tense")
PROMPTS_PER_TASK = 3
DEFAULT_SENTENCES = 100
DEFAULT_OUT = "results/pretrained"


def simulate(
    model: str | Path | Iterable[str | Path],
    *,
    task: str | Iterable[str] = TASKS,
    items: Path | str | None = None,
    sentences: int = DEFAULT_SENTENCES,
    seed: int = 0,
    runs: int | str | range = PROMPTS_PER_TASK,
    out: Path | str = DEFAULT_OUT,
    **how: Any,
) -> "PretrainedResults | None":
    """Put the prompts that `out` still lacks to each model, and return the whole folder's results.

    The arguments are the options of ``python -m simulations.pretrained``. A run is a prompt. The
    result is None only while jobs are on a cluster, with ``wait=False``.
    """
    execution = Execution.of(how, runs=runs)
    if execution.numbers()[-1] > PROMPTS_PER_TASK:
        raise InputError(f"a run is a prompt, and there are {PROMPTS_PER_TASK}. Use fewer --runs.")
    for name in as_list(task):
        check_choice("task", name, TASKS)
    check_whole_number("the number of sentences", sentences, 1, 5_000)
    check_seed(seed)
    if items is not None and "phrase" not in as_list(task):
        raise InputError("--items belongs to --task phrase. Add that, or drop it.")

    from cogmodel.pretrained.study import Study

    pairs = product(map(str, as_list(model)), as_list(task))
    conditions = list(dict.fromkeys(Condition(*pair) for pair in pairs))
    if len({condition.name for condition in conditions}) < len(conditions):
        raise InputError("two models have names that end alike. Give each its own --out.")
    make_study = partial(Study, out=Path(out), items=items, sentences=sentences, seed=seed)
    return execution.carry_out(make_study, conditions)
