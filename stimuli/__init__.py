"""What people and models are shown, and what their answers mean."""

from stimuli.io.errors import InputError

__all__ = ["InputError"]
