"""Public data sets by their recipes, and a recipe of a user's own."""

import re

import pandas as pd
import pytest
import rdata

from cogmodel import InputError
from cogmodel.analysis.report import writer
from simulations.datasets import reproduce
from simulations.datasets.__main__ import main
from simulations.datasets.recipe import RECIPES, read_recipe
from simulations.datasets.tables import item_list, response_table
from tests.cogmodel.analysis.undrawn import PIXEL

COPIES = {
    "agreement": ("agreement/SPEEDED*", 264, 312),
    "maze": ("reading/maze*", 32, 144),
    "mega": ("ratings/mega*", 115, 1380),
    "prasad": ("reading/prasad*", 71, 64),
    "sap": ("reading/sap.csv*", 2000, 72),
    "word-order": ("learning/word-order*", 96, 2491),
}
OWN = """
citation = "Nobody (2030)."
source = "https://example.org"
files = ["data/times.rds"]
labels = ["labels.csv"]
join_on = ["text"]
checksum = "SUM"

[columns]
participant = "Worker ID"
sentence = "text"
item = { from = "code", values = { '(\\d+)-.*' = 'item \\1' } }
condition = { from = "code", values = { ".*-s" = "short", ".*-l" = "long" } }
rating = "score"
"""


@pytest.fixture(autouse=True)
def undrawn(monkeypatch):
    monkeypatch.setattr(writer, "to_image", lambda figure, kind: PIXEL)


def copy_of(name, reference):
    return sorted(reference.glob(COPIES[name][0]))


@pytest.mark.slow
@pytest.mark.parametrize("name", RECIPES)
def test_each_recipe_fits_its_data(name, reference):
    people = response_table(read_recipe(name), copy_of(name, reference))
    assert (people["participant"].max(), len(item_list(people))) == COPIES[name][1:]


@pytest.mark.slow
def test_learners_of_a_word_order_prefer_the_hierarchical_one(reference, tmp_path):
    reproduce("word-order", copy_of("word-order", reference), out=tmp_path)
    (file,) = tmp_path.glob("report/tables/*comparison-groups.csv")
    assert pd.read_csv(file).round(1)[["group", "n", "mean"]].values.tolist() == [
        ["adjective and numeral", 28, 84.2],
        ["adjective and demonstrative", 28, 82.5],
        ["numeral and demonstrative", 31, 70.5],
    ]
    (file,) = tmp_path.glob("report/tables/*comparison-baselines.csv")
    assert set(pd.read_csv(file)["baseline"]) == {25}


@pytest.mark.slow
def test_the_garden_path_of_prasads_readers(reference, tmp_path):
    assert main(["prasad", *map(str, copy_of("prasad", reference)), "--out", str(tmp_path)]) == 0
    (file,) = tmp_path.glob("report/tables/*conditions-effects.csv")
    effects = pd.read_csv(file).head(2)[["difference", "F1", "F2"]]
    expected = [26.63, 5.11, 3.16, 89.85, 40.11, 40.11]
    assert list(effects.to_numpy().flat) == pytest.approx(expected, abs=0.006)


@pytest.mark.slow
def test_both_experiments_on_agreement_beside_a_model(reference, tmp_path):
    pytest.importorskip("transformers", reason="needs the lm extra")
    data = reference / "agreement"
    (page,) = reproduce("agreement", [data], model="distilbert/distilgpt2", out=tmp_path)
    expected = pd.read_csv(data / "items.csv").sort_values("context", ignore_index=True)
    expected.loc[expected["context"].str.endswith("firemen"), ["target", "rival"]] = ["are", "is"]
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "items.csv")[list(expected)], expected)
    means = pd.read_csv(page.with_name("conditions.csv")).query("condition == 'sp_prep'")
    assert list(means["n"]) == [113, 131, 1]
    assert list(100 - means["target"]) == pytest.approx([27.7, 28.1, 5.5], abs=0.05)


@pytest.fixture
def own(tmp_path):
    """A recipe with the checksum that its first try names."""
    labels = pd.DataFrame({"text": ["A b.", "A b c.", "D e.", "D e f."]})
    labels.assign(code=["1-s", "1-l", "2-s", "2-l"]).to_csv(tmp_path / "labels.csv")
    rows = pd.concat([labels, labels]).assign(score=[7, 2, 6, 3, 5, 1, 7, 4.0])
    rows["Worker ID"] = ["SECRET-A"] * 4 + ["SECRET-B"] * 4
    rdata.write_rds(
        tmp_path / "times.rds",
        rows.reset_index(drop=True).astype({"text": object, "Worker ID": object}),
    )
    (recipe := tmp_path / "own.toml").write_text(OWN)
    with pytest.raises(InputError, match="8 rows have the checksum") as error:
        reproduce(str(recipe), [tmp_path])
    recipe.write_text(OWN.replace("SUM", re.search(r"[0-9a-f]{64}", str(error.value))[0]))
    return recipe


@pytest.mark.slow
def test_a_recipe_of_ones_own_keeps_no_id(own, tmp_path):
    (page,) = reproduce(str(own), [tmp_path], out=tmp_path / "out")
    items = pd.read_csv(tmp_path / "out" / "items.csv")
    assert items.to_numpy().tolist()[1] == ["A b.", "item 1", "short"]
    assert "Nobody (2030)" in page.read_text("utf-8")
    files = (file for file in (tmp_path / "out").rglob("*") if file.is_file())
    assert not any(b"SECRET" in file.read_bytes() for file in files)


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("labels.csv", b"2-l", b"2-s", "have the checksum"),
        ("labels.csv", b"code", b"id", "needs a column called 'code'"),
        ("times.rds", b"\x1f\x8b", b"no", "holds no data frame"),
        ("own.toml", b"times.rds", b"other.rds", r"no file called other\.rds.*example\.org"),
        ("own.toml", b"citation", b"cite", "unknown entry 'cite'"),
        ("own.toml", b'["text"]', b'"text"', "'join_on' must be a list"),
        ("own.toml", b'".*-s"', b'"*-s"', "is no pattern"),
        ("own.toml", b'"score"', b"7", "7 is no column"),
        ("own.toml", b'"score"', b'"score"\n[options]\nout = "x"', "unknown option 'out'"),
        ("own.toml", b'"score"', b'"score"\n[reports."../up"]', "cannot be a report's folder"),
    ],
)
def test_a_changed_copy_or_recipe_is_refused(own, tmp_path, file, old, new, said):
    (tmp_path / file).write_bytes((tmp_path / file).read_bytes().replace(old, new, 1))
    with pytest.raises(InputError, match=said):
        reproduce(str(own), [tmp_path], out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
