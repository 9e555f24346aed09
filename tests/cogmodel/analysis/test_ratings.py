"""Ratings in the report: z-scores, the scale, and the three links."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cogmodel import build_report
from stimuli.io.errors import InputError
from tests.cogmodel.analysis.sentence_studies import made_up_bits, raters, sentence_list, stored

pytestmark = pytest.mark.slow

wordfreq = pytest.importorskip("wordfreq")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    rng = np.random.default_rng(0)
    listed = sentence_list(rng, items=12, fillers=6)
    bits = made_up_bits(rng, listed, extra=12)
    people = raters(rng, listed, bits, 10)
    longer = listed["item"].astype(int) % 3 == 0
    renamed = dict(
        zip(listed["sentence"][longer], listed["sentence"][longer] + " again", strict=True)
    )
    listed, people = (table.replace({"sentence": renamed}) for table in (listed, people))
    bits = [[*words, 1.0] if more else words for words, more in zip(bits, longer, strict=True)]
    models = stored(tmp_path_factory.mktemp("lm") / "lm", listed, {"LM": [bits]})
    z = people.groupby("participant")["rating"].transform(stats.zscore, ddof=1)
    return (
        people,
        models,
        people.assign(z=z).query("condition != 'filler'"),
        listed.assign(bits=list(map(sum, bits))),
    )


def test_conditions_and_effects_are_on_z_scores_that_include_the_fillers(study):
    people, _, scored, _ = study
    tables = build_report(people).tables
    means = scored.groupby("condition")["z"].mean()
    assert list(tables["conditions"]["rating"]) == pytest.approx(list(means))
    assert tables["comparison-groups"]["mean"].item() == pytest.approx(scored["rating"].mean())
    for name, unit in {"F1": "participant", "F2": "item"}.items():
        cells = scored.pivot_table("z", unit, "condition")
        t = stats.ttest_rel(cells["hard"], cells["easy"]).statistic
        assert tables["conditions-effects"][name].item() == pytest.approx(t**2)
    stretched = people["rating"].mask(people["participant"] == "a0", 10 * people["rating"] + 0.5)
    found = build_report(people.assign(rating=stretched)).tables["conditions"]
    pd.testing.assert_frame_equal(found, tables["conditions"])


def test_each_link_is_the_correlation_that_it_names(study):
    people, models, scored, listed = study
    texts = listed.join(scored.groupby("sentence")["z"].mean(), on="sentence", how="inner")
    total, words = -np.log(2) * texts["bits"], texts["sentence"].str.split()
    unigram = words.map(lambda own: sum(np.log(wordfreq.word_frequency(w, "en")) for w in own))
    scores = {
        "total": total,
        "per_word": total / words.map(len),
        "slor": (total - unigram) / words.map(len),
    }
    report = build_report([people, models])
    links = report.tables["links"]
    assert list(links.columns[:6]) == ["model", "group", "link", "estimate", "low", "high"]
    expected = {name: texts["z"].corr(score) for name, score in scores.items()}
    assert links.set_index("link")["estimate"].to_dict() == pytest.approx(expected, abs=1e-5)
    assert list(report.tables["links-directions"]["direction"]) == ["same"] * 3

    fixed = build_report([people, models], link="slor")
    pd.testing.assert_frame_equal(fixed.tables["links"], links)
    told = [f"{r:.2f}".lstrip("0") in " ".join(fixed.answer) for r in expected.values()]
    assert told == [False, False, True]


def test_someone_with_one_rating_throughout_is_counted_and_changes_nothing(study):
    people = study[0]
    same = people.query("participant == 'a0'").assign(participant="x", rating=4)
    alone, tables = (build_report(table).tables for table in (people, pd.concat([people, same])))
    pd.testing.assert_frame_equal(alone["conditions"], tables["conditions"])
    (agent,) = tables["agents"].query("excluded").itertuples()
    assert (agent.reason, agent.raw_rating, np.isnan(agent.rating)) == (
        "one rating throughout",
        4,
        True,
    )
    assert build_report(same).tables["agents"]["excluded"].all()


@pytest.mark.parametrize(
    ("rating", "scale"),
    [(8, None), (0, None), (9, None), (99, None), (-9, None), ("good", None), (7.5, "1,7")],
)
def test_a_rating_off_the_scale_is_named(study, rating, scale, tmp_path):
    people = study[0].astype(object)
    people.loc[5, "rating"] = rating
    people.to_csv(tmp_path / "people.csv", index=False)
    with pytest.raises(InputError, match=r"people\.csv, row 7: "):
        build_report(tmp_path / "people.csv", scale=scale)


@pytest.mark.parametrize(
    ("change", "scale"),
    [
        (lambda r: r - 4, None),
        (lambda r: r - 1, None),
        (lambda r: r * 13, None),
        (lambda r: r.clip(2, 6), None),
        (lambda r: r + (r == 7), "1,9"),
    ],
)
def test_other_scales_are_read(study, change, scale):
    people = study[0].assign(rating=change(study[0]["rating"]))
    found = build_report(people, scale=scale).tables["comparison-groups"]["mean"].item()
    assert found == pytest.approx(people.query("condition != 'filler'")["rating"].mean())
