"""For how many sentences of a set each score is known, and how."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence

from stimuli.syntax.judge import FIRST_WORD, MAIN_VERB, MISSING, Judge

HOW_TO_GET_A_KEY = (
    "To score it, give its position with --key-word N, or add a column with the linear rule's "
    "output."
)


class Coverage:
    """What a scorer knows of its sentences, whatever the outputs."""

    def __init__(self, judges: Sequence[Judge]):
        keys = [judge.key for judge in judges]
        self.sentences = len(judges)
        self.with_key = len(keys) - keys.count(None)
        self.with_rules = sum(judge.rules is not None for judge in judges)
        self.with_kinds = sum(judge.has_kinds for judge in judges)
        positions = [key.position if key else MISSING for key in keys]
        self.fingerprint = hashlib.sha256(repr(positions).encode()).hexdigest()[:16]
        """Tells whether two scorers of the same sentences look at the same words."""
        self.as_in_paper = set(keys) <= {FIRST_WORD, MAIN_VERB}
        """Whether every key word is one of McCoy et al.'s two."""
        measures = {key.measure for key in keys if key}
        self.measure = measures.pop() if len(measures) == 1 else "key-word accuracy"
        self._keys = Counter(key.description for key in keys if key)
        self._rules = Counter(judge.rules.source for judge in judges if judge.rules)

    def key_sentence(self, what: str = "sentences") -> str:
        """``The key word is scored for 104 of 300 sentences: it is ...``"""
        if not self.with_key:
            return f"The key word is known for none of the {self.sentences:,} {what}."
        return (
            f"The key word is scored for {self.with_key:,} of {self.sentences:,} {what}. "
            f"It is {_with_counts(self._keys)}."
        )

    def bounds_sentence(self, lowest: float, highest: float) -> str:
        """What scores on the known sentences leave open, if all the others are wrong or right."""
        known = self.with_key / self.sentences
        return (
            "These are no random sample. Over all sentences, the score could be anything "
            f"from {lowest * known:.2f} to {highest * known + 1 - known:.2f}."
        )

    def rule_sentences(self, what: str = "sentences") -> Iterator[str]:
        """Which sentences the shares of the two rules and the error tables are of."""
        if self.with_rules:
            yield (
                f"The rules are told apart on {self.with_rules:,} of {self.sentences:,} {what}. "
                f"The linear rule is {_with_counts(self._rules)}."
            )
        elif self.with_key:
            yield (
                "To tell a linear model from a broken one, add a column with the linear rule's "
                "output, on sentences where it is not the target."
            )
        if 0 < self.with_kinds < self.sentences:
            yield f"The kinds of error are of the {self.with_kinds:,} that our grammar transforms."


def _with_counts(counts: Counter[str]) -> str:
    if len(counts) == 1:
        return next(iter(counts))
    return "; or ".join(f"{text} ({count:,})" for text, count in counts.most_common())
