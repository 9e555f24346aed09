"""Who is simulated on an item list, whichever paradigm it is of."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from cogmodel.analysis.choice.paradigm import CHOICE
from cogmodel.analysis.choice.simulated import ChoiceMaterials, Choosers
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.design import factor_column
from cogmodel.analysis.inputs import read_inputs
from cogmodel.analysis.paradigm import AGENT, Paradigm
from cogmodel.analysis.phrase.paradigm import PHRASE
from cogmodel.analysis.phrase.power import power_between_groups
from cogmodel.analysis.phrase.simulated import PhraseMaterials, Readers
from cogmodel.analysis.planning.learners import with_training
from cogmodel.analysis.planning.materials import NO_CELL, Materials, PlannedStudy, levels_of
from cogmodel.analysis.planning.options import Comparisons, Learning, Simulation, Sizes, given_flags
from cogmodel.analysis.planning.pilot import estimate_population
from cogmodel.analysis.planning.population import Population, given_means, option_of, terms_of
from cogmodel.analysis.planning.power import PowerAnalysis
from cogmodel.analysis.planning.results import Power
from cogmodel.analysis.planning.scales import Answers
from cogmodel.analysis.planning.tables import RuleFollowers, table_by_means, table_by_rules
from cogmodel.analysis.reading import simulated as sentences
from cogmodel.analysis.reading.paradigm import READING
from cogmodel.analysis.reading.rating import RATING
from cogmodel.analysis.responses.rows.columns import TableReader
from cogmodel.analysis.tasks import PARADIGMS
from stimuli.choice import read_list
from stimuli.io.errors import InputError, as_spelled_in, check_choice, located
from stimuli.io.frames import Frame, as_source
from stimuli.io.tables import MissingColumnError, Row
from stimuli.lists import VersionList
from stimuli.phrase.items import BUILT_IN_LISTS, ITEM_LISTS, MODES, read_item_rows
from stimuli.phrase.trials import ALL_READINGS
from stimuli.reading import is_sentence_list, read_sentences
from stimuli.responses import is_practice, is_training

Source = Path | Frame
_PILOT = "pilot DataFrame"


class Plan:
    """A list, and what is assumed of the people who will answer it."""

    def __init__(self, items: Source | None, options: Simulation):
        self.options = options
        self._pilot = None if options.pilot is None else _read_pilot(items, options)
        self.materials = _materials(items, options)
        if self._pilot and _may_share_a_list(self._pilot.paradigm, self.materials.paradigm):
            self.materials = _materials(items, _like_the_pilot(options, self._pilot))
        if options.word and self.materials.paradigm is not READING:
            raise InputError("--word is for reading times. Drop it.")
        if options.scale and self.materials.paradigm is not RATING:
            raise InputError("--scale is for ratings. Add --mode rating, or drop it.")
        if options.residual_sd is not None and self.materials.scale.measure.binary:
            raise InputError("an answer has no residual beyond chance. Drop --residual-sd.")
        if options.other_reading != "linear" and self.materials.paradigm is not PHRASE:
            raise InputError("--other-reading belongs to the phrase task. Drop it for this list.")

    @property
    def rule_followers(self) -> RuleFollowers | None:
        """People who keep to one reading, unless the options or the task ask for means."""
        return None if self.options.assumed else self._by_rules

    @property
    def _by_rules(self) -> RuleFollowers | None:
        options, materials = self.options, self.materials
        rules = {"hierarchical_share": options.hierarchical_share, "lapse_rate": options.lapse_rate}
        if isinstance(materials, PhraseMaterials):
            return Readers(mode=materials.mode, other_reading=materials.other_reading, **rules)
        return Choosers(**rules) if materials.paradigm is CHOICE else None

    def participants(self, count: int, group: str, learning: Learning) -> pd.DataFrame:
        """A response table."""
        materials, seed = self.materials, self.options.seed
        if people := self.rule_followers:
            test = table_by_rules(materials, people, count, group=group, seed=seed)
        else:
            test = table_by_means(*self.with_means, count, group=group, seed=seed)
        if materials.training and (rules := self._by_rules):
            return with_training(
                test, materials, rules, learning, keep_answers=not people, seed=seed
            )
        if given := given_flags(learning, Learning):
            raise InputError(
                f"{materials.name} has no rows of the phase 'training'. Drop {given[0]}."
            )
        return test

    def power(self, sizes: Sizes, against: Comparisons) -> Power:
        """That of the factors' effects, or for the phrase task's readers that between groups."""
        people, seed = self.rule_followers, self.options.seed
        if isinstance(people, Readers):
            if sizes.item_counts:
                raise InputError("--item-counts is for the effects of factors. Add --factor.")
            items = list(dict.fromkeys(self.materials.versions))
            return power_between_groups(people, items, against, sizes, seed)
        if given := given_flags(against, Comparisons):
            raise InputError(
                f"{given[0]} is for groups who keep to one reading of a phrase list. Drop it, and "
                "give each condition's mean, as in --mean mismatch=70."
            )
        return PowerAnalysis(*self.with_means, sizes, seed).run()

    @cached_property
    def with_means(self) -> tuple[PlannedStudy, Population]:
        """Each mean and SD is the one that was given, or else the pilot's, or else the usual."""
        options, scale = self.options, self.materials.scale
        options.refuse_rules(f"this use of a {self.materials.paradigm.name} list")
        study = PlannedStudy(self.materials, options.of_report)
        table, means = study.observations, given_means(study, options.means)
        tested = table["cell"] != NO_CELL
        usual = scale.usual_variation._asdict()
        terms = terms_of(study.trials(len(study.lists)), study.factors)
        sds, residual = {term: usual[option_of(term)] for term in terms}, usual["residual_sd"]
        piloted = ""
        if self._pilot:
            with located(as_source(options.pilot, _PILOT)):
                pilot = estimate_population(
                    self._observed(self._pilot, study), study.factors, scale
                )
                means = means.fillna(table["cell"].map(pilot.cell_means))
                _check_all_cells(study, table.loc[tested & means.isna(), "cell"])
            sds = {term: pilot.sds.get(term, sd) for term, sd in sds.items()}
            residual, piloted = pilot.residual_sd, pilot.pilot
            if self._pilot.groups.simulated:
                piloted += ", which was itself simulated"
        for term in terms:
            if (given := getattr(options, option_of(term))) is not None:
                sds[term] = given
        residual = residual if options.residual_sd is None else options.residual_sd

        means = means.mask(tested & means.isna(), scale.usual_mean)
        overall = means[tested].mean()
        means = means.mask(table["control"] & means.isna(), scale.control_mean(overall))
        cells, means = table["cell"].to_numpy(), means.fillna(overall).to_numpy(float)
        return study, Population(scale, study.factors, cells, means, sds, residual, piloted)

    def _observed(self, pilot: Comparison, study: PlannedStudy) -> pd.DataFrame:
        """The pilot's analysed observations that have the list's levels."""
        materials, answers = self.materials, pilot.answers
        if (pilot.paradigm, pilot.mode) != (materials.paradigm, materials.mode):
            raise InputError(
                f"the pilot is of the task {pilot.mode}, and the plan of {materials.mode}. "
                "Give a pilot of the same task, or the pilot's kind of list with --items."
            )
        measure = materials.scale.measure
        rows = measure.observed(answers)
        if rows.empty and len(answers):
            raise InputError(
                f"the pilot has no {measure.noun}. It needs those words' rows, and its sentences "
                "a column 'critical'."
            )
        table = pd.DataFrame({"participant": rows.groupby(AGENT).ngroup(), "value": rows["value"]})
        table["item"] = rows["item_set"]
        for name, levels in study.factors.items():
            own = rows[factor_column(name) if factor_column(name) in rows else name].astype(str)
            spellings = {level.casefold(): level for level in levels}
            table[name] = own.where(own.isin(levels), own.str.casefold().map(spellings))
            if len(table) and table[name].isna().all():
                raise InputError(
                    f"the pilot has none of the list's levels of {name} ({', '.join(levels)}). "
                    "Give them the same names, as with --recode."
                )
        return table.dropna()


def _may_share_a_list(first: Paradigm, second: Paradigm) -> bool:
    return first is second or {first, second} == {READING, RATING}


def _like_the_pilot(options: Simulation, pilot: Comparison) -> Simulation:
    """With its mode and its rating scale, unless others were given."""
    scale = options.scale
    if pilot.paradigm is RATING and not scale:
        scale = f"{pilot.shown['rating'].min():g},{pilot.shown['rating'].max():g}"
    return replace(options, mode=options.mode or pilot.mode, scale=scale)


def _check_all_cells(study: PlannedStudy, without_mean: pd.Series) -> None:
    if len(without_mean):
        name = ",".join(levels_of(without_mean.to_numpy(), study.factors).iloc[0])
        raise InputError(f"the pilot has no trial of {name}. Add --mean {name}=MEAN.")


def _read_pilot(items: Source | None, options: Simulation) -> Comparison:
    """The list supplies conditions and factors, unless the pilot had other items."""
    source, of_report = as_source(options.pilot, _PILOT), options.of_report

    def read(items: Source | None) -> list[Comparison]:
        reader = TableReader(
            PARADIGMS,
            columns=options.columns,
            items=items,
            factors=of_report.factor_columns,
            recode=options.recode,
            select=options.select,
        )
        datasets = read_inputs([source], reader, of_report).datasets
        return [one for dataset in datasets for one in dataset.comparisons if one.people]

    try:
        found = read(items)
    except InputError as with_the_list:
        try:
            found = read(None)
        except InputError:
            raise with_the_list from None
    found = [one for one in found if one.mode == options.mode] or found
    if not found:
        raise InputError(f"{source} has no people. Give --pilot their answers, and not a model's.")
    if len(found) > 1:
        raise InputError(f"{source}: a pilot has people in one task. Name it with --mode.")
    if len(found[0].design.factors) < len(of_report.factors):
        raise InputError(
            f"{source} lacks a factor's column, and its items are not all in the list. "
            "Add the column, or name it with --column."
        )
    return found[0]


def _materials(items: Source | None, options: Simulation) -> Materials:
    """A list needs no mode to be read: its columns show what it is."""
    mode, columns, strict = options.mode, options.columns, options.pilot is None
    if mode is not None:
        check_choice("mode", mode, (*MODES, CHOICE.name, *sentences.MODES))
    if mode in sentences.MODES or (items and is_sentence_list(items, columns)):
        if items is None:
            raise InputError(f"--mode {mode} has no list of its own. Add --items FILE.")
        check_choice("mode for a list of sentences", mode or READING.name, sentences.MODES)
        listed = read_sentences(items, columns, strict=strict)
        return sentences.sentence_materials(
            mode or READING.name, options, name=listed.name, **_tested(listed)
        )
    if mode == CHOICE.name or (items and str(items).lower() not in BUILT_IN_LISTS):
        try:
            choices = read_list(items or "question", columns, strict=strict)
        except MissingColumnError:
            if mode == CHOICE.name or (strict and {"target", "rival"} & {*(columns or ())}):
                raise
        else:
            scale = Answers(measure=CHOICE.measure)
            return ChoiceMaterials(
                name=choices.name,
                paradigm=CHOICE,
                mode=CHOICE.name,
                scale=scale,
                training=[(item, Row(item.row or 0, item.cells)) for item in choices.training],
                **_tested(choices),
            )
    try:
        return _phrase_materials(items, mode or PHRASE.default_mode, options)
    except MissingColumnError:
        if mode:
            raise
        raise InputError(
            f"{items}: a list needs the column 'sentence', or 'target' and 'rival', or 'phrase' "
            "and 'picture'. Add what it lacks, or name its own header with --column OURS=THEIRS."
        ) from None


def _tested(listed: VersionList) -> dict[str, Any]:
    """The `versions` and `rows` of the test. One recurs only in written-out lists."""
    everything: Sequence[Any] = listed.items
    if any(version.columns.get("list") for version in listed.rows):
        everything = listed.rows
    versions = [version for version in everything if not is_practice(version.columns)]
    return {"versions": versions, "rows": [Row(one.row or 0, one.cells) for one in versions]}


def _phrase_materials(items: Source | None, mode: str, options: Simulation) -> PhraseMaterials:
    other_reading = as_spelled_in(ALL_READINGS, options.other_reading)
    check_choice("other reading", other_reading, ALL_READINGS[1:])
    mapping = options.columns if options.pilot is None else None
    listed = read_item_rows(items or ITEM_LISTS[mode], mapping)
    training = [(trial, row) for trial, row in listed if is_training(row.cells)]
    tested = [
        (t, row) for t, row in listed if not (is_practice(row.cells) or is_training(row.cells))
    ]
    return PhraseMaterials(
        name=items.name if items else "the built-in list",
        versions=[trial for trial, _ in tested],
        rows=[row for _, row in tested],
        training=training,
        paradigm=PHRASE,
        mode=mode,
        scale=Answers(measure=PHRASE.measure),
        other_reading=other_reading,
    )
