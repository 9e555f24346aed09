"""Models on a list's own words and row, from the command to the report."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from matplotlib import colors
from PIL import Image

import cogmodel
from cogmodel.__main__ import main as cogmodel_command
from cogmodel.analysis.build import build_sections
from cogmodel.analysis.options import Options
from cogmodel.analysis.report.document import Headline, Rank
from simulations.phrase import load_model, simulate
from stimuli import InputError
from stimuli.phrase import Trial, make_items, read_items
from stimuli.phrase.objects import image_digests

pytestmark = pytest.mark.slow
QUICK = {"runs": 2, "updates": 20, "hidden_size": 16, "quiet": True, "jobs": 1, "device": "cpu"}
SPANISH = """format_version = 2
noun = {bear = "oso", cow = "vaca"}
gender = {bear = "masculine", cow = "feminine"}
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    words = "--nouns bear cow --adjectives striped plain --length 6 --count 16"
    assert cogmodel_command(["make-items", *words.split(), "--out", str(folder)]) == 0
    (folder / "es.toml").write_text(SPANISH, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def spanish(study):
    options = {"items": study / "items.csv", "language": "es", "train_size": 60}
    return simulate("human", **options, out=study / "es", save_weights=True, **QUICK)


def test_the_layers_and_trials_follow_the_list(spanish, study):
    assert {c["input"] for c in spanish.conditions.values()} == {"one-hot", "baseline"}
    assert list(spanish.answers.filter(regex="^p_")) == [f"p_{n}" for n in [*"123456", "absent"]]
    assert spanish.means["published_mean"].isna().all()
    model = load_model(spanish, condition="hierarchical-60-baseline")
    assert model.weights["output.bias"].shape == (7,)
    trials = model.trials().query("set == 'training'")
    assert set(" ".join(trials["picture"]).replace("-", " ").split()) == {
        *("striped", "plain", "bear", "cow")
    }
    divergent = {t.picture_text + str(t.phrase) for t in read_items(study / "items.csv")[:8]}
    assert divergent.isdisjoint(trials["picture"] + trials["phrase"])


def test_a_stored_run_reads_spanish_without_the_file(spanish, tmp_path):
    copy = shutil.copytree(spanish.path, tmp_path / "copy")
    model = load_model(copy, condition="ambiguous-60-one-hot")
    trials = [Trial.parse(f"third striped {noun}", "plain-cow " * 6) for noun in ("bear", "cow")]
    assert model.hidden_states(trials)["cell"].tokens[:, :3].tolist() == [
        ["tercer", "oso", "rayado"],
        ["tercera", "vaca", "rayada"],
    ]
    assert len(model.random_trials(50).filter(like="count_").columns) == 6
    with pytest.raises(InputError, match="rows of 6 objects, not 8"):
        model.evaluate(read_items())


def test_the_order_of_the_list_changes_no_run(study, tmp_path):
    table = pd.read_csv(study / "items.csv")
    first, second = (
        simulate("ambiguous", items=rows, out=tmp_path / name, **QUICK).summary
        for name, rows in {"a": table, "b": table[::-1]}.items()
    )
    pd.testing.assert_frame_equal(first, second)


def test_a_folder_does_not_mix_languages_even_if_its_manifest_names_none(tmp_path):
    folder = simulate("ambiguous", out=tmp_path / "en", **QUICK).path
    simulate("ambiguous", out=folder, language="en", **QUICK)
    with pytest.raises(InputError, match="language is en there and es now"):
        simulate("ambiguous", out=folder, language="es", **QUICK)
    manifest = json.loads((folder / "manifest.json").read_text())
    for name in ("language", "language_entries", "novel_phrase"):
        del manifest["settings"][name]
    (folder / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match="other settings"):
        simulate("ambiguous", out=folder, language="es", **QUICK)
    assert len(simulate("ambiguous", out=folder, **QUICK | {"runs": 3}).summary) == 2 * 3


def test_generalization_with_own_vectors(study, tmp_path):
    words = ["second", "third", "fourth", "striped", "plain", "bear", "cow"]
    vectors = np.random.default_rng(0).normal(size=(len(words), 5))
    pd.DataFrame(vectors, words).to_csv(tmp_path / "words.txt", sep=" ", header=False)
    options = {"items": study / "items.csv", "vectors": tmp_path / "words.txt", "train_size": 40}
    results = simulate(**options, novel_phrase="second plain cow", out=tmp_path / "a", **QUICK)
    assert len(results.conditions) == 2 * 4
    assert set(results.answers.query("test != 'lab'")["phrase"]) == {"second plain cow"}
    assert results.conditions["interpolation-40-baseline"]["random_labels"] == [1, 2, 3, 4, 5, 6]
    with pytest.raises(InputError, match="no vector for 'segundo'"):
        simulate(**options, language="es", out=tmp_path / "b", **QUICK)


def test_every_model_takes_phrases_of_several_lengths(tmp_path):
    parts = [
        make_items(
            nouns="ball square", adjectives=words, ordinals="second third", length=5, count=4
        )
        for words in (["big,small", "red,blue"], ["red,blue"], [])
    ]
    models = ["lstm", "structured", "examples/own_phrase_model.py:PhraseGRU"]
    options = {"items": pd.concat(parts), "language": "es", "model": models, "train_size": 20}
    results = simulate("mixed", **options, out=tmp_path, save_weights=True, **QUICK | {"runs": 1})
    assert results.summary["model"].nunique() == 3
    trials = [Trial.parse(p, "ball " * 5) for p in ("second ball", "second big red ball")]
    states = load_model(results, condition="mixed-0.5-20-one-hot").hidden_states(trials)["hidden"]
    assert states.mask.sum(axis=1).tolist() == [3, 5]
    assert np.isnan(states.values[0, 3:]).all()
    assert np.isfinite(states.last).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"study": "human"}, r"items\.csv: .*too few.*at most [\d,]+ "),
        ({"study": "mixed", "input": "word2vec"}, "no 'plain', 'striped', 'bear', 'cow'"),
        ({"study": "mixed", "triangles": True}, "Drop --triangles"),
        ({"study": "mixed", "language": "nl"}, r"nl\.toml: noun\.bear is missing"),
        ({"study": "mixed", "novel_phrase": "third plain cow"}, "belongs to --study"),
        ({"novel_phrase": "third red ball"}, "not made of the list's words"),
    ],
)
def test_what_has_no_meaning_is_refused_before_anything_is_written(
    study, tmp_path, options, message
):
    sizes = {"train_size": 20_000} if options.get("study") == "human" else {}
    with pytest.raises(InputError, match=message):
        simulate(**options, **sizes, items=study / "items.csv", out=tmp_path / "out", **QUICK)
    assert not (tmp_path / "out").exists()


def test_simulated_guesses_stay_within_each_row():
    items = pd.concat([make_items(length=length, count=4) for length in (4, 11)])
    table = cogmodel.simulate_participants(items=items, participants=100, lapse_rate=1)
    lengths = table["picture"].str.count(" ") + 1
    assert table.groupby(lengths)["response"].nunique().to_dict() == {4: 5, 11: 12}
    with pytest.raises(InputError, match="'5' is not a response"):
        cogmodel.build_report(table.assign(response="5"))


def test_the_report_shows_a_sessions_own_images_and_words(study, spanish, tmp_path):
    items = study / "items.csv"
    table = cogmodel.simulate_participants(items=items, participants=1, lapse_rate=0)
    session = tmp_path / "data" / "participant-a_session-1_data.csv"
    images = tmp_path / "materials" / "digest" / "images"
    for folder in (session.parent, images):
        folder.mkdir(parents=True)
    table.assign(participant="a", text="¿" + table["phrase"]).to_csv(session, index=False)
    settings = {"language": "xx", "media": "digest"}
    sidecar = {"format_version": 3, "status": "complete", "participant": "a", "settings": settings}
    paints = {"striped-bear": "red", "plain-bear": "blue", "striped-cow": "k", "plain-cow": "w"}
    paints = {name: colors.to_hex(paint) for name, paint in paints.items()}
    for name, paint in paints.items():
        Image.new("RGB", (8, 8), paint).save(images / f"{name}.png")
    sidecar["images"] = image_digests(images.iterdir())
    session.with_suffix(".json").write_text(json.dumps(sidecar))

    comparison, *_ = build_sections([tmp_path, spanish.path], Options())
    (figure,) = [b.figure for b in comparison.blocks if getattr(b, "name", "") == "examples"]
    listed = {(f"¿{t.phrase}", *(paints[str(o)] for o in t.picture)) for t in read_items(items)}
    assert len(figure.axes) == 3
    for axes in figure.axes:
        painted = [colors.to_hex(image.get_array()[0, 0] / 255) for image in axes.images]
        assert (axes.texts[0].get_text(), *painted) in listed
    warnings = [
        f for f in comparison.findings if isinstance(f, Headline) and f.rank == Rank.WARNING
    ]
    assert any("--language xx" in warning.text for warning in warnings)
