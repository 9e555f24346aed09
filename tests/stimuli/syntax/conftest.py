import pytest

from stimuli.syntax import read_examples


@pytest.fixture(scope="session")
def released(reference):
    """Reads one of the authors' data files."""
    return lambda name, **trees: read_examples(reference / "seq2seq" / "data" / name, **trees)
