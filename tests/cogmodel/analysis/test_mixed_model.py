"""The mixed model's random effects, against formulas that are written out for lme4."""

import shutil
import subprocess
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from cogmodel import build_report

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with lme4"),
]


def trials(people=16, items=16, spread=1.5, **columns):
    """The first column's effect is absent on average, but varies over people and items."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(product(range(people), range(items)), columns=["participant", "item"])
    table = table.assign(**columns)
    sign = (table[next(iter(columns))] == table[next(iter(columns))].iloc[0]) - 0.5
    log_odds = 0.3
    for unit, count in [("participant", people), ("item", items)]:
        level, slope = rng.normal(0, [0.7, spread], (count, 2))[table[unit]].T
        log_odds = log_odds + level + slope * sign
    about = table[["item", *(name for name in columns if name != "group")]].astype(str)
    return table.assign(
        context=about.agg(" ".join, axis="columns"),
        target="is",
        rival="are",
        correct=rng.binomial(1, expit(log_odds)),
    )


def latin(*levels, every=1):
    return lambda t: np.array(levels)[(t["participant"] + t["item"]) // every % len(levels)]


def fitted(table, *factors):
    tables = build_report(table, factors=factors, mixed_model=True).tables
    for name in ("mixed-model-estimates", "mixed-model-random"):
        if name in tables:
            tables[name]["factors"] = tables[name]["term"].str.replace(r" \(.*?\)", "", regex=True)
    return tables.get("mixed-model-estimates"), tables.get("mixed-model-random")


def slopes(random, model):
    rows = random[(random["model"] == model) & (random["term"] != "intercept")]
    return set(zip(rows["unit"], rows["factors"], strict=True))


def test_slopes_give_what_lme4_gives_for_the_maximal_formula(tmp_path):
    table = trials(24, 24, length=latin("long", "short"))
    table.assign(x=(table["length"] == "short") - 0.5).to_csv(tmp_path / "d.csv")
    in_r = """d <- read.csv("d.csv")
    slopes <- correct ~ x + (x || participant) + (x || item)
    for (f in c(slopes, correct ~ x + (1 | participant) + (1 | item)))
      cat(coef(summary(lme4::glmer(f, d, binomial)))[2, 1:2], "")"""
    (tmp_path / "fit.R").write_text(in_r)
    printed = subprocess.check_output(["Rscript", "fit.R"], cwd=tmp_path, text=True)
    estimate, se, _, se_without_slopes = map(float, printed.split())
    estimates, random = fitted(table, "length")
    assert list(estimates.loc[1, ["estimate", "se"]]) == pytest.approx([estimate, se], abs=2e-3)
    assert se > 1.5 * se_without_slopes
    assert set(random["dropped"]) == {""}


def test_only_what_varies_within_a_unit_has_a_slope_and_flat_ones_go():
    table = trials(
        spread=0,
        length=latin("long", "short"),
        animacy=lambda t: np.where(t["item"] < 8, "animate", "inanimate"),
        group=lambda t: np.where(t["participant"] < 8, "old", "young"),
    )
    _, random = fitted(table, "length", "animacy")
    assert slopes(random, "all groups") == {("item", "group")}
    assert slopes(random, "old") == {
        ("participant", "length"),
        ("participant", "animacy"),
        ("participant", "length \N{MULTIPLICATION SIGN} animacy"),
        ("item", "length"),
    }
    kept = random[(random["dropped"] == "") & (random["term"] != "intercept")]
    assert (kept["sd"] >= 1e-4).all()
    assert "singular" in set(random["dropped"])
    assert set(random.loc[random["term"] == "intercept", "dropped"]) == {""}


def test_one_answer_in_each_condition_allows_no_slope():
    _, random = fitted(trials(40, 2, length=latin("long", "short")), "length")
    assert slopes(random, "human") == {("item", "length")}


def test_a_level_that_a_group_lacks_is_not_coded():
    table = trials(12, 18, spread=0, delay=latin("none", "short", "long"))
    table["group"] = np.where(table["participant"] < 6, "first", "second")
    table = table[(table["group"] == "first") | (table["delay"] != "none")]
    among_others, _ = fitted(table, "delay=none,short,long")
    alone, _ = fitted(table[table["group"] == "second"], "delay=short,long")
    second = among_others[among_others["model"] == "second"]
    assert list(second["term"]) == ["intercept", "delay (long - short)"]
    assert list(second["estimate"]) == pytest.approx(list(alone["estimate"]), abs=1e-3)


def test_a_group_at_ceiling_gets_no_wald_test():
    table = trials(12, 8, group=lambda t: np.array(["a", "b", "c"])[t["participant"] % 3])
    table.loc[table["group"] == "a", "correct"] = 1
    estimates, _ = fitted(table)
    assert list(estimates["term"]) == ["intercept", "group (c - b)"]


def test_groups_that_share_no_item_are_not_compared():
    table = trials(8, 16, group=lambda t: np.where(t["participant"] < 4, "a", "b"))
    table = table[(table["group"] == "a") == (table["item"] < 8)]
    assert fitted(table) == (None, None)
