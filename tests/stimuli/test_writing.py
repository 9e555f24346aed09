import errno
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stimuli.io import writing
from stimuli.io.cells import guarded, unguarded
from stimuli.io.writing import write_atomically


@pytest.fixture
def lock(monkeypatch):
    """Refuse to replace a file some times, as Windows does while another program has it open."""

    def lock(times):
        refusals, replace = list(range(times)), Path.replace

        def locked(self, target):
            if refusals:
                refusals.pop()
                raise PermissionError(errno.EACCES, "Access is denied")
            return replace(self, target)

        monkeypatch.setattr(Path, "replace", locked)
        monkeypatch.setattr(writing.time, "sleep", lambda seconds: None)

    return lock


def test_a_brief_lock_is_waited_out(tmp_path, lock):
    lock(5)
    write_atomically(tmp_path / "a.csv", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


def test_a_lasting_lock_is_named_and_keeps_the_old_file(tmp_path, lock):
    (tmp_path / "a.csv").write_bytes(b"old")
    lock(100)
    with pytest.raises(PermissionError, match=r"open in another program.*a\.csv"):
        write_atomically(tmp_path / "a.csv", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_formulas_are_guarded_and_numbers_are_not():
    cells = ["=1+1", "-DLD", "-1+A1", "-0.5", "+1", "'tis"]
    assert list(map(guarded, cells)) == ["'=1+1", "'-DLD", "'-1+A1", "-0.5", "+1", "'tis"]


@given(st.text("'=-1.a", max_size=4))
def test_guarding_loses_nothing(cell):
    assert unguarded(guarded(cell)) == cell
