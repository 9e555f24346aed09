"""How the kernels are compiled: for other processors, and through the cache on disk."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import numba
import pytest
from numba.core.codegen import JITCPUCodegen, get_host_cpu_features

from cogmodel.training.kernels.jit import entry_point

# Compiling takes nearly all the time. These reach every cell, attention and loop over lanes.
TESTS = [
    "test_phrase_learners.py::test_kernel_follows_the_torch_model",
    "test_seq2seq_kernels.py::test_each_cell_and_attention_follows_torch",
    "test_seq2seq_kernels.py::test_any_size_follows_torch",
    "test_seq2seq_kernels.py::test_single_trees_follow_torch",
    "test_transformer_kernels.py::test_any_size_follows_torch",
    "test_transformer_maps.py",
]
PYTEST = """
import sys, pytest
from cogmodel.training.kernels.simd import LANES
assert LANES == 8
sys.exit(pytest.main(sys.argv[1:]))
"""


@pytest.mark.slow
def test_the_kernels_follow_torch_with_eight_lanes():
    """As on AVX2 and ARM processors, whatever this one has."""
    environment = dict(os.environ)
    if "+avx512f" in get_host_cpu_features():
        # Without the second, numba would add this processor's features to the named one's.
        environment |= {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}
    here = Path(__file__).parent
    command = [sys.executable, "-c", PYTEST, "-q", *(f"{here}/{test}" for test in TESTS)]
    done = subprocess.run(
        command, cwd=here.parents[2], env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr


def double(x):
    return 2 * x


def comes_from_the_cache():
    """A new dispatcher reads the cache as a new command would."""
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
