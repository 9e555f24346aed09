"""A results folder's copy of a researcher's grammar, by which its runs are scored."""

from cogmodel.runs.folder import ResultsFolder
from cogmodel.runs.seeds import fingerprint
from stimuli.io.errors import InputError
from stimuli.io.writing import write_atomically
from stimuli.syntax.grammar import Grammar
from stimuli.syntax.grammar_file import read_grammar


def hash_entry(task: str, grammar: Grammar) -> dict[str, str]:
    """A manifest's hash of the grammar's text, in UTF-8 with plain line ends."""
    return {_entry(task): fingerprint(grammar.text.encode())}


def store_grammar(folder: ResultsFolder, task: str, grammar: Grammar) -> None:
    """Keep the grammar beside the task's sentences."""
    write_atomically(folder.path / "data" / f"{task}.toml", grammar.text.encode())


def stored_grammar(folder: ResultsFolder, task: str) -> Grammar | None:
    """The grammar that a task was drawn from, or None if that was no researcher's."""
    if _entry(task) not in folder.manifest.hashes:
        return None
    path = folder.path / "data" / f"{task}.toml"
    grammar = read_grammar(path) if path.is_file() else None
    if grammar is None or not hash_entry(task, grammar).items() <= folder.manifest.hashes.items():
        raise InputError(
            f"{path} is missing or was changed, and the runs cannot be scored without it. "
            "Restore it, or repeat the command that made the folder."
        )
    return grammar


def _entry(task: str) -> str:
    return f"grammar entries for {task}"
