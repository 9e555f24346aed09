"""What the report makes of a lab's own columns and questionnaire."""

import json

import pandas as pd
import pytest

from cogmodel import write_report
from cogmodel.analysis.build import build_sections
from cogmodel.analysis.options import Options
from cogmodel.analysis.report.document import Table
from experiments_human.screens.display import Stop
from stimuli.io.errors import InputError
from tests.experiments_human.people import QUESTIONS, typed, write_study

pytestmark = pytest.mark.slow

PICTURE = "green-ball blue-ball " * 2 + "blue-ball " * 4
PEOPLE = {"A": ("20", "0"), "B": ("30", "0"), "C": ("43", "1"), "D": None}


def tables(out, **options):
    sections = build_sections([out], Options(**options))
    return {b.name: b.data for s in sections for b in s.blocks if isinstance(b, Table)}


@pytest.fixture
def lab(sit, tmp_path, out):
    """Four people on a phrase list with two wordings, and one who leaves at the second question."""
    rows = ["item,condition,phrase,text,picture,Pause Mark"]
    for item, picture in enumerate([PICTURE, PICTURE.replace("green", "red")]):
        rows.append(f"{item},plain,second blue ball,,{picture},-")
        rows.append(f'{item},comma,second blue ball,"second, blue ball",{picture},+')
    study = write_study(tmp_path / "own", f'group = "-L2 (Dutch)"\n{QUESTIONS}', "\n".join(rows))
    for participant, answers in PEOPLE.items():
        script = answers and {
            "question age": [*typed(answers[0]), "go_on"],
            "question native": [answers[1], "go_on"],
            "question guess": [*typed("Rumpelstiltskin"), "go_on"],
        }
        sit(study, script or {}, participant)
    sit(study, {"question age": [*typed("99"), "go_on"], "question native": Stop()}, "E")
    return out


def test_answers_are_summarised_and_free_text_is_in_no_file(lab, tmp_path):
    report = write_report(lab, out=tmp_path / "report", factors="Pause Mark").parent
    counts = pd.read_csv(*report.glob("tables/*-participants-questionnaire.csv"))
    assert counts[["question", "answer", "count"]].to_numpy().tolist() == [
        *(["age", "(answered)", 4], ["age", "(skipped)", 1]),
        *(["native", "Yes", 2], ["native", "No", 1], ["native", "(skipped)", 1]),
        ["native", "(not asked, or not stored)", 1],
        *(["guess", "(answered)", 3], ["guess", "(skipped)", 1]),
        ["guess", "(not asked, or not stored)", 1],
    ]
    results = json.loads((report / "results.json").read_text(encoding="utf-8"))
    (age,) = results["participants"]["questionnaire-numbers"]
    assert [age[name] for name in ("group", "n", "mean", "min", "max")] == [
        "-L2 (Dutch)",
        4,
        48,
        20,
        99,
    ]
    assert age["sd"] == pytest.approx((3734 / 3) ** 0.5)
    assert "- minus + for pause_mark" in (report / "report.html").read_text(encoding="utf-8")
    assert not any(b"Rumpel" in path.read_bytes() for path in report.rglob("*.*"))


def test_people_are_grouped_by_an_answer(lab):
    def sizes(wish):
        counts = tables(lab, group_by=wish)["exclusions"]
        analysed = counts.query("unit == 'participants' and fate == 'analysed'")
        return dict(zip(analysed["group"], analysed["count"], strict=True))

    assert sizes("Native") == {"native: Yes": 2, "native: No": 1}
    assert sizes("age=30") == {"age: under 30": 1, "age: 30 or more": 3}
    counts = tables(lab, group_by="age")["exclusions"].query("fate.str.contains('“age”')")
    assert dict(zip(counts["unit"], counts["count"], strict=True)) == {
        "participants": 1,
        "trials": 2,
    }
    for wish, message in [
        ("guess", "free text"),
        ("sex", "age, guess, native"),
        ("native=1", "only a number"),
    ]:
        with pytest.raises(InputError, match=message):
            sizes(wish)


def test_the_questionnaire_may_be_left_out_of_shared_data(lab):
    for path in (lab / "questionnaire").iterdir():
        path.unlink()
    counts = tables(lab)["questionnaire"].query("count > 0")
    assert set(counts["answer"]) == {"(not asked, or not stored)"}
