"""From a researcher's options to the conditions of a study, refusing those that clash."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cogmodel.seq2seq.config import Condition
from simulations.seq2seq import studies
from simulations.seq2seq.options import Data
from stimuli.io.arguments import as_list
from stimuli.io.errors import InputError, check_choice, check_seed
from stimuli.io.options import among
from stimuli.syntax.grammar_file import read_grammar
from stimuli.syntax.tasks import TASKS, Sizes, name_with_grammar

if TYPE_CHECKING:
    from cogmodel.seq2seq.study import Seq2SeqStudy

_CHOSEN_BY_A_STUDY = ("task", "encoder", "decoder", "attention", "parse_strategy", "objective")
_OF_A_CONDITION = {"data", "grammar", *(field.name for field in fields(Condition))}
_CHOSEN_BY_A_MODEL = ("encoder", "decoder", "attention", "hidden_size", "layers")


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


def plan(
    study: str | None, out: Path, seed: int, options: Mapping[str, Any]
) -> "tuple[Callable[..., Seq2SeqStudy], list[Condition]]":
    """The conditions that `simulate`'s options ask for, and what makes a study of some of them."""
    given = {name: value for name, value in options.items() if value not in (None, ())}
    data, own = among(given, Data), None
    if "model" in given:
        clash = [name for name in _CHOSEN_BY_A_MODEL if name in given]
        if study:
            clash.append("study")
        if clash:
            raise InputError(f"--model is the whole model. Drop --{clash[0].replace('_', '-')}.")
        from cogmodel.training.own_model import OwnModel

        own = OwnModel.find(given["model"])
        given |= {"encoder": own.name, "decoder": own.name}
    cells = conditions(study, **{name: given[name] for name in given if name in _OF_A_CONDITION})
    if data.data and (data.sizes or data.data_seed or data.data_version is not None):
        raise InputError(
            "--sizes, --data-seed and --data-version are for generated tasks. "
            "With --data, drop them."
        )
    if data.key_word is not None and not data.data:
        raise InputError("a built-in task has its own key word. Drop --key-word, or give --data.")
    check_seed(seed)
    check_seed(data.data_seed)
    grammar = None if data.grammar is None else read_grammar(data.grammar)

    from cogmodel.runs.data_version import data_version_for
    from cogmodel.seq2seq.study import Seq2SeqStudy

    make_study = partial(
        Seq2SeqStudy,
        seed=seed,
        data_seed=data.data_seed,
        data_version=data_version_for(out, data.data_version),
        sizes=Sizes(*data.sizes),
        data=data.data,
        key_word=data.key_word,
        grammar=grammar,
        out=out,
        own=own,
        published=studies.published(),
    )
    return make_study, cells
