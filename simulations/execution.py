"""How a study's runs are carried out, whatever the task: which ones, on what, and where."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cogmodel.analysis.options import TESTS, Options, Test
from cogmodel.runs import memory, slurm
from cogmodel.runs.slurm import Request
from cogmodel.training.engines import DEVICES, ENGINES, Engine, has_gpu
from stimuli.io.arguments import as_list
from stimuli.io.errors import InputError, check_choice, check_whole_number
from stimuli.io.options import Flag, Quiet, options_of

if TYPE_CHECKING:
    from cogmodel.runs.folder import ResultsFolder
    from cogmodel.training.dispatch import Simulation, SimulationStudy
    from simulations.cluster import Wanted

CLUSTERS = ("slurm",)
MAX_RUNS = 10_000
_RUNS_PER_CORE, _RUNS_PER_GPU = 10, 100

StudyFactory = Callable[[Sequence[Any]], "SimulationStudy"]
"""Makes a study of some conditions. It is small, so that each job on a cluster can carry it."""


@dataclass(frozen=True, kw_only=True)
class OnACluster:
    """On a cluster."""

    cluster: Annotated[str | None, Flag(choices=CLUSTERS)] = None
    """`slurm` submits the missing runs as jobs. The next six options belong to it."""
    partition: Annotated[str | None, Flag("NAME")] = None
    """By default, the cluster's."""
    time: Annotated[int | str, Flag("TIME")] = Request.time
    """Of each job, in minutes or as sbatch takes it."""
    gpus: int = 0
    """For each job, 0 or 1."""
    runs_per_job: int | None = None
    """By default 10 for each core, or 100 with a GPU."""
    sbatch: Annotated[Sequence[str], Flag("OPTION=VALUE")] = ()
    """Further options, such as ``mem=4G`` and ``account=lab``."""
    wait: bool = True
    """Wait for the jobs. Otherwise there is no result as long as they are not done."""


@dataclass(frozen=True, kw_only=True)
class Execution(OnACluster):
    """The runs.

    These options change no run. Every `simulate` takes them.
    """

    runs: Annotated[int | str | range, Flag("N")]
    """How many of each condition, or their numbers, as in ``11-20``."""
    device: Annotated[str, Flag(choices=DEVICES)] = "auto"
    """`cpu`, `cuda`, or `auto` for a GPU where that should be faster."""
    engine: Annotated[str, Flag(choices=ENGINES)] = "auto"
    """`numba`, `torch`, or `auto` for numba on a CPU and torch otherwise."""
    jobs: int | None = None
    """The cores to use. By default all, or one for each job on a cluster."""
    quiet: Quiet = False
    save_weights: bool = False
    """Keep each run's weights."""
    test: Test = Options.test

    def __post_init__(self) -> None:
        check_choice("test", self.test, TESTS)
        check_choice("engine", self.engine, ENGINES)
        check_choice("device", self.device, DEVICES)
        if self.jobs is not None:
            check_whole_number("the number of cores (--jobs)", self.jobs, 1, 1024)
        if self.runs_per_job is not None:
            check_whole_number("the number of runs per job", self.runs_per_job, 1, MAX_RUNS)
        if self.cluster is not None:
            check_choice("cluster", self.cluster, CLUSTERS)
        elif given := [
            n for n in options_of(OnACluster) if getattr(self, n) != getattr(OnACluster, n)
        ]:
            flag = given[0].replace("_", "-").replace("wait", "no-wait")
            raise InputError(f"--{flag} belongs to --cluster slurm. Add that, or drop it.")
        if (self.gpus or self.device == "cuda") and (
            self.device == "cpu" or self.engine == "numba"
        ):
            raise InputError("a GPU needs the torch engine, and --device cuda or auto. Use those.")
        if self.cluster and self.device == "cuda" and not (self.gpus or self.sbatch):
            raise InputError("--device cuda needs a GPU in each job. Add --gpus 1.")
        self.numbers()
        self.request()

    def numbers(self) -> range:
        """The numbers of the wanted runs."""
        runs = self.runs
        if isinstance(runs, str) and (ends := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", runs)):
            runs = range(int(ends[1]), int(ends[2]) + 1) if ends[2] else int(runs)
        if isinstance(runs, int):
            check_whole_number("the number of runs", runs, 1, MAX_RUNS)
            return range(1, runs + 1)
        if not (isinstance(runs, range) and runs and 1 <= runs[0] <= runs[-1] <= MAX_RUNS):
            raise InputError(
                f"{self.runs!r} is neither a number of runs nor a range within 1-{MAX_RUNS}. "
                "Write 20, or 11-20."
            )
        return runs

    def request(self) -> Request:
        """What each job asks of a cluster."""
        cores, sbatch = self.jobs or 1, tuple(as_list(self.sbatch))
        return Request(
            partition=self.partition, time=self.time, gpus=self.gpus, cores=cores, sbatch=sbatch
        )

    def peak_memory(self, simulation: "Simulation", runs: int) -> int:
        """The bytes that a cluster job takes for so many runs, by a simulation's `footprint`."""
        footprint = simulation.footprint()
        if simulation.on_all_cores:
            runs = 1  # They share one copy of the model.
        engine = simulation.engine(Engine("torch" if self.engine == "torch" else "numba", "cpu"))
        stack = min(runs, simulation.stack_size(engine))
        workers = min(self.jobs or 1, ceil(runs / stack))
        processes = workers > 1 and engine.name == "torch"
        peak = memory.on_cores(footprint, workers=workers, stack=stack, processes=processes)
        if self.request().has_gpu:
            return max(peak, memory.beside_a_gpu(footprint, runs=runs))
        return peak

    def train(self, study: "SimulationStudy", runs: Sequence[int]) -> "ResultsFolder":
        """Train a study's missing runs on this computer."""
        from cogmodel.training.dispatch import train_missing

        options = {name: getattr(self, name) for name in ("jobs", "save_weights", "quiet")}
        return train_missing(study, runs, self.wanted_engine(), **options)

    @property
    def _trains_on_job_gpu(self) -> bool:
        """Whether a job asks for a GPU, by `gpus` or in `sbatch`, and nothing rules its use out."""
        return self.request().has_gpu and self.device != "cpu" and self.engine != "numba"

    def wanted_engine(self) -> Engine:
        """The engine that these options ask of this computer. A job with a GPU must use it."""
        if self._trains_on_job_gpu and not has_gpu():
            option = "--gpus 1" if self.gpus else "--sbatch"
            raise InputError(
                f"{option} asks for a GPU, and torch finds none here. Install a CUDA build of "
                "torch, check the partition, or ask for no GPU."
            )
        return Engine.choose(self.engine, "cuda" if self._trains_on_job_gpu else self.device)

    def carry_out(self, make_study: StudyFactory, conditions: Sequence[Any]) -> Any:
        """The results of the whole folder once it has these runs, or None if we do not wait."""
        if self.cluster is None:
            return tabulate(self.train(make_study(conditions), self.numbers()).path, self.test)
        return self._on_cluster(make_study, conditions)

    def _on_cluster(self, make_study: StudyFactory, conditions: Sequence[Any]) -> Any:
        from simulations import cluster

        if not slurm.available():
            raise InputError(
                "this computer has no sbatch. Log in to the cluster, or drop --cluster."
            )
        study = make_study(conditions)
        folder = study.prepare()
        wanted = cluster.Wanted([c.name for c in conditions], self.numbers(), self.save_weights)
        size = _RUNS_PER_GPU if self._trains_on_job_gpu else _RUNS_PER_CORE * (self.jobs or 1)
        size = self.runs_per_job or size
        count, work = len(self.numbers()), {}
        for condition, simulation in zip(conditions, study.simulations, strict=True):
            peak = self.peak_memory(simulation, min(size, count))
            megabytes = memory.megabytes_to_request(peak, runs_in_study=count * len(conditions))
            train = partial(self._on_node, make_study, condition, wanted)
            work[condition.name] = cluster.Work(train, replace(self.request(), megabytes=megabytes))
        if missing := cluster.submit(folder, wanted, work, runs_per_job=size, quiet=self.quiet):
            if not self.wait:
                return None
            cluster.wait(folder, missing, with_weights=self.save_weights, quiet=self.quiet)
        return tabulate(folder.path, self.test)

    def _on_node(
        self, make_study: StudyFactory, condition: Any, wanted: "Wanted", runs: list[int]
    ) -> None:
        """What a job does. It chooses its own engine, and the last one writes the tables."""
        folder = replace(self, jobs=self.jobs or 1).train(make_study([condition]), runs)
        if not wanted.missing(folder):
            tabulate(folder.path, self.test)


def tabulate(path: Path, test: str = Options.test) -> Any:
    """Score a folder and write its tables. Commands take turns, so the last has seen every run."""
    from filelock import FileLock

    from cogmodel import load_results

    with FileLock(path / ".tables.lock"):
        results = load_results(path)
        results.test = test
        results.save()
    return results
