"""The kernels' cache on disk. Each new dispatcher reads it as a new command would."""

import errno
import os

import numba
import pytest
from numba.core.codegen import JITCPUCodegen

from cogmodel.training.kernels.jit import entry_point


def double(x):
    return 2 * x


def comes_from_the_cache():
    compiled = entry_point(double)
    assert compiled(21) == 42
    return bool(compiled.stats.cache_hits)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    numba.config.reload_config()
    assert not comes_from_the_cache()
    yield tmp_path
    monkeypatch.undo()
    numba.config.reload_config()


def truncated(content):
    return content[: len(content) // 2]


def with_a_hole(content):
    start = len(content) // 4
    return content[:start] + b"\xff" * 64 + content[start + 64 :]


@pytest.mark.parametrize("damage", [truncated, with_a_hole, lambda _: b""])
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_named_and_rebuilt(cache, capsys, suffix, damage):
    (file,) = cache.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    assert not comes_from_the_cache()
    assert comes_from_the_cache()
    (line,) = capsys.readouterr().err.splitlines()
    assert f"{file.parents[1]} are damaged" in line


def test_a_full_disk_is_named_and_stops_nothing(cache, capsys, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    next(cache.rglob("*.nbi")).unlink()
    monkeypatch.setattr(os, "replace", full)
    assert not comes_from_the_cache()
    assert "No space left" in capsys.readouterr().err


def test_processors_are_kept_apart_even_if_they_compiled_at_once(cache):
    def on_another_processor():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(JITCPUCodegen, "magic_tuple", lambda _: ("another", "", ""))
            return comes_from_the_cache()

    # Both found no index, so both wrote the same file. Ours wrote the index last.
    (index,) = cache.rglob("*.nbi")
    ours = index.read_bytes()
    index.unlink()
    assert not on_another_processor()
    index.write_bytes(ours)

    assert [comes_from_the_cache(), on_another_processor()] == [False, False]
    assert [comes_from_the_cache(), on_another_processor()] == [True, True]
