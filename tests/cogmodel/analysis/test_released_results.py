import pandas as pd
import pytest

from cogmodel.analysis.stats.anova import anova, tukey
from simulations.phrase.studies import published

INPUTS = {
    "word2vec": "embful",
    "word2vec-reduced": "embred",
    "one-hot": "onehot",
    "baseline": "rand",
}


def generalization(reference, number):
    folder = reference / "phrase" / "results"
    return pd.concat(
        pd.read_csv(folder / f"h_gen{number}_sim_acc_500thirdred_{name}.csv").assign(input=name)
        for name in INPUTS.values()
    )


@pytest.mark.parametrize(("number", "f"), [(1, 16.660404), (2, 15.542328)])
def test_anova_on_the_released_runs(reference, number, f):
    test = anova(generalization(reference, number), value="hierarchical_perc", group="input")
    assert test.loc[0, ["F", "df_between", "df_within"]].tolist() == pytest.approx([f, 3, 396])


def test_tukey_on_the_released_runs(reference):
    pairs = tukey(generalization(reference, 2), value="hierarchical_perc", group="input")
    against_baseline = pairs[pairs["b"] == "rand"]
    assert list(against_baseline["p"]) == pytest.approx([0.000631, 0.021617, 0.118418], abs=1e-6)


def released_file(condition):
    training, rest = condition.split("-", 1)
    if training == "mixed":
        share = round(100 * float(rest.split("-")[0]))
        return f"ah_sim_acc_100train_{share}_{100 - share}_lin.csv"
    size, name = rest.split("-", 1)
    if training.endswith("polation"):
        return f"h_gen{1 + (training == 'interpolation')}_sim_acc_500thirdred_{INPUTS[name]}.csv"
    return f"{training[0]}_sim_acc_{size}.csv"


def test_published_values_are_those_of_the_released_files(reference):
    for row in published("released"):
        runs = pd.read_csv(reference / "phrase" / "results" / released_file(row["condition"]))
        scores = runs[f"{row['measure']}_perc"]
        assert [row["mean"], row["sd"]] == pytest.approx([scores.mean(), scores.std()], abs=0.051)
