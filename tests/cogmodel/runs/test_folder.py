import errno
import os
from dataclasses import replace

import numpy as np
import pytest

from cogmodel import InputError
from cogmodel.runs.folder import ResultsFolder, RunRecord, run_file
from cogmodel.runs.local import Job, run_jobs
from cogmodel.runs.manifest import Manifest
from cogmodel.runs.run_files import read_weights

MANIFEST = Manifest(
    task="phrase", settings={"seed": 0}, conditions={"a": {}}, hashes={"items": "1"}
)
RECORD = RunRecord({"response": ["1", "absent"]}, {"engine": "numba"})


@pytest.fixture
def folder(tmp_path):
    folder = ResultsFolder.prepare(tmp_path, MANIFEST)
    folder.store("a", 1, RECORD)
    return folder


def test_conditions_are_added_and_runs_never_replaced(folder):
    again = ResultsFolder.prepare(folder.path, replace(MANIFEST, conditions={"b": {}}))
    again.store("a", 1, RECORD._replace(answers={"response": ["2"]}))
    ((runs, answers),) = again.read()
    assert list(again.manifest.conditions) == ["a", "b"]
    assert list(answers["response"]) == ["1", "absent"]
    assert list(runs["engine"]) == ["numba"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"settings": {"seed": 1}}, "seed is 0 there and 1 now"),
        ({"hashes": {"items": "2"}}, "items"),
    ],
)
def test_other_settings_are_refused(folder, change, message):
    with pytest.raises(InputError, match=message):
        ResultsFolder.prepare(folder.path, replace(MANIFEST, **change))
    assert ResultsFolder(folder.path).manifest == MANIFEST


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(InputError, match="not a results folder"):
        ResultsFolder.prepare(tmp_path, MANIFEST)
    assert [file.name for file in tmp_path.iterdir()] == ["summary.csv"]


@pytest.mark.parametrize(
    ("text", "message"), [('{"format_version": 99}', "Upgrade"), ('{"format_ver', "damaged")]
)
def test_unreadable_manifests(folder, text, message):
    (folder.path / "manifest.json").write_text(text)
    with pytest.raises(InputError, match=f"manifest.json: .*{message}"):
        ResultsFolder(folder.path)


def test_a_truncated_run_is_named(folder):
    os.truncate(run_file(folder.path, "a", 1), 100)
    with pytest.raises(InputError, match=r"0001\.parquet is damaged"):
        list(folder.read())


def test_a_run_of_a_newer_format_is_named(folder):
    folder.store("a", 2, RECORD._replace(info={"format_version": 99}))
    with pytest.raises(InputError, match=r"0002\.parquet has format 99"):
        list(folder.read())


def test_a_full_disk_leaves_no_part_of_a_run(folder, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space.*0002"):
        folder.store("a", 2, RECORD)
    assert [file.name for file in run_file(folder.path, "a", 1).parent.iterdir()] == [
        "0001.parquet"
    ]


def test_a_failing_job_stops_the_others():
    def endless(report):
        while True:
            report(0)

    def failing(_):
        raise InputError("no good")

    with pytest.raises(InputError, match="no good"):
        run_jobs([Job(endless, 1, 1), Job(failing, 1, 1)], workers=2, quiet=True)


def test_a_finished_run_only_gains_weights_that_give_its_answers(folder):
    info, weights = {"engine": "numba", "device": "cpu"}, {"w": np.ones(2)}
    file = run_file(folder.path, "a", 2, ".safetensors")
    folder.store("a", 2, RunRecord({"response": ["1"], "p_1": [0.6]}, info))
    for other in ({"response": ["2"], "p_1": [0.6]}, {"response": ["1"], "p_1": [0.7]}):
        with pytest.raises(InputError, match=r"answers differently.*numba on cpu"):
            folder.store("a", 2, RunRecord(other, info, weights))
    assert not file.exists()
    folder.store("a", 2, RunRecord({"response": ["1"], "p_1": [0.600001]}, info, weights))
    folder.store("a", 2, RunRecord({"response": ["2"], "p_1": [0.1]}, info, {"w": np.zeros(2)}))
    assert list(read_weights(file)[0]["w"]) == [1, 1]
