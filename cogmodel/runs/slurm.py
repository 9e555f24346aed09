"""Sending jobs to SLURM through submitit, and keeping track of them without `sacct`."""

import json
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from stimuli.io.errors import InputError, check_whole_number
from stimuli.io.writing import write_atomically

_NAME = "cogmodel"
_RECORD_VERSION = 1
_LARGEST_ARRAY = 1_000  # SLURM's default limit
_REQUEUES_AFTER_TIMEOUT = 20
_WARNING_SECONDS = 30
_TIME = re.compile(r"(?:(\d+)-)?(\d+)(?::(\d+))?(?::(\d+))?")
_OURS = {"array", "clusters", "cpus-per-task", "job-name", "nodes", "ntasks", "output"}
_OURS |= {"signal", "time"}
_GPU_RESOURCE = re.compile(r"(?:^|,)(?:gres[:/])?gpu(?:$|[:,])")
_MEMORY_OPTIONS = {"mem", "mem-per-cpu", "mem-per-gpu"}
_SBATCH_OPTION = re.compile(r"(?:--)?([a-z][a-z-]*)(?:=(.+))?")


@dataclass(frozen=True, kw_only=True)
class Request:
    """What each job asks of the cluster. `sbatch` has further options, as in ``mem=4G``.

    `megabytes` is an estimate, which gives way to any option for memory.
    """

    partition: str | None = None
    time: int | str = "4:00:00"
    gpus: int = 0
    cores: int = 1
    megabytes: int | None = None
    sbatch: Sequence[str] = ()

    def __post_init__(self) -> None:
        check_whole_number("the number of GPUs per job", self.gpus, 0, 1)
        self.parameters()

    @property
    def memory(self) -> str | None:
        """The estimate as sbatch spells it, if it is asked for."""
        if self.megabytes is None or _MEMORY_OPTIONS & self._options().keys():
            return None
        return f"{self.megabytes}M"

    @property
    def has_gpu(self) -> bool:
        """Whether it asks for a GPU, in any way."""
        return _asks_for_gpu(self._options())

    def parameters(self) -> dict[str, Any]:
        """The same in submitit's terms."""
        others, setup = self._options(), []
        if "no-requeue" not in others:
            others["requeue"] = True  # Some clusters requeue only the jobs that ask.
        if self.memory:
            # Within an interactive job, srun would inherit these and refuse to have both kinds.
            setup = ["unset SLURM_MEM_PER_CPU SLURM_MEM_PER_GPU"]
        return {
            "time": _minutes(str(self.time)),
            "cpus_per_task": self.cores,
            "mem": self.memory,
            "array_parallelism": _LARGEST_ARRAY,  # The cluster's own limits apply, not submitit's.
            "signal_delay_s": _WARNING_SECONDS,
            "stderr_to_stdout": True,
            "wckey": None,
            "setup": setup,
            "srun_args": [f"--cpus-per-task={self.cores}"],  # which some versions do not pass on
            "additional_parameters": others | {"job_name": _NAME},
        }

    def _options(self) -> dict[str, str | bool]:
        """All generic resources go into one `gres`, since a second would replace the first."""
        options: dict[str, str | bool] = {}
        for text in [*self.sbatch, *([f"partition={self.partition}"] if self.partition else [])]:
            if not (option := _SBATCH_OPTION.fullmatch(text)):
                raise InputError(f"{text!r} is not an sbatch option. Write it as in mem=4G.")
            name, value = option[1], option[2] or True
            if name in _OURS:
                raise InputError(f"cogmodel must decide sbatch's --{name} itself. Drop it.")
            if name == "gres" and name in options:
                value = f"{options[name]},{value}"
            elif options.get(name, value) != value:
                raise InputError(
                    f"sbatch's --{name} is both {options[name]} and {value}. Give one."
                )
            options[name] = value
        if self.gpus and not _asks_for_gpu(options):
            gpus = f"gpu:{self.gpus}"
            options["gres"] = f"{gpus},{options['gres']}" if "gres" in options else gpus
        return options


def _asks_for_gpu(options: dict[str, str | bool]) -> bool:
    as_resource = _GPU_RESOURCE.search(str(options.get("gres", "")))
    return bool(as_resource) or any(name.startswith("gpus") for name in options)


class Submitted(NamedTuple):
    """A job that was sent, and the runs that it is to train."""

    id: str
    condition: str
    runs: list[int]


class Ledger:
    """The jobs that were sent for a results folder, with their logs, in its folder `slurm`."""

    def __init__(self, results: Path):
        self.path = results / "slurm"

    def submit(
        self, jobs: Sequence[tuple[str, list[int], Callable[[], None]]], request: Request
    ) -> None:
        """Send (condition, runs, work) as job arrays. A job that is cut short requeues itself."""
        import submitit
        from submitit.core.utils import FailedJobError

        if "%" in str(self.path.absolute()):
            raise InputError(f"SLURM misreads the % in {self.path.parent}. Choose another --out.")
        executor = submitit.SlurmExecutor(self.path, max_num_timeout=_REQUEUES_AFTER_TIMEOUT)
        executor.update_parameters(**request.parameters())
        for start in range(0, len(jobs), _LARGEST_ARRAY):
            part = jobs[start : start + _LARGEST_ARRAY]
            try:
                sent = executor.submit_array([_Requeued(work) for *_, work in part])
            except FailedJobError as error:
                reason = " ".join(str(error).split())
                remedy = "Check --partition, --time and --sbatch."
                if request.memory and re.search("memory|node configuration", reason, re.I):
                    remedy += (
                        f" Each job asks for {request.memory} of memory. Ask for another amount "
                        "as in --sbatch mem=1G, or for mem=0 if the cluster does not count memory."
                    )
                raise InputError(f"SLURM refused the jobs ({reason}). {remedy}") from None
            rows = [
                (job.job_id, name, runs) for job, (name, runs, _) in zip(sent, part, strict=True)
            ]
            record = json.dumps({"format_version": _RECORD_VERSION, "jobs": rows})
            number = len(self._records()) + 1
            write_atomically(self.path / f"{number:04d}-{sent[0].job_id}.json", record.encode())

    def jobs(self) -> list[Submitted]:
        """All jobs, the earliest first."""
        jobs = []
        for file in self._records():
            try:
                record = json.loads(file.read_bytes())
                if record["format_version"] <= _RECORD_VERSION:
                    jobs += [Submitted(*row) for row in record["jobs"]]
                    continue
            except (ValueError, KeyError, TypeError):
                raise InputError(f"{file} is damaged. Delete it; it only lists jobs.") from None
            raise InputError(f"{file} has format {record['format_version']}. Upgrade cogmodel.")
        return jobs

    def log(self, job: str) -> Path:
        """Where a job's output goes."""
        return self.path / f"{job}_0_log.out"

    def _records(self) -> list[Path]:
        return sorted(self.path.glob("[0-9]*.json"))


def available() -> bool:
    """Whether this computer has SLURM's commands."""
    return all(map(shutil.which, ("sbatch", "srun", "squeue")))


def queue() -> dict[str, str]:
    """The state of each of our jobs that has not ended, such as `PENDING` or `RUNNING`."""
    command = ["squeue", "--noheader", "--array", "--all", f"--name={_NAME}", "--format=%i %T"]
    answer = subprocess.run(command, capture_output=True, text=True, check=False)
    if answer.returncode:
        reason = " ".join(answer.stderr.split())
        raise InputError(f"squeue failed ({reason}). Repeat the command once SLURM answers.")
    return dict(line.split() for line in answer.stdout.splitlines())


@dataclass
class _Requeued:
    """Work that submitit sends again after a time-out or pre-emption. It finds its own way back."""

    work: Callable[[], None]

    def __call__(self) -> None:
        self.work()

    def checkpoint(self) -> object:
        from submitit.helpers import DelayedSubmission

        return DelayedSubmission(self)


def _minutes(time: str) -> int:
    """A time as SLURM spells it: M, M:S, H:M:S, D-H, D-H:M or D-H:M:S."""
    minutes = 0
    if parts := _TIME.fullmatch(time):
        days, *clock = parts.groups()
        first, second, _ = (int(part or 0) for part in clock)
        minutes = 1440 * int(days or 0) + (60 * first + second if days or clock[2] else first)
    if minutes < 3:
        raise InputError(
            f"the time {time!r} is not a time of at least 3 minutes. Write minutes, or 2:00:00."
        )
    return minutes
