"""A trained model's teacher-forced probability of each choice of a list."""

from collections.abc import Callable, Collection, Iterator
from difflib import get_close_matches

import numpy as np

from cogmodel.inputs.sentences import EncodedExamples, encode
from cogmodel.models.architecture import LM, TREE
from cogmodel.runs import choices
from cogmodel.runs.folder import RunRecord
from cogmodel.seq2seq.trained import TrainedModel
from cogmodel.seq2seq.trainers import Scorer, trainer_for
from stimuli.choice import Item, ItemList
from stimuli.io.errors import InputError, located
from stimuli.spelling import as_tokens
from stimuli.syntax.examples import Example
from stimuli.syntax.grammar import Grammar
from stimuli.syntax.inputs import implied_token, input_tree
from stimuli.syntax.parsing import parse
from stimuli.syntax.phenomena import TASK_TOKENS
from stimuli.syntax.tasks import TASKS
from stimuli.syntax.trees import (
    MAX_TOKENS,
    Tokens,
    Tree,
    bracketed,
    from_brackets,
    without_brackets,
)


class ChoiceScoring:
    """A list as the runs of one condition answer it. Messages call that condition `name`."""

    def __init__(self, model: TrainedModel, items: ItemList, name: str):
        self._items, self.examples = items.items, as_examples(model, items, name)
        self._encoded = encode(self.examples, model.vocabulary, model.trees)

    @staticmethod
    def method(model: TrainedModel) -> str:
        """How this model's probabilities come about, in words."""
        if model.plain:
            return "A choice's probability is that of all its words, as they follow the context."
        if model.architecture.decoder == TREE:
            return (
                "The context is the input. A tree decoder is given each choice's own tree, so "
                "its probability is that of the words, given their structure."
            )
        return (
            "The context is the input. A choice's probability is teacher-forced, over all its "
            "words."
        )

    def record(self, model: TrainedModel, trained_on: np.ndarray, name: object) -> RunRecord:
        """One run's answers, but for the items that it was trained on."""
        logs = log_probabilities(model, self._encoded)
        check_finite(logs, name)
        table = choices.by_option(logs, self._items)
        return choices.record(np.where(trained_on[:, None], np.nan, table))


def known_words(model: TrainedModel) -> set[str]:
    """Those that a model was trained on. The authors' one word list also has others."""
    known = set(model.vocabulary.numbers)
    if model.task:
        known &= set(TASKS[model.task].with_grammar(model.grammar).vocabulary)
    return known


def check_finite(logs: np.ndarray, name: object) -> None:
    """Refuse the log probabilities of a run whose weights are damaged."""
    if not np.isfinite(logs).all():
        raise InputError(f"{name} gives no probabilities. Check its weights.")


def as_examples(model: TrainedModel, items: ItemList, name: str) -> list[Example]:
    """Each item's options in turn, for the model that messages call `name`."""
    known = known_words(model)
    examples: list[Example] = []
    for item in items:
        with located(items.path, item.row):
            examples += _examples(model, item, known, name)
    return examples


def log_probabilities(model: TrainedModel, examples: EncodedExamples) -> np.ndarray:
    """The natural log of each target's probability, given its input."""
    in_torch = model.engine.in_torch()
    trainer = trainer_for(in_torch, model.architecture, model.vocabulary.is_end, model.own)
    assert isinstance(trainer, Scorer)
    return trainer.log_probabilities(model.weights, examples)


def _examples(
    model: TrainedModel, item: Item, known: Collection[str], name: str
) -> Iterator[Example]:
    source, *outputs = (as_tokens(text, known) for text in (item.context, *item.options))
    sentence = without_brackets(source)
    has_tokens = not model.plain and any(token in known for token in TASK_TOKENS)
    if sentence[-1:] == (".",) and has_tokens:
        # People see no task token, so the target shows which one the item stands for.
        token = implied_token(sentence, without_brackets(outputs[0]), known, model.grammar)
        is_tree = "[" in source and (model.task or model.trees[0] == "correct")
        source = bracketed((from_brackets(source), token)) if is_tree else (*source, token)
    strategies = (model.trees[0], *[model.trees[1]] * len(outputs))
    for tokens, strategy in zip((source, *outputs), strategies, strict=True):
        _check_words(without_brackets(tokens) if strategy else tokens, known, name)
    if model.architecture.objective != LM:
        if not sentence:
            raise InputError(f"{name} needs an input. Give the item a context.")
        if model.task and without_brackets(source)[-1] not in TASK_TOKENS:
            raise InputError(
                f"{name} turns one whole sentence into another. End the context with a full stop, "
                "and make each choice a whole sentence."
            )
    needs_brackets = bool(model.task and TASKS[model.task].bracketed)
    source_tree = _tree(source, input_tree, model.grammar) if model.trees[0] == "correct" else None
    if needs_brackets:
        source = bracketed(_tree(source, input_tree, model.grammar))
    _check_length(source, model.longest_input, "context", name)
    for choice in outputs:
        tree = _tree(choice, parse, model.grammar) if model.trees[1] == "correct" else None
        target = bracketed(_tree(choice, parse, model.grammar)) if needs_brackets else choice
        _check_length(target, MAX_TOKENS, "choice", name)
        yield Example(source, target, source_tree, tree)


def _tree(
    tokens: Tokens, parser: Callable[[Tokens, Grammar | None], Tree], grammar: Grammar | None
) -> Tree:
    return from_brackets(tokens) if "[" in tokens else parser(tokens, grammar)


def _check_words(tokens: Tokens, known: Collection[str], name: str) -> None:
    for word in tokens:
        if word not in known:
            similar = get_close_matches(word, known, n=1, cutoff=0.8)
            example = f", such as {similar[0]!r}" if similar else ""
            raise InputError(
                f"{name} was not trained on the word {word!r}. "
                f"Use only words of its training set{example}, or name another model."
            )


def _check_length(tokens: Tokens, limit: int, part: str, name: str) -> None:
    if len(tokens) > limit:
        raise InputError(
            f"a {part} has {len(tokens)} tokens, and {name} takes at most {limit}. Shorten it."
        )
