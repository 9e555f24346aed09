"""The kinds of trial. Each file holds one's settings, items, screens, answers and columns."""

from experiments_human.paradigms.base import SessionParadigm
from experiments_human.paradigms.choice import SentenceChoice
from experiments_human.paradigms.maze import Maze
from experiments_human.paradigms.pointing import Pointing
from experiments_human.paradigms.rating import Rating
from experiments_human.paradigms.reading import Reading
from experiments_human.paradigms.verification import Verification

PARADIGMS: dict[str, type[SessionParadigm]] = {
    "pointing": Pointing,
    "verification": Verification,
    "choice": SentenceChoice,
    "reading": Reading,
    "maze": Maze,
    "rating": Rating,
}
"""By the name that `--mode` takes."""
