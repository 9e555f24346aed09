"""Studies on a real SLURM cluster of one node, which these tests start."""

import os
import shlex
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest

import cogmodel.__main__
from cogmodel import InputError
from cogmodel.runs import memory
from cogmodel.runs.slurm import Ledger, Request, queue
from simulations import phrase, seq2seq
from simulations.execution import Execution

ROOT = Path(__file__).parents[2]
QUICK = {
    "KillWait": 1,
    "AuthInfo": "cred_expire=5",
    "SchedulerParameters": "sched_interval=1,batch_sched_delay=0,requeue_delay=0",
}
# A job gets little memory and no second start unless it asks, and is killed if it takes more.
STRICT = {
    "JobRequeue": 0,
    "DefMemPerCPU": 64,
    "SelectTypeParameters": "CR_CPU_Memory",
    "JobAcctGatherType": "jobacct_gather/linux",
    "JobAcctGatherParams": "OverMemoryKill",
    "JobAcctGatherFrequency": "task=1",
}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    template = ROOT.parent / "shared" / "slurm.conf"
    if not (template.exists() and shutil.which("slurmctld") and os.geteuid() == 0):
        pytest.skip("needs root, SLURM's daemons and ../shared/slurm.conf")
    folder = tmp_path_factory.mktemp("slurm")
    for name in ("state", "spool"):
        (folder / name).mkdir()
    text = template.read_text().replace("@DIR@", str(folder))
    text = text.replace("@HOST@", socket.gethostname().split(".")[0])
    ours = QUICK | STRICT | {"SlurmctldPort": free_port(), "SlurmdPort": free_port()}
    lines = [f"{name}={value}" for name, value in ours.items()]
    lines += [line for line in text.splitlines() if line.partition("=")[0] not in ours]
    (folder / "slurm.conf").write_text("\n".join(lines) + "\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        daemons = [subprocess.Popen([name, "-D"]) for name in ("slurmctld", "slurmd")]
        try:
            wait_for(lambda: "idle" in slurm("sinfo"))
            yield
        finally:
            slurm("scancel", "--name=cogmodel")
            wait_for(lambda: not slurm("squeue", "--noheader"))
            for daemon in daemons:
                daemon.kill()
                daemon.wait()


def status(folder, capsys):
    capsys.readouterr()
    assert cogmodel.__main__.main(["status", str(folder)]) == 0
    return capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.usefixtures("cluster")
def test_cancelled_and_preempted_jobs_end_as_a_local_study_does(tmp_path, capsys):
    study = {"runs": 2, "hidden_size": 8, "sizes": (300, 10, 20, 20), "updates": 20_000}
    local = seq2seq.simulate(out=tmp_path / "local", device="cpu", **study)
    out = tmp_path / "it's $shared é"
    study |= {
        "out": out,
        "device": "cpu",
        "cluster": "slurm",
        "partition": "main",
        "runs_per_job": 1,
    }

    for _ in range(2):
        assert seq2seq.simulate(sbatch="hold", wait=False, **study) is None
    hint = capsys.readouterr().err.splitlines()[-1].partition("To see them: ")[2]
    assert shlex.split(hint) == ["cogmodel", "status", str(out)]
    assert "Runs: 2 waiting." in status(out, capsys)
    preempted, cancelled = (job.id for job in Ledger(out).jobs())
    slurm("scancel", cancelled)
    slurm("scontrol", "release", preempted)
    wait_for(lambda: list(out.glob("runs/*/0001.checkpoint")))
    assert "Runs: 1 running, 1 failed." in status(out, capsys)
    slurm("scancel", "--signal=USR2", preempted)
    wait_for(lambda: queue().get(preempted) == "PENDING")

    seq2seq.simulate(**study)
    assert [job.runs for job in Ledger(out).jobs()] == [[1], [2], [2]]
    assert Ledger(out).log(preempted).read_text().count("0 of 1 runs are in") == 2
    for table in ("summary.csv", "curves.csv"):
        assert (out / table).read_text() == (local.path / table).read_text()
    wait_for(lambda: not queue())
    assert "Runs: 2 done." in status(out, capsys)


@pytest.mark.slow
@pytest.mark.usefixtures("cluster")
def test_jobs_carry_an_own_model_and_write_the_tables_themselves(tmp_path, monkeypatch):
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "64")  # as within an interactive job
    file = Path(shutil.copy(ROOT / "examples" / "own_phrase_model.py", tmp_path))
    study = {"study": "ambiguous", "model": f"{file}:PhraseGRU", "runs": "3-4", "updates": 20}
    local = phrase.simulate(out=tmp_path / "local", jobs=1, device="cpu", **study)
    study |= {"out": tmp_path / "out", "device": "cpu", "cluster": "slurm"}
    with pytest.raises(InputError, match=r"SLURM refused .*partition"):
        phrase.simulate(partition="none", **study)
    phrase.simulate(wait=False, **study)
    file.unlink()
    wait_for(lambda: not queue())
    assert (tmp_path / "out/summary.csv").read_text() == (local.path / "summary.csv").read_text()
    assert set(local.summary["run"]) == {3, 4}


@pytest.mark.slow
@pytest.mark.usefixtures("cluster")
def test_too_much_or_too_little_memory_is_explained(tmp_path, monkeypatch):
    study = {"study": "ambiguous", "runs": 1, "out": tmp_path, "cluster": "slurm"}
    study["updates"] = 100_000  # SLURM looks at memory once a second, so the run must outlast that.
    monkeypatch.setattr(memory, "megabytes_to_request", lambda *_, **__: 10**7)
    with pytest.raises(InputError, match=r"asks for 10000000M of memory.*mem=0"):
        phrase.simulate(**study)
    with pytest.raises(InputError, match=r"without 1 run.*mem=8G"):
        phrase.simulate(sbatch="mem-per-cpu=8", **study)
    (job,) = Ledger(tmp_path).jobs()
    assert "memory" in Ledger(tmp_path).log(job.id).read_text()


@pytest.mark.parametrize(
    ("time", "minutes"),
    [
        (90, 90),
        ("90:00", 90),
        ("1:30:00", 90),
        ("1-2", 1560),
        ("1-2:03", 1563),
        ("1-2:03:00", 1563),
    ],
)
def test_times_mean_what_they_mean_to_sbatch(time, minutes):
    assert Request(time=time).parameters()["time"] == minutes


@pytest.mark.parametrize("option", ["mem=4G", "--mem-per-cpu=1G", "mem-per-gpu=8G"])
def test_the_estimate_gives_way_to_any_option_for_memory(option):
    assert Request(megabytes=2048, sbatch=["account=lab"]).parameters()["mem"] == "2048M"
    assert Request(megabytes=2048, sbatch=[option]).parameters()["mem"] is None


def peak_megabytes(monkeypatch, simulate, **options):
    def estimate(execution, make_study, conditions):
        simulation = make_study(conditions[:1]).simulations[0]
        return execution.peak_memory(simulation, len(execution.numbers())) / 2**20

    monkeypatch.setattr(Execution, "carry_out", estimate)
    return simulate(cluster="slurm", **options)


WORD2VEC = {"input": "word2vec", "training": "interpolation"}
FEW = {"sizes": (100, 10, 20, 20)}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("simulate", "options", "measured"),
    [
        (phrase.simulate, {"hidden_size": 2048, **WORD2VEC}, 1015),
        (phrase.simulate, {"model": "structured", "jobs": 2, **WORD2VEC}, 2627),
        (
            seq2seq.simulate,
            {"encoder": "LSTM", "decoder": "LSTM", "hidden_size": 2048, **FEW},
            2072,
        ),
        (
            seq2seq.simulate,
            {"decoder": "Transformer", "layers": 6, "hidden_size": 512, **FEW},
            3375,
        ),
    ],
)
def test_the_estimate_covers_the_peaks_in_the_manual(monkeypatch, simulate, options, measured):
    assert measured < peak_megabytes(monkeypatch, simulate, **options) < 2.5 * measured


@pytest.mark.parametrize("gpu", [{"gpus": 1}, {"sbatch": "gres=gpu:a100:1"}, {"sbatch": "gpus=1"}])
def test_a_job_with_a_gpu_has_room_for_cuda_and_its_whole_stack(monkeypatch, gpu):
    peak = peak_megabytes(monkeypatch, seq2seq.simulate, runs=100, **gpu, **FEW)
    assert peak > 3000 + 100 * 4 * 3  # A GRU of the paper has 3 MB of weights.


def submitted_script(folder, monkeypatch, jobs=1, **request):
    """What submitit hands to sbatch, here a stand-in that only gives the job a number."""
    for name in ("sbatch", "srun"):
        (folder / name).write_text("#!/bin/sh\necho Submitted batch job 7\n")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    Ledger(folder).submit([("a", [run], print) for run in range(jobs)], Request(**request))
    (script,) = (folder / "slurm").glob("*_submission.sh")
    return script.read_text().splitlines()


@pytest.mark.parametrize(
    ("gpus", "sbatch", "gres", "has_gpu"),
    [
        (1, [], "gpu:1", True),
        (1, ["gres=tmpspace:40G"], "gpu:1,tmpspace:40G", True),
        (1, ["gres=gpumem:8G"], "gpu:1,gpumem:8G", True),
        (0, ["gres=gpumem:8G"], "gpumem:8G", False),
        (1, ["gres=nvme:1,gpu:v100:1"], "nvme:1,gpu:v100:1", True),
        (0, ["gres=gpu:1", "gres=nvme:1"], "gpu:1,nvme:1", True),
        (1, ["gpus-per-node=v100:1", "gres=nvme:1"], "nvme:1", True),
    ],
)
def test_no_resource_replaces_another(tmp_path, monkeypatch, gpus, sbatch, gres, has_gpu):
    lines = submitted_script(tmp_path, monkeypatch, gpus=gpus, sbatch=sbatch)
    assert [line for line in lines if "--gres" in line] == [f"#SBATCH --gres={gres}"]
    assert Request(gpus=gpus, sbatch=sbatch).has_gpu == has_gpu


def test_every_job_of_an_array_may_run_at_once(tmp_path, monkeypatch):
    assert "#SBATCH --array=0-299%300" in submitted_script(tmp_path, monkeypatch, jobs=300)


def test_requeueing_can_be_turned_off():
    assert "requeue" not in Request(sbatch=["no-requeue"]).parameters()["additional_parameters"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"partition": "main"}, "belongs to --cluster"),
        ({"cluster": "slurm", "time": "2h"}, "Write minutes"),
        ({"cluster": "slurm", "sbatch": "mem=4G\nrm x"}, "not an sbatch option"),
        ({"cluster": "slurm", "sbatch": "signal=TERM@60"}, "--signal"),
        ({"cluster": "slurm", "partition": "a", "sbatch": "partition=b"}, "both b and a"),
        ({"cluster": "slurm"}, "no sbatch"),
        ({"runs": "5-3"}, "11-20"),
    ],
)
def test_what_cannot_be_submitted(options, message, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match=message):
        phrase.simulate("ambiguous", out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
