"""Power: the share of simulated studies in which the report's own rule names an effect."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
from scipy import special

from cogmodel.analysis import apa
from cogmodel.analysis.planning.many_studies import BOTH, BY_ITEMS, verdicts
from cogmodel.analysis.planning.materials import NO_CELL, PlannedStudy, Trials
from cogmodel.analysis.planning.options import Sizes
from cogmodel.analysis.planning.population import Population
from cogmodel.analysis.planning.results import Power, estimate, percent, with_interval
from cogmodel.analysis.sections.effects.result import TIMES
from cogmodel.analysis.stats.anova import ALPHA
from cogmodel.analysis.stats.effects import EffectVerdict
from cogmodel.analysis.stats.factorial import Effect, contrasts, count_cells, effects_among
from cogmodel.runs.progress import Progress
from stimuli.io.errors import InputError

SIZES = (10, 20, 30, 40, 60, 80, 100, 150, 200, 300)
_MORE_ITEMS = (2, 3, 4, 6, 8)
"""The multiples of a list that are tried where its own items are too few."""
_EXPERIMENTS = 1000
_VALUES_AT_ONCE = 1_000_000


class PowerAnalysis:
    """Each size has its own random stream, so its power does not depend on the others."""

    def __init__(self, study: PlannedStudy, population: Population, sizes: Sizes, seed: int):
        self.study, self.population = study, population
        self.sizes, self.experiments, self.seed = sizes, sizes.experiments or _EXPERIMENTS, seed
        self.limit = cache(self._limit)
        if not study.factors:
            raise InputError(
                f"{study.materials.name} has no conditions to compare. "
                "Name the column that has them, as in --factor ambiguity."
            )
        if len(population.cell_means) < count_cells(study.factors):
            raise InputError(
                f"{study.materials.name} lacks some combination of the levels of "
                f"{apa.listed(list(study.factors))}, so the report cannot cross them. "
                "Give fewer factors, or --factor condition."
            )

    def found(self, participants: int, items: int) -> Counter[tuple[Effect, EffectVerdict]]:
        """How often each effect got each verdict."""
        population, rng = self.population, np.random.default_rng([self.seed, participants, items])
        trials = self.study.trials(participants, items, whole=population.scale.needs_controls)

        def draw(studies: int) -> np.ndarray:
            values = population.draw(trials, studies, rng)
            return population.scale.tested(values, trials.participant)

        return self._counted(trials, draw, BOTH)

    def _limit(self, items: int) -> dict[Effect, float]:
        """The power with ever more participants.

        Each version's mean is then known exactly, so min F-prime is F2, which alone decides.
        """
        population, rng = self.population, np.random.default_rng([self.seed, 0, items])
        trials = self.study.trials(len(self.study.lists), items, whole=False)
        between_people = population.spread(["participant"])[trials.observation]

        def draw(studies: int) -> np.ndarray:
            latent = population.latent(trials, studies, rng, ["item"])
            # Without any noise, items that do not vary would leave the test no error term.
            latent += 1e-6 * rng.standard_normal(latent.shape)
            return population.scale.mean_of(latent, between_people)

        found = self._counted(trials, draw, BY_ITEMS)
        return {e: found[e, EffectVerdict.SIGNIFICANT] / self.experiments for e in self.effects}

    def _counted(
        self, trials: Trials, draw: Callable[[int], np.ndarray], tests: dict[str, str]
    ) -> Counter[tuple[Effect, EffectVerdict]]:
        factors, binary = self.study.factors, self.population.scale.measure.binary
        units = trials.participant.max() + trials.item.max() + 2
        batch = max(1, _VALUES_AT_ONCE // max(len(trials.cell), units * count_cells(factors)))
        counts, tested = Counter[tuple[Effect, EffectVerdict]](), trials.cell != NO_CELL
        for done in range(0, self.experiments, batch):
            values = draw(min(batch, self.experiments - done))[:, tested]
            found = verdicts(trials.where(tested), values, factors, binary=binary, tests=tests)
            counts.update((effect, verdict) for effect, own in found.items() for verdict in own)
        return counts

    @property
    def effects(self) -> list[Effect]:
        """Main effects, then interactions."""
        return list(effects_among(list(self.study.factors)))

    def is_real(self, effect: Effect) -> bool:
        """Whether the means have it. An interaction of answers needs it on both scales."""
        means = self.population.cell_means.to_numpy()
        scales = [means]
        if self.population.scale.measure.binary and len(effect) > 1:
            scales.append(special.logit(means.clip(1e-6, 100 - 1e-6) / 100))
        return all(abs(contrasts(self.study.factors, effect) @ own).max() > 1e-6 for own in scales)

    def run(self) -> Power:
        """By default, ten numbers of participants, with the list's items and twice as many."""
        own, lists = len(self.study.items), len(self.study.lists)
        participants, wanted, quiet = self.sizes.participants, self.sizes.power, self.sizes.quiet
        items = sorted(set(self.sizes.item_counts or ([own] if participants else [own, 2 * own])))
        step = lists if lists <= SIZES[0] else 1
        sizes = sorted(set(participants or (step * -(-size // step) for size in SIZES)))
        self.study.trials(sizes[-1], items[-1], whole=False)  # Too large a study is refused first.
        rows, untestable = [], set(self.effects)
        progress = Progress(len(sizes) * len(items), sum(sizes) * sum(items), "sizes", quiet=quiet)
        with progress:
            for count, size in product(items, sizes):
                found = self.found(size, count)
                for effect in self.effects:
                    share = estimate(found[effect, EffectVerdict.SIGNIFICANT], self.experiments)
                    rows.append(
                        {"effect": _name(effect), "participants": size, "items": count} | share
                    )
                    if found[effect, EffectVerdict.NOT_ESTIMABLE] < self.experiments:
                        untestable.discard(effect)
                progress.advance(cost=size * count, runs=1)
        table = pd.DataFrame(rows)
        conclusions = [
            f"{_name(effect)}: the report cannot test it at these sizes. Each participant and item "
            "needs every combination of the levels that vary within them, and answers must vary."
            if effect in untestable
            else self._conclusion(effect, table[table["effect"] == _name(effect)], wanted)
            for effect in self.effects
        ]
        introduction = (
            f"Simulated participants on {self.study.materials.name}, which has "
            f"{apa.counted(own, 'item')} to test in {apa.counted(lists, 'list')}.\n"
            f"{self.population.in_words()}"
        )
        planned = [_name(e) for e in self.effects if self.is_real(e) and e not in untestable]
        preregistration = self._preregistration(table[table["effect"].isin(planned)], wanted)
        return Power(table, wanted, introduction, conclusions, preregistration)

    def _conclusion(self, effect: Effect, rows: pd.DataFrame, wanted: float) -> str:
        if not self.is_real(effect):
            on_both_scales = self.population.scale.measure.binary and len(effect) > 1
            scales = " in points or in log odds" if on_both_scales else ""
            return f"{_name(effect)}: the means lack it{scales}, so these are false alarms."
        sentences = []
        for items, own in rows.groupby("items"):
            enough = own.loc[own["power"] >= wanted, "participants"]
            if len(enough):
                reached = f"{enough.min()} participants give at least {percent(wanted)} power."
            elif (limit := self.limit(items)[effect]) >= wanted:
                reached = (
                    f"{own['participants'].max()} participants are too few for {percent(wanted)} "
                    f"power. More would help, up to about {percent(limit)}."
                )
            else:
                reached = (
                    f"power levels off at about {percent(limit)}, however many people come. "
                    "Only more items would help."
                )
                if items == rows["items"].max():
                    reached += f" {next(self._more_items(effect, items, wanted))}"
            sentences.append(f"With {items} items, {reached}")
        return f"{_name(effect)}: w{' '.join(sentences)[1:]}"

    def _more_items(self, effect: Effect, items: int, wanted: float) -> Iterator[str]:
        for count in (times * items for times in _MORE_ITEMS):
            if (limit := self.limit(count)[effect]) >= wanted:
                yield f"{count} would allow {percent(limit)}."
        yield f"But even {_MORE_ITEMS[-1] * items} would be too few."

    def _preregistration(self, table: pd.DataFrame, wanted: float) -> str:
        """For the smallest study in which the most effects have the power that is wanted."""
        if table.empty:
            return ""
        reached = (table["power"] >= wanted).groupby([table["items"], table["participants"]]).sum()
        items, participants = reached.idxmax() if reached.any() else reached.index[-1]
        rows = table[(table["items"] == items) & (table["participants"] == participants)]
        shares = [f"{row.effect} in {with_interval(row)}" for row in rows.itertuples()]
        measure = self.population.scale.measure
        rule = f"by participants, by items and by {apa.MIN_F} (Clark, 1973)"
        if measure.binary and len(self.study.factors) > 1:
            rule += ", and an interaction also in log odds"
        return (
            f"We will analyse {participants} participants on {items} items. An effect counts if it "
            f"is significant at \N{GREEK SMALL LETTER ALPHA} = {apa.share(ALPHA)} {rule}. "
            f"In {self.experiments:,} simulated studies of this size, we found the effect of "
            f"{apa.listed(shares)}. {' '.join(self.population.in_words().splitlines())}"
        )


def _name(effect: Effect) -> str:
    return TIMES.join(effect)
