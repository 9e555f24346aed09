import json
import shutil
import subprocess
from itertools import product

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats

from cogmodel.__main__ import main
from cogmodel.analysis.report.files import replace_files

IN_R = """
d <- aggregate(score ~ id + group, read.csv("trials.csv"), mean)
between <- anova(lm(score ~ group, d))
wide <- na.omit(tapply(d$score, list(d$id, d$group), mean))
within <- anova(lm(wide ~ 1), X = ~1, test = "Spherical")
long <- data.frame(score = c(wide), id = factor(c(row(wide))), group = factor(c(col(wide))))
sums <- summary(aov(score ~ group + Error(id / group), long))[[2]][[1]]$Sum
pairs <- pairwise.t.test(long$score, long$group, paired = TRUE)$p.value
cat(sprintf("%.12g", c(between$F[1], between$P[1], within$F[1], within[1, "G-G Pr"],
    sums[1] / sum(sums), na.omit(c(pairs)), t.test(wide[, 1] - wide[, 2])$conf.int)))
"""


@pytest.fixture
def anova(tmp_path, capsys):
    def run(table, *options):
        if isinstance(table, str):
            (tmp_path / "scores.csv").write_text(table)
            table = tmp_path / "scores.csv"
        status = main(["anova", str(table), "--value", "score", "--group", "group", *options])
        printed = capsys.readouterr()
        if status:
            return printed.err
        return json.loads(printed.out) if "--json" in options else printed.out

    return run


def test_means_per_participant_agree_with_r(anova, tmp_path):
    if not shutil.which("Rscript"):
        pytest.skip("needs R")
    random = np.random.default_rng(0)
    trials = pd.DataFrame(product("abc", range(9), range(5)), columns=["group", "id", "trial"])
    spread = trials["group"].map({"a": 1, "b": 1.5, "c": 4})
    trials["score"] = trials["id"] + spread * random.normal(0.5, size=len(trials))
    trials = trials[(random.random(len(trials)) < 0.8) & ((trials["id"] != 3) | (spread < 4))]
    trials.to_csv(tmp_path / "trials.csv")
    (tmp_path / "anova.R").write_text(IN_R)
    expected = subprocess.check_output(["Rscript", "anova.R"], cwd=tmp_path, text=True).split()

    within = anova(trials.to_csv(), "--participant", "id", "--json")
    strangers = trials.assign(id=trials["group"] + trials["id"].astype(str))
    between = anova(strangers.to_csv(), "--participant", "id", "--json")
    found = [between["F"], between["p"], within["F"], within["p"], within["partial_eta_squared"]]
    found += [pair["p"] for pair in within["paired"]]
    found += [within["paired"][0]["low"], within["paired"][0]["high"]]
    assert found == pytest.approx(list(map(float, expected)), rel=1e-6)
    assert (within["incomplete_participants"], between["repeated_measures"]) == (["3"], False)
    said = anova(trials.to_csv(), "--participant", "id")
    assert "1 participant without a score in every group: 3." in said
    assert "Greenhouse-Geisser" in said


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("p,a,1\nq,a,2\nr,a,2\np,b,3\ns,b,5", "'p' is in several groups, but only 1 of 4"),
        ("p,a,1\nq,a,2\np,b,3\nq,b,4", "not estimable: the effect does not vary"),
        ("p,a,1\np,b,3", "not estimable: too few"),
        ("p,a,1\n,b,3", "row 3: the 'id' is missing"),
        ("p,a,1\nP,b,3", "'P' and 'p' differ only in letter case"),
    ],
)
def test_awkward_participants(anova, rows, said):
    assert said in anova(f"id,group,score\n{rows}\n", "--participant", "id")


def test_what_is_no_group_is_counted(anova):
    text = "group,score,note\n,,start\nnone,2,\nnone,4,\nsome,5,\nsome,9,\nNA,70,\n"
    result = anova(text, "--json")
    assert [(row["group"], row["mean"]) for row in result["groups"]] == [("none", 3), ("some", 7)]
    assert (result["rows_without_a_value"], result["rows_without_a_group"]) == (1, 1)
    assert "1 row whose group is missing" in anova(text)


def test_a_reports_own_table_is_read_when_it_is_named(anova, tmp_path):
    table = b"group,score\na,1\na,3\nb,5\nb,9\n"
    replace_files(tmp_path / "report", {"agents.csv": table}, [])
    groups = anova(tmp_path / "report" / "agents.csv", "--json")["groups"]
    assert [row["mean"] for row in groups] == [2, 7]


def test_a_merge_of_groups_is_stated(anova):
    assert "Taken as one group, bb: Bb and bb." in anova("group,score\nBb,1\nbb,2\nc,3\nc,5\n")


def test_small_values_keep_their_digits(anova):
    said = anova("group,score\na,0.00002\na,0.00004\nb,0.00007\nb,0.00008\n")
    assert "M (SD) = 0.0000300 (0.0000141)" in said
    assert "a minus b: -0.0000450" in said


def test_true_numbers_on_a_sheet_per_group(anova, tmp_path):
    book = openpyxl.Workbook()
    for group, scores in {"a": [401.375, 402], "b": [1.125, 603]}.items():
        sheet = book.create_sheet(group)
        for row in [("group", "score"), *((group, score) for score in scores)]:
            sheet.append(row)
    book.save(tmp_path / "scores.xlsx")
    groups = anova(tmp_path / "scores.xlsx", "--json")["groups"]
    assert [row["mean"] for row in groups] == [401.6875, 302.0625]


def test_trials_are_averaged_without_being_asked(anova):
    rows = "a,x,1\na,x,3\nb,x,4\nb,x,6\nc,y,7\nc,y,9\nd,y,9\nd,y,15\n"
    result = anova(f"Participant,group,score\n{rows}", "--json")
    assert (result["df_within"], result["rows_averaged"]) == (2, 8)
    assert result["F"] == pytest.approx(stats.f_oneway([2, 5], [8, 12]).statistic)


def test_runs_that_are_numbered_alike_in_each_group_stay_apart(anova):
    result = anova("participant,group,score\n1,x,1\n2,x,3\n1,y,4\n2,y,9\n,y,7\n", "--json")
    assert (result["repeated_measures"], result["df_within"]) == (False, 3)


def test_the_rows_of_incomplete_participants_are_counted_apart(anova):
    rows = "p,a,1\np,a,2\np,b,4\nq,a,2\nq,b,7\nr,a,5\nr,a,6\nr,b,\n"
    result = anova(f"id,group,score\n{rows}", "--participant", "id", "--json")
    counts = ["rows_averaged", "rows_of_incomplete_participants", "rows_without_a_value"]
    assert [result[name] for name in counts] == [5, 2, 1]
