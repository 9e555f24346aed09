"""Questions, tense (McCoy et al. 2020) and passives (Mueller et al. 2022): data and scores.

Scoring needs pandas, which is slow to load, so it is imported from `stimuli.syntax.metrics`.
"""

from stimuli.syntax.examples import SPLITS, Dataset, Example
from stimuli.syntax.files import parse_input, read_dataset, read_examples, write_dataset
from stimuli.syntax.grammar_file import read_grammar
from stimuli.syntax.tasks import TASKS, Sizes, generate
from stimuli.syntax.trees import MAX_TOKENS, Tree

__all__ = [
    "MAX_TOKENS",
    "SPLITS",
    "TASKS",
    "Dataset",
    "Example",
    "Sizes",
    "Tree",
    "generate",
    "parse_input",
    "read_dataset",
    "read_examples",
    "read_grammar",
    "write_dataset",
]
