"""Studies with people, in PsychoPy or a browser. See ``docs/guides/people/lab.md``."""

from experiments_human.check import check_study
from experiments_human.launch import run_session
from experiments_human.session.folder import list_sessions
from experiments_human.web.export import export_web

__all__ = ["check_study", "export_web", "list_sessions", "run_session"]
