import signal
import subprocess
import sys
import time
from importlib import metadata
from types import SimpleNamespace

import pytest
import torch

from cogmodel.runs import manifest
from cogmodel.runs.folder import ResultsFolder
from simulations.phrase.__main__ import main

pytestmark = pytest.mark.slow

COMMAND = [sys.executable, "-m", "simulations.phrase"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--study ambiguous --train-size 600", "at most 504"),
        ("--study mixed --ambiguous-share 50", "from 0 to 1"),
        ("--training linear", "learning-curve"),
        ("--runs 0", "number of runs"),
        ("--hidden-size 100000", "hidden size"),
        ("--device cuda", "needs a GPU"),
        ("--vectors missing.txt", "missing.txt: there is no such file"),
        ("--triangles --input word2vec", "no 'triangle'"),
        ("--items missing.csv", "missing.csv: there is no such file"),
    ],
)
def test_bad_input_is_one_line_before_any_output(arguments, message, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert main([*arguments.split(), "--out", str(tmp_path / "out")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "out").exists()


def test_one_run_has_no_test_against_chance(tmp_path, capsys):
    assert main(["--study", "all", "--runs", "1", "--updates", "2", "--out", str(tmp_path)]) == 0
    printed = capsys.readouterr().out
    assert "not estimable" in printed
    assert "nan" not in printed


def test_the_kernels_need_neither_torch_nor_gensim(tmp_path):
    options = ["--study", "human", "--runs", "1", "--updates", "2"]
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *options]
    done = subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert imported & {"numba", "torch", "gensim"} == {"numba"}


def test_without_gensim_only_vector_files_are_refused(tmp_path, capsys, monkeypatch):
    def version(name):
        if name == "gensim":
            raise metadata.PackageNotFoundError(name)
        return metadata.version(name)

    lookup = SimpleNamespace(version=version, PackageNotFoundError=metadata.PackageNotFoundError)
    monkeypatch.setitem(sys.modules, "gensim", None)
    monkeypatch.setattr(manifest, "metadata", lookup)
    monkeypatch.setattr(manifest, "_version", manifest._version.__wrapped__)
    options = ["--study", "ambiguous", "--input", "word2vec", "--runs", "1", "--updates", "2"]
    options += ["--device", "cpu", "--out", str(tmp_path)]
    assert main([*options, "--vectors", "glove-twitter-25"]) == 2
    assert "Python 3.11 to 3.13" in capsys.readouterr().err
    assert main(options) == 0
    assert {"numba", "gensim"} & ResultsFolder(tmp_path).manifest.versions.keys() == {"numba"}


def test_two_commands_share_a_folder_and_write_plain_logs(tmp_path):
    options = ["--study", "ambiguous", "--hidden-size", "8", "--updates", "50", "--device", "cpu"]
    processes = [
        subprocess.Popen(
            [*COMMAND, *options, "--runs", runs, "--out", "both"],
            cwd=tmp_path,
            stderr=subprocess.PIPE,
        )
        for runs in ("1-8", "5-12")
    ]
    assert main([*options, "--runs", "12", "--out", str(tmp_path / "one")]) == 0
    for process in processes:
        log = process.communicate()[1]
        assert process.returncode == 0
        assert set(log) <= {10, *range(32, 127)}
    assert (tmp_path / "both/summary.csv").read_text() == (tmp_path / "one/summary.csv").read_text()


@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_command_keeps_its_runs_and_resumes(tmp_path, stop):
    options = ["--study", "ambiguous", "--hidden-size", "8", "--updates", "2000", "--device", "cpu"]
    process = subprocess.Popen(
        [*COMMAND, *options, "--runs", "10000", "--out", "stopped"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    while len(list(tmp_path.glob("stopped/runs/*/*.parquet"))) < 2 and process.poll() is None:
        time.sleep(0.02)
    process.send_signal(getattr(signal, stop))
    _, errors = process.communicate(timeout=60)  # A worker left behind would hold the pipe open.
    assert "Traceback" not in errors
    assert process.returncode == (130 if stop == "SIGINT" else -9)

    kept = {file: file.stat().st_mtime_ns for file in tmp_path.glob("stopped/runs/*/*.parquet")}
    runs = str(max(int(file.stem) for file in kept) + 2)
    for name in ("stopped", "whole"):
        assert main([*options, "--runs", runs, "--out", str(tmp_path / name)]) == 0
    assert kept == {file: file.stat().st_mtime_ns for file in kept}
    resumed, whole = (tmp_path / name / "summary.csv" for name in ("stopped", "whole"))
    assert resumed.read_text() == whole.read_text()
