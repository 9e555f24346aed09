"""The account of everything that was read, but is no trial."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from cogmodel.analysis import apa

NOT_TABLES = "Files not read, since they are not response tables"
BELOW = "Files not read, since they lie in a folder below other data"
BROKEN_OFF = "rows that break off"


@dataclass
class Account:
    """Each step of reading adds to it. Rows and people are counted by what happened to them."""

    not_trials: Counter[str] = field(default_factory=Counter)
    """Rows of the tables that were read, such as the practice."""
    unread: Counter[str] = field(default_factory=Counter)
    """Rows that are in no table, since they are torn or copies."""
    removed: Counter[str] = field(default_factory=Counter)
    """People of whom no data are left."""
    without_trials: Counter[str] = field(default_factory=Counter)
    """People who are in the tables, but have no trial."""
    sentences: list[str] = field(default_factory=list)
    """They name no file and nobody."""
    names: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Files and sessions under a heading. The page says how many, and the terminal which."""

    @property
    def passed_over(self) -> Counter[str]:
        """All rows that are no trials."""
        return self.not_trials + self.unread

    @property
    def absent(self) -> Counter[str]:
        """All people who are in no other count."""
        return self.removed + self.without_trials

    @property
    def notes(self) -> list[str]:
        """For the page."""
        headings = sorted(self.names.items())
        counts = [f"{heading}: {len(names):,}." for heading, names in headings if names]
        return counts + self.sentences

    @property
    def for_terminal(self) -> list[str]:
        """These name files and people."""
        return [note for named in sorted(self.names.items()) for note in apa.first_few(*named)]
