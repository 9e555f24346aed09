import json
import re

import openpyxl
import pandas as pd
import pytest

from cogmodel import InputError
from cogmodel.analysis.options import Options
from cogmodel.analysis.phrase.paradigm import PHRASE
from cogmodel.analysis.responses.exclusions import apply_exclusions, exclusion_counts
from cogmodel.analysis.responses.rows.columns import TableReader
from cogmodel.analysis.responses.table import read_responses
from cogmodel.analysis.tasks import PARADIGMS

DIVERGENT = "green-ball blue-ball " * 3 + "green-ball blue-ball"
CONVERGENT = "blue-ball " * 7 + "green-ball"
CLEAN = f"""participant,phrase,picture,response,rt
007,second blue ball,{DIVERGENT},4,1.234
007,second blue ball,{CONVERGENT},2,0.8
7,second blue ball,{DIVERGENT},absent,2.5
7,second blue ball,{CONVERGENT},,
"""
MEANING = ["group", "participant", "phrase", "picture", "response", "rt"]


def read(folder, *texts, **options):
    files = [folder / f"file{n}.csv" for n in range(len(texts))]
    for file, text in zip(files, texts, strict=True):
        file.write_text(text, encoding="utf-8")
    return read_paths(files, **options)


def read_paths(paths, **options):
    return read_responses(paths, TableReader(PARADIGMS, **options))[PHRASE]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffResultaten;;\n\n"
        + CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\n;;\n"),
        CLEAN.upper(),
        CLEAN.replace("second blue ball", "tweede blauwe bal"),
        CLEAN.replace(",4,", ",4.0,").replace(",,", ",None,NA"),
        re.sub(r"((\w+-ball ?){8})", lambda m: f'"{m[0].split()}"', CLEAN),
    ],
    ids=["dutch excel", "upper case", "dutch words", "pandas", "lists"],
)
def test_other_spellings_read_alike(tmp_path, text):
    clean = read(tmp_path, CLEAN).trials[MEANING]
    assert list(clean["participant"]) == ["007", "007", "7", "7"]
    pd.testing.assert_frame_equal(read(tmp_path, text).trials[MEANING], clean)


def test_workbook(tmp_path):
    book = openpyxl.Workbook()
    clean = read(tmp_path, CLEAN).trials[MEANING]
    book.active.append(MEANING)
    for *cells, response, rt in clean.itertuples(index=False):
        book.active.append([*cells, int(response) if response.isdigit() else response, rt])
    book.save(tmp_path / "data.xlsx")
    pd.testing.assert_frame_equal(read_paths([tmp_path / "data.xlsx"]).trials[MEANING], clean)


def psychopy_file(reference, name):
    """PsychoPy's own output, with this task's objects in place of its colour names."""
    text = (reference / "psychopy" / name).read_text(encoding="utf-8")
    text = re.sub(r"'(blue|red|green)'", r"'\1-ball'", text.replace("yellow", "green"))
    return text.replace("één na laatste, groene bal", "tweede groene bal")


def test_psychopy_files(tmp_path, reference):
    columns = {"picture": "colours", "response": "resp"}
    found = read(tmp_path, psychopy_file(reference, "escape_after_2_trials.csv"), columns=columns)
    assert list(found.trials["response"]) == ["3", "3"]
    assert sum(found.account.passed_over.values()) == 2
    with pytest.raises(InputError, match="row 7: a quote"):
        read(tmp_path, psychopy_file(reference, "unescaped_quote.csv"), columns=columns)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("7,second blue", "7,second bleu", "row 2: .*'bleu'.* slip for 'blue'"),
        (CONVERGENT, "blue-ball", "row 3: the picture has 1 objects"),
        (",4,", ",9,", "row 2: '9' is not a response"),
        (",absent", ',"absent', "row 4: a quote"),
        ("0.8", "quick", "row 3: 'quick' is not a number"),
        ("\n007,", "\n,", "row 2: the participant is missing"),
        (".", "000.", "row 2: .*--rt-unit ms"),
        ("response", "key", "row 1: .*'response'"),
    ],
)
def test_bad_cells_are_located(tmp_path, old, new, message):
    with pytest.raises(InputError, match=f"file0.csv, {message}"):
        read(tmp_path, CLEAN.replace(old, new))


def test_a_session_given_twice(tmp_path):
    with pytest.raises(
        InputError, match=r"file1.csv, row 2: .*'007' is also in .*file0.csv, row 2"
    ):
        read(tmp_path, CLEAN, CLEAN)
    with pytest.raises(InputError, match=r"file0.csv, row 7: .*also in .*row 2"):
        read(tmp_path, CLEAN + CLEAN)
    header, *rows = CLEAN.splitlines(keepends=True)
    assert len(read(tmp_path, header + rows[0], header + rows[1]).trials) == 2
    assert len(read(tmp_path, CLEAN + rows[0].replace("1.234", "1.1")).trials) == 5


def with_column(name, *cells):
    lines = zip(CLEAN.splitlines(), (name, *cells), strict=True)
    return "".join(f"{line},{cell}\n" for line, cell in lines)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (with_column("note", '"', "", '"', ""), "row 2: a quote"),
        (with_column("group", "a", "", "b", ""), "row 3: the group is missing"),
        (with_column("group", "a", "a.", "b", "b"), "row 3: .*'a.' here, and in 'a' in .*row 2"),
        (with_column("phase", *["main"] * 4), "only rows of the phase 'main'"),
        (CLEAN.replace(",2,", ",y,"), "row 3: .*both positions and yes or no"),
        (CLEAN.replace("007", "a").replace("\n7", "\nA"), "row 4: .*only in letter case"),
        (CLEAN + CLEAN.splitlines(keepends=True)[1] * 5, "row 6: .*also in .*row 2"),
    ],
)
def test_ambiguous_tables_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_a_note_may_span_lines(tmp_path):
    assert len(read(tmp_path, with_column("note", '"one,\ntwo"', "", "", "")).trials) == 4


def test_a_folder_after_a_power_cut(tmp_path):
    notes = {"format_version": 1, "status": "unfinished", "colour_check": {"passed": False}}
    for name, text in [("torn", CLEAN[:-30]), ("empty", "")]:
        (tmp_path / f"{name}_data.csv").write_text(text)
        (tmp_path / f"{name}_data.json").write_text(json.dumps(notes))
    (tmp_path / "more.txt").touch()
    found = read_paths([tmp_path])
    assert (len(found.trials), sum(found.account.passed_over.values())) == (3, 2)
    assert "more.txt" in found.account.for_terminal[0]
    assert set(found.trials["set_aside"]) == {"failed colour check"}


def test_simulated_participants_get_a_group_that_says_so(tmp_path):
    text = CLEAN.replace("participant", "simulated,participant").replace("\n007", "\nTRUE,007")
    groups = read(tmp_path, text.replace("\n7", "\nFALSE,7")).trials["group"]
    assert list(groups) == ["human (simulated)"] * 2 + ["human"] * 2


def test_every_trial_and_participant_is_accounted_for(tmp_path):
    rows = [("good", DIVERGENT, 4, rt) for rt in (1, 1.1, 0.1, 31)]
    rows += [("good", CONVERGENT, "", ""), ("good", CONVERGENT, 2, 1)]
    rows += [("careless", DIVERGENT, 4, 1), ("careless", CONVERGENT, 5, 1)]
    text = CLEAN.splitlines(keepends=True)[0].replace("rt\n", "rt,session\n")
    (tmp_path / "left_data.csv").write_text(f"{text}left,second blue ball,{DIVERGENT},4,1\n")
    (tmp_path / "left_data.json").write_text(json.dumps({"format_version": 1, "status": "stopped"}))
    text += "".join("{},second blue ball,{},{},{},1\n".format(*row) for row in rows)
    (tmp_path / "others.csv").write_text(text)
    trials = read_paths(sorted(tmp_path.glob("*.csv"))).trials

    counts = exclusion_counts(apply_exclusions(trials, PHRASE, Options())).set_index(
        ["unit", "fate"]
    )
    assert counts.loc["participants", "count"].to_dict() == {
        "analysed": 1,
        "accuracy below 75%": 1,
        "unfinished session": 1,
    }
    assert counts.loc["trials", "count"].to_dict() == {
        "analysed": 3,
        "faster than 0.2 s": 1,
        "slower than 30 s": 1,
        "timeout": 1,
        "participant excluded": 2,
        "unfinished session": 1,
    }
    lenient = Options(min_accuracy=0, min_rt=0, max_rt=60, keep_unfinished=True)
    assert len(apply_exclusions(trials, PHRASE, lenient).kept) == 8
