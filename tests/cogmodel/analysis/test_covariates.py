"""Columns and questions that describe people: as groups, and as predictors."""

import io
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from cogmodel import InputError, build_report
from cogmodel.analysis.stats.line import confidence_band, fit_line
from tests.cogmodel.analysis.sessions import lab_session, trials

AGES = {f"p{n}": 4 + 0.75 * n for n in range(12)}
IN_R = """
fit <- lm(y ~ x, d <- read.csv(file("stdin")))
band <- predict(fit, data.frame(x = 3), interval = "confidence")
cat(sprintf("%.12g", c(coef(fit), confint(fit)[2, ], cor(d$x, d$y), coef(summary(fit))[2, 3:4],
    band[3] - band[1])))
"""


@pytest.fixture(scope="module")
def children():
    rows = pd.DataFrame([row for name in AGES for row in trials(name)]).query("phase == 'test'")
    age = rows["participant"].map(AGES)
    right = np.random.default_rng(0).random(len(rows)) < age / 13
    school = np.where(age < 8, "first", "second")
    return rows.assign(Age=age, school=school, response=rows["target"].where(right, rows["rival"]))


def sizes(report):
    return report.tables["comparison-groups"].set_index("group")["n"].to_dict()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_a_line_agrees_with_r():
    x, noise = np.random.default_rng(1).normal(size=(2, 17))
    table = pd.DataFrame({"x": x, "y": 2 - 0.4 * x + noise})
    printed = subprocess.check_output(["Rscript", "-e", IN_R], input=table.to_csv(), text=True)
    line = fit_line(x, table["y"].to_numpy())
    ours = [*line[1:], *confidence_band(line, x, np.array([3]))]
    assert ours == pytest.approx(np.loadtxt(io.StringIO(printed)))


@pytest.mark.parametrize("y", [[1, 2], [5, 5, 5], [1, 2, 3]])
def test_a_line_without_scatter_has_no_test(y):
    assert np.isnan(fit_line(np.arange(len(y)), np.array(y, float)).p)


def test_the_slope_is_of_analysed_people_whose_number_is_known(children):
    table = children.assign(Age=children["Age"].mask(children["participant"] == "p3"))
    table["Age"] = table["Age"].where(table["trial"] == 1).map("{:g}".format).str.replace(".", ",")
    report = build_report(table, covariates="age", exclude="p5")
    scores = (
        100 * (children["response"] == children["target"]).groupby(children["participant"]).mean()
    )
    scores = scores.drop(["p3", "p5"])
    (row,) = report.tables["covariates-slopes"].itertuples()
    assert (row.n, row.unknown) == (10, 1)
    assert [row.slope, row.intercept] == pytest.approx(
        np.polyfit(scores.index.map(AGES), scores, 1)
    )
    assert "covariates-scores" in report.figures


@pytest.mark.slow
def test_a_tables_own_column_makes_groups(children):
    table = children.assign(
        school=children["school"].mask(children["trial"] == 2, children["school"].str.upper())
    )
    assert sizes(build_report(table, group_by="School")) == {
        "school: first": 6,
        "school: second": 6,
    }
    assert list(sizes(build_report(children, group_by="age=6")).values()) == [3, 9]


def test_a_question_and_a_column_serve_together(children, tmp_path):
    for name in "abc":
        lab_session(tmp_path, name, answers=["30"])
    report = build_report([tmp_path, children], covariates="age", group_by="age=18")
    assert list(report.tables["covariates-slopes"]["n"]) == [12, 3]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"covariates": "school"}, "row 2: 'school' is 'first', which is no number"),
        ({"covariates": "trial"}, "row 3: this participant's 'trial' is '2' here, and '1'"),
        ({"covariates": "height"}, "no response table has a column called 'height'"),
        ({"group_by": "name"}, "would name them"),
        ({"group_by": "participant"}, "does not describe people"),
    ],
)
def test_what_describes_nobody_is_refused(children, options, said):
    with pytest.raises(InputError, match=said):
        build_report(children.assign(name="Kim " + children["participant"]), **options)
