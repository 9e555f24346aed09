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
CONTROL_RULES = {p.task_token: p.control_rule for p in PHENOMENA.values() if p.control_rule}
"""The name of each linear rule whose trees differ from the other rule's, by its task token."""
KINDS = {column: kinds for p in PHENOMENA.values() for column, kinds in p.kinds.items()}
ERROR_TABLES = {name: table for p in PHENOMENA.values() for name, table in p.error_tables.items()}
WITH_TOKEN = {
    token: [p for p in PHENOMENA.values() if token in (p.copy_token, p.task_token)]
    for token in TASK_TOKENS
}
"""The phenomena whose inputs may end in each token. Several may share a copy token."""
