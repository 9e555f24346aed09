"""A DataFrame gives what its saved file gives, and results serve as their folder."""

import html
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cogmodel import InputError, build_report, load_results, simulate_participants
from cogmodel.runs.progress import Progress
from experiments_human import check_study, export_web
from simulations import phrase
from simulations.seq2seq import load_model
from stimuli.choice import read_list
from stimuli.io.frames import ITEMS, Frame
from stimuli.io.tables import read_table
from stimuli.phrase import read_items
from stimuli.phrase.items import DEFAULT_ITEMS

FIXTURES = Path(__file__).with_name("fixtures")
CALLED = "the items DataFrame (its header is row 1)"


@pytest.fixture
def items():
    return pd.DataFrame(
        {
            "item": n,
            "condition": condition,
            "context": f"The {noun} near the door{ending}",
            "target": "is",
            "rival": "are",
        }
        for n, noun in enumerate(["key", "label", "road", "letter"], start=1)
        for condition, ending in [("<b>match</b>", ""), ("mismatch", "s")]
    )


def cells(frame):
    return [row.cells for row in read_table(Frame(frame, "table"), [], keep_others=True)]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ([7, np.nan], ["7", ""]),
        ([0.5, 1.0], ["0.5", "1.0"]),
        ([7.0, "absent"], ["7", "absent"]),
        (pd.array([7, None], "Int64"), ["7", ""]),
        (pd.array([2**60 + 1, None], "Int64"), [str(2**60 + 1), ""]),
        (pd.array([True, None], "boolean"), ["True", ""]),
        (pd.array([0.1, np.inf], "float32"), ["0.1", "inf"]),
        (pd.array([" a ", None], "string[pyarrow]"), ["a", ""]),
        (pd.Categorical([3, None]), ["3", ""]),
        (pd.Categorical(["None", None]), ["None", ""]),
        (pd.to_datetime(["2024-02-01 10:30", None]), ["2024-02-01 10:30:00", ""]),
        ([["f"], None], ["['f']", ""]),
    ],
)
def test_cells_are_spelled_as_in_a_file(column, expected):
    assert [row["x"] for row in cells(pd.DataFrame({"x": column, "y": "kept"}))] == expected


def test_an_index_counts_if_it_has_a_name(items):
    assert cells(items.set_index(["item", "condition"])) == cells(items)
    assert cells(items.set_index("item", drop=False)) == cells(items)
    assert cells(items.set_axis([5] * len(items))) == cells(items)
    with pytest.raises(InputError, match="several rows of headers"):
        read_list(items.pivot(index="item", columns="condition"))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda items: items.assign(rival=items["rival"].mask(items.index == 3)),
        lambda items: items.drop(columns="target"),
        lambda items: items.rename(columns={"item": "Target"}),
        lambda items: items.iloc[:0],
        lambda items: items.iloc[1:],
        lambda items: pd.DataFrame(),
    ],
)
def test_errors_are_those_of_the_saved_file(items, spoil, tmp_path):
    spoil(items).to_csv(file := tmp_path / "items.csv", index=False)
    with pytest.raises(InputError) as of_file:
        check_study(mode="choice", items=file)
    with pytest.raises(InputError) as of_frame:
        check_study(mode="choice", items=spoil(items))
    assert str(of_frame.value) == str(of_file.value).replace(str(file), CALLED)


@pytest.mark.slow
def test_lists_give_the_same_items_and_the_same_page(items, tmp_path):
    assert read_items(pd.read_csv(DEFAULT_ITEMS)) == read_items()
    items.to_csv(file := tmp_path / "items.csv", index=False)
    assert read_list(items).table() == read_list(file).table()
    assert "list 2" in repr(check_study(mode="choice", items=items))
    for folder, source in [("frame", items), ("file", file)]:
        export_web(tmp_path / folder, mode="choice", items=source)
    of_frame, of_file = (
        json.loads(json.loads(re.search(r"parse\((.*)\);", script.read_text())[1]))
        for script in [tmp_path / "frame/study.js", tmp_path / "file/study.js"]
    )
    assert of_frame["lists"] == of_file["lists"]


@pytest.mark.slow
def test_a_report_has_its_files_tables_and_writes_nothing(items, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    people = simulate_participants(items, participants=6, lapse_rate=0.4)
    people = people[["participant", "item", "condition", "response", "rt", "simulated"]]
    people.loc[3, ["response", "rt"]] = None
    people = people.astype({"item": float, "condition": "category"}).set_index("participant")
    before = people.copy()
    report = build_report(people, items=items)
    page = html.unescape(re.search(r'srcdoc="([^"]*)"', report._repr_html_())[1])
    assert "simulated participants" in repr(report)
    assert "&lt;b&gt;match" in page
    assert "<b>match" not in page
    assert not list(tmp_path.iterdir())
    pd.testing.assert_frame_equal(people, before)

    people.to_csv("people.csv")
    items.to_csv("items.csv", index=False)
    from_files = build_report("people.csv", items="items.csv").tables
    assert from_files.keys() == report.tables.keys()
    for name, table in report.tables.items():
        pd.testing.assert_frame_equal(table, from_files[name])
    folder = report.save("report").parent
    saved = [*folder.glob("*.csv"), *folder.glob("tables/*.csv")]
    assert {file.stem.lstrip("0123456789-") for file in saved} == report.tables.keys()
    assert {file.stem[3:] for file in folder.glob("figures/*.png")} == report.figures.keys()
    assert json.loads((folder / "results.json").read_text())["answer"] == report.answer


def test_an_error_names_which_frame_it_is_in():
    people = simulate_participants(participants=2)
    faulty = people.assign(participant=people["participant"].mask(people.index == 2))
    with pytest.raises(InputError, match=r"DataFrame 2 .*, row 4: the participant is missing"):
        build_report([people, faulty])


def test_times_that_are_numbers_have_no_thousands_mark():
    people = simulate_participants(participants=2, lapse_rate=0).assign(rt=523.125)
    assert not build_report(people, rt_unit="ms").tables["agents"]["excluded"].any()


def test_results_serve_as_their_folder_and_stay_as_they_are():
    results = load_results(FIXTURES / "choice-format-1")
    shown, (first, *_) = repr(results), results.conditions
    report = build_report(results, rename={first: "Mine"})
    assert "Mine" in " ".join(report.answer)
    assert repr(results) == shown == repr(load_results(results))


def test_a_folder_knows_the_frame_that_its_runs_answered(tmp_path):
    options = {"runs": 1, "updates": 2, "out": tmp_path, "quiet": True}
    items = pd.read_csv(DEFAULT_ITEMS)
    assert phrase.simulate("mixed", items=items, **options).manifest.sources["items"] == ITEMS
    with pytest.raises(InputError, match="differ from the present ones"):
        phrase.simulate("mixed", items=items.head(9), **options)


def test_a_model_evaluates_a_frame_of_sentences():
    results = load_results(FIXTURES / "seq2seq-format-1")
    model = load_model(results, engine="torch")
    stored = results.outputs(*results.conditions, 1).head(3)[["input", "target", "output"]]
    given = stored[["target", "input"]].assign(note="a\tb\nc")
    assert model.evaluate(given).to_dict("list") == stored.to_dict("list")
    of_frame, of_inputs, of_column = (
        model.hidden_states(sentences)["encoder.hidden"].values
        for sentences in [given, given[["input"]], given["input"]]
    )
    np.testing.assert_array_equal(of_frame, of_column)
    np.testing.assert_array_equal(of_inputs, of_column)
    with pytest.raises(InputError, match=r"examples DataFrame .*, line 3: the target is empty"):
        model.evaluate(given.assign(target=given["target"].mask(given.index == 1)))


@pytest.mark.parametrize("task", ["phrase", "seq2seq", "pretrained", "choice"])
def test_results_show_their_table_and_one_figure(task, tmp_path):
    folder = shutil.copytree(FIXTURES / f"{task}-format-1", tmp_path / "results")
    results, files = load_results(folder), set(folder.rglob("*"))
    shown = results._repr_html_()
    assert (shown.count("<table"), shown.count("<img")) == (1, 1)
    assert repr(results) == str(results)
    assert set(folder.rglob("*")) == files


def test_a_users_text_stays_text_and_a_figure_shows_without_pyplot():
    results = load_results(FIXTURES / "choice-format-1")
    for condition in results.conditions.values():
        condition["model"] = "<script>"
    assert "<script>" in repr(results)
    assert "<script>" not in results._repr_html_()
    assert results.figure()._repr_png_()[0].startswith(b"\x89PNG")


def test_progress_in_a_notebook_is_one_line(monkeypatch, capsys):
    monkeypatch.setattr("rich.console._is_jupyter", lambda: True)
    progress = Progress(20, 20)
    with progress:
        for _ in range(20):
            progress.advance(cost=1, runs=1)
    shown = capsys.readouterr().err
    assert shown.count("\n") == 1
    assert shown.split("\r")[-1].strip() == "20 of 20 runs"


def test_numbers_from_a_frame_serve_as_options(tmp_path):
    people = simulate_participants(participants=np.int64(2), seed=np.int64(1))
    assert people.equals(simulate_participants(participants=2, seed=1))
    options = {"runs": np.int64(1), "updates": np.int64(1), "seed": np.int64(3)}
    results = phrase.simulate("mixed", **options, out=tmp_path, quiet=True)
    assert results.manifest.settings["seed"] == 3


@pytest.mark.parametrize(
    "call", [read_list, read_items, build_report, lambda rows: check_study(items=rows)]
)
def test_rows_that_are_no_frame_are_refused_in_words(call):
    with pytest.raises(InputError, match="Give a path, or a pandas DataFrame"):
        call([{"target": "is", "rival": "are"}])
