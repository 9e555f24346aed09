"""The released home of `stimuli.syntax.move_first_tree`."""

from stimuli.syntax import move_first_tree

__all__ = ["move_first_tree"]
