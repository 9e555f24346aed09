"""The *second blue ball* experiment for people, in PsychoPy. See ``docs/lab.md``."""

from experiments_human.folder import list_sessions
from experiments_human.launch import run_session

__all__ = ["list_sessions", "run_session"]
