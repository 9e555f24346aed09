"""The phenomena, a module each. Everything else finds them through `PHENOMENA`."""

from collections.abc import Mapping

from stimuli.syntax.phenomena.base import Phenomenon
from stimuli.syntax.phenomena.passive import Passive
from stimuli.syntax.phenomena.question import Question
from stimuli.syntax.phenomena.tense import Tense

PHENOMENA: Mapping[str, Phenomenon] = {p.name: p for p in (Question(), Tense(), Passive())}

ASKED_BY = {p.task_token: p for p in PHENOMENA.values()}
"""The tokens that ask for a transformation. Any other task token asks for a copy."""
TASK_TOKENS = tuple(
    dict.fromkeys(token for p in PHENOMENA.values() for token in (p.copy_token, p.task_token))
)
TREE_CONTROLS = {p.task_token: p.control for p in PHENOMENA.values() if p.control}
"""By task token. A phenomenon whose two rules give the same tree has none."""
KINDS = {column: kinds for p in PHENOMENA.values() for column, kinds in p.kinds.items()}
ERROR_TABLES = {name: table for p in PHENOMENA.values() for name, table in p.error_tables.items()}
WITH_TOKEN = {
    token: [p for p in PHENOMENA.values() if token in (p.copy_token, p.task_token)]
    for token in TASK_TOKENS
}
"""The phenomena whose inputs may end in each token. Several may share a copy token."""
