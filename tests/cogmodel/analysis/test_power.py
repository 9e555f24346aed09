"""Power is the report's own rule, applied to simulated studies."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cogmodel import InputError, build_report, estimate_power, simulate_participants
from cogmodel.__main__ import main
from cogmodel.analysis.planning.many_studies import BOTH, Totals, min_f_p, verdicts
from cogmodel.analysis.planning.materials import NO_CELL, levels_of
from cogmodel.analysis.planning.options import Simulation, Sizes
from cogmodel.analysis.planning.power import PowerAnalysis
from cogmodel.analysis.populations import Plan
from cogmodel.analysis.stats.effects import both_anovas, in_log_odds, min_f_of_anovas
from stimuli.io.frames import as_source
from tests.cogmodel.analysis.planned_lists import WITHIN, planned_list

MODES = ["choice", "pointing", "reading", "maze", "rating"]
ONE_FACTOR = {"a": WITHIN["a"]}


def planned(items, **options):
    return Plan(as_source(items, "items"), Simulation(**options)).with_means


def power_of(items, participants, **options):
    table = estimate_power(items, participants=participants, quiet=True, **options).table
    return dict(zip(table["effect"], table["power"], strict=True))


def between_people():
    table = planned_list("choice", 8)
    turn = (table["item"] + (table["b"] == "b2")) % 2
    return table.assign(list=table["a"] + turn.astype(str))


@pytest.mark.parametrize(
    ("items", "factors"),
    [
        (planned_list("choice", 12), "ab"),
        (planned_list("choice", 12, {"a": ["1", "2", "3"], "b": ["1", "2"]}), "ab"),
        (planned_list("choice", 12, ONE_FACTOR, between_items={"c": ["x", "y", "z"]}), "ac"),
        (between_people(), "ab"),
    ],
)
def test_many_studies_at_once_have_the_p_of_each_alone(items, factors):
    study, population = planned(items, factors=list(factors))
    trials, rng = study.trials(12), np.random.default_rng(0)
    values = population.draw(trials, 4, rng)
    values[rng.random(values.shape) < [[0], [0.2], [0.85], [0]]] = np.nan
    values[3, trials.cell == 0] = 100
    table = levels_of(trials.cell, study.factors)
    table = table.assign(participant=trials.participant, item_set=trials.item)
    for number, own in enumerate(values):
        one = table.assign(value=own, share=own / 100).dropna()
        anovas = both_anovas(one, study.factors)
        both = {name: Totals(trials, values, study.factors, unit) for name, unit in BOTH.items()}
        ours = [
            min_f_p(*(totals.anova(effect) for totals in both.values()))[number]
            for effect in anovas["F1"]["effect"]
        ]
        theirs = min_f_of_anovas(*anovas.values())["p"]
        # An effect of exactly 0 has a p of 1 or none, as rounding has it.
        np.testing.assert_allclose(*np.nan_to_num([ours, theirs], nan=1))
        for symbol, anova in anovas.items():
            totals = both[symbol]
            ours = [totals.anova(effect).p[number] for effect in anova["effect"]]
            np.testing.assert_allclose(ours, anova["p"].astype(float))
            theirs = in_log_odds(one, study.factors, list(anova["effect"]))
            ours = [totals.in_log_odds(effect).p[number] for effect in anova["effect"]]
            np.testing.assert_allclose(ours, theirs[f"p_log_odds_{symbol}"].astype(float))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mode", "low", "high"),
    [
        ("choice", 50, 85),
        ("pointing", 50, 85),
        ("reading", 160, 250),
        ("maze", 800, 1100),
        ("rating", 3, 5),
    ],
)
def test_a_simulated_study_has_the_verdicts_of_its_report(mode, low, high):
    items = planned_list(mode, 16, fillers=0 if mode == "pointing" else 4)
    options = {"mode": mode, "factors": ["a", "b"], "means": {"all": high, "a2": low}}
    people = simulate_participants(items, participants=16, **options)
    report = build_report(people, factors=["a", "b"], min_accuracy=0, min_answered=0).tables
    effects = report["conditions-effects"]
    effects = effects[effects["word"] == 0] if "word" in effects else effects

    study, population = planned(items, **options)
    trials = study.trials(16)
    values = population.draw(trials, 1, np.random.default_rng(0))
    values = values.round() if mode in ("reading", "maze") else values
    tested = trials.cell != NO_CELL
    values = population.scale.tested(values, trials.participant)[:, tested]
    trials, binary = trials.where(tested), population.scale.measure.binary
    found = verdicts(trials, values, study.factors, binary=binary)
    assert [verdict for (verdict,) in found.values()] == list(effects["verdict"])
    assert effects["verdict"].iloc[0] == "significant"
    for symbol, unit in BOTH.items():
        ours = [Totals(trials, values, study.factors, unit).anova(e).p[0] for e in found]
        np.testing.assert_allclose(ours, effects[f"p_{symbol}"], rtol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("mode", MODES)
def test_without_an_effect_power_is_the_rate_of_false_alarms(mode):
    items = planned_list(mode, 32)
    found = power_of(items, 40, mode=mode, factors=["a", "b"], experiments=2000)
    assert len(found) == 3
    assert max(found.values()) <= 0.08


@pytest.mark.slow
def test_false_alarms_stay_at_alpha_where_f1_and_f2_each_miss_half_of_the_error():
    """Asking only for F1 and F2 gives over 8% here."""
    only_effects = {"participant_sd": 0, "item_sd": 0, "residual_sd": 0}
    listed = planned_list("maze", 32, ONE_FACTOR)
    (found,) = power_of(listed, 32, mode="maze", experiments=3000, **only_effects).values()
    assert 0.02 < found < 0.06


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_power_is_within_five_points_of_a_simulation_in_r():
    script = Path(__file__).with_name("r") / "power.R"
    lines = subprocess.run(["Rscript", script], capture_output=True, text=True, check=True).stdout
    means = {"a1-b1": 85, "a1-b2": 70, "a2": 82}
    designs = [
        (planned_list("choice", 32), 32, {"factors": ["a", "b"], "means": means}),
        (planned_list("reading", 24, ONE_FACTOR), 40, {"means": {"a1": 400, "a2": 440}}),
        (
            planned_list("rating", 24, {}, between_items={"c": ["c1", "c2"]}, fillers=12),
            20,
            {"mode": "rating", "factors": "c", "means": {"c1": 3.5, "c2": 4.5}},
        ),
    ]
    ours = [
        power
        for items, participants, options in designs
        for power in power_of(items, participants, experiments=3000, **options).values()
    ]
    theirs = [float(line.split()[-1]) for line in lines.splitlines()]
    assert 0.15 < min(theirs) < max(theirs) < 0.85
    assert ours == pytest.approx(theirs, abs=0.05)


FEW_ITEMS = {"means": {"a1": 400, "a2": 440}, "item_sd": 0, "item_effect_sd": 0.15}


def test_the_limit_is_the_power_of_a_t_test_on_the_items():
    study, population = planned(planned_list("reading", 12, ONE_FACTOR), **FEW_ITEMS)
    (limit,) = PowerAnalysis(study, population, Sizes(experiments=3000), 0).limit(12).values()
    expected = stats.nct.sf(stats.t.isf(0.025, 11), 11, np.log(1.1) / 0.15 * np.sqrt(12))
    assert limit == pytest.approx(expected, abs=0.03)


@pytest.mark.slow
def test_it_says_when_only_more_items_would_help():
    items = planned_list("reading", 12, ONE_FACTOR)
    found = estimate_power(
        items, participants=600, item_counts=[12, 48], experiments=300, **FEW_ITEMS
    )
    few, many = found.table["power"]
    assert few < 0.6 < 0.9 < many
    assert found.conclusions[0].count("more items") == 1
    assert "600 participants on 48 items" in found.preregistration


@pytest.mark.slow
def test_the_command_prints_json_and_writes_its_files(tmp_path, capsys):
    planned_list("choice", 16).to_csv(tmp_path / "items.csv", index=False)
    line = "--factor a --factor b --mean a1=90 --mean a=a2=60% --participants 20 --experiments 50"
    files = ["--items", str(tmp_path / "items.csv"), "--out", str(tmp_path / "out")]
    assert main(["power", *files, *line.split(), "--json"]) == 0
    rows = pd.DataFrame(json.loads(capsys.readouterr().out))
    assert rows[["participants", "items"]].to_numpy().tolist() == [[20, 16]] * 3
    assert list(rows["power"] > 0.8) == [True, False, False]
    saved = pd.read_csv(tmp_path / "out" / "power.csv")
    assert list(saved["power"]) == list(rows["power"])
    assert (tmp_path / "out" / "power.pdf").exists()


def test_an_effect_that_cannot_be_tested_is_not_preregistered():
    options = {"means": {"a1": 90}, "participants": 8, "experiments": 10, "quiet": True}
    one_item_a_cell = planned_list("choice", 2, {}, between_items=ONE_FACTOR)
    assert not estimate_power(one_item_a_cell, factors="a", **options).preregistration


def test_other_numbers_of_items_stay_balanced():
    items = planned_list("choice", 16, ONE_FACTOR, between_items={"c": ["x", "y"]}, fillers=3)
    study, _ = planned(items, factors=["a", "c"])
    for count in (8, 24):
        trials = study.trials(2, count)
        cells = pd.crosstab(trials.participant, trials.cell)
        assert cells.to_numpy().tolist() == [[3, *[count // 4] * 4]] * 2
        assert len(set(trials.item)) == count + 3


@pytest.mark.parametrize(
    ("items", "options", "named"),
    [
        (planned_list("choice", 4, {}), {}, "--factor"),
        (planned_list("choice", 4).assign(a="same"), {"factors": "a"}, "'a'"),
        (planned_list("choice", 4).assign(condition="filler"), {}, "--mode"),
        (planned_list("choice", 4), {"factors": "tense"}, "'tense'"),
        (planned_list("choice", 4), {"factors": ["a", "condition"]}, "combination"),
        (planned_list("choice", 4), {"against_share": 0.2}, "--against-share"),
        (planned_list("choice", 4), {"participants": 1}, "participants"),
        (planned_list("choice", 4), {"participants": 10_000, "item_counts": 400}, "1,000,000"),
    ],
)
def test_a_plan_that_cannot_be_simulated_is_refused(items, options, named):
    with pytest.raises(InputError, match=named):
        estimate_power(items, **options)
