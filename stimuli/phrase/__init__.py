"""The *second blue ball* task: trials, their readings, item lists and pictures."""

from stimuli.phrase.drawing import draw_trial
from stimuli.phrase.items import read_items
from stimuli.phrase.making import make_items
from stimuli.phrase.trials import ABSENT, Kind, Trial

__all__ = ["ABSENT", "Kind", "Trial", "draw_trial", "make_items", "read_items"]
