"""What `--like` means in any simulation: a run for each participant, with their own training."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cogmodel.analysis.options import Recode, Select
from simulations.execution import MAX_RUNS, Execution
from stimuli.io.errors import InputError
from stimuli.io.frames import ITEMS, TableLike, as_source, as_sources
from stimuli.io.options import Flag, among

if TYPE_CHECKING:
    from cogmodel.analysis.learning.results import LikeResults
    from cogmodel.training.dispatch import SimulationStudy


@dataclass(frozen=True, kw_only=True)
class LikePeople:
    """A model like each participant."""

    like: Annotated[Sequence["TableLike"], Flag("PEOPLE")] = ()
    """Lab folders, online results or response tables. Each participant gets one run, from their
    own training rows, which answers their test items. `items` is then their list, if their tables
    need it."""
    recode: Recode = None
    select: Select = None

    def __post_init__(self) -> None:
        if not self.like and (self.recode or self.select):
            raise InputError("--recode and --select belong to --like. Add that, or drop them.")

    def simulate(
        self,
        paradigm: str,
        make_study: Callable[..., "SimulationStudy"],
        conditions: Sequence[Any],
        *,
        out: Path,
        items: "TableLike | None",
        columns: Mapping[str, str] | None,
        options: Mapping[str, Any],
    ) -> "LikeResults | None":
        """Give each model the runs that `out` lacks. The study gets no ID, as a job stores it."""
        from cogmodel.analysis.learning.people import PARADIGMS, own_runs, read_learners
        from cogmodel.analysis.responses.rows.columns import TableReader
        from cogmodel.runs.experiences import ExperienceError, extended

        among(options, Execution, runs=1)  # A wrong option is refused before anything is read.
        reader = TableReader(
            PARADIGMS.values(),
            columns=columns,
            items=None if items is None else as_source(items, ITEMS),
            recode=self.recode,
            select=self.select,
        )
        people = read_learners(as_sources(self.like), paradigm, reader)
        for note in people.notes:
            print(f"Note: {note}", file=sys.stderr)
        had = extended(out, list(people.experiences.values()))
        if len(had) > MAX_RUNS:
            raise InputError(f"a folder has at most {MAX_RUNS:,} runs. Name fewer people.")
        runs = own_runs(people.experiences, dict(enumerate(had, start=1)))
        names = people.names.loc[list(runs)].assign(run=list(runs.values()))
        execution = among(options, Execution, runs=len(had))
        try:
            results = execution.carry_out(partial(make_study, out=out, had=had), conditions)
        except ExperienceError as error:
            whose = [f"participant {n!r}" for n in names["participant"][names["run"] == error.run]]
            raise InputError(f"{(whose or [f'{out}, run {error.run}'])[0]}: {error}") from None
        if results is not None:
            results.participants = names.reset_index(drop=True)
        return results
