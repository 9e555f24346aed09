"""Response tables as other programs and other labs leave them."""

import json
import zipfile

import openpyxl
import pandas as pd
import pytest

from cogmodel import InputError
from cogmodel.__main__ import main
from cogmodel.analysis.options import Options
from cogmodel.analysis.phrase.paradigm import PHRASE
from cogmodel.analysis.responses.exclusions import apply_exclusions
from cogmodel.analysis.responses.participation import count_participation
from cogmodel.analysis.responses.rows.columns import TableReader
from cogmodel.analysis.responses.table import read_responses
from cogmodel.analysis.sections.participants import exclusion_rules, participants_section
from cogmodel.analysis.tasks import PARADIGMS

DIVERGENT = " ".join(["green-ball blue-ball"] * 4)
CONVERGENT = "blue-ball " * 7 + "green-ball"
ITEMS = [
    ("second blue ball", DIVERGENT, "4"),
    ("third blue ball", DIVERGENT, "6"),
    ("third blue ball", CONVERGENT, "3"),
]
COLUMNS = ["participant", "phrase", "picture", "response", "rt"]
TABLE = pd.DataFrame(
    [(who, *item, 1.25 + n) for who in ("Zoë", "bo") for n, item in enumerate(ITEMS)],
    columns=COLUMNS,
)
CSV = TABLE.to_csv(index=False, lineterminator="\n")
RECORDS = TABLE.to_dict("records")
LINES = "".join(json.dumps(row) + "\n" for row in RECORDS)
PEOPLE = [RECORDS[:3], RECORDS[3:]]


def saved(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def read(path, rt_unit="s", **options):
    return read_responses([path], TableReader(PARADIGMS, **options), rt_unit=rt_unit)[PHRASE]


@pytest.fixture
def read_one(tmp_path):
    def run(content, name="data.csv", **options):
        text = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
        return read(saved(tmp_path, {name: text}) / name, **options)

    return run


def is_the_table(responses):
    return responses.trials[COLUMNS].to_dict("records") == RECORDS


def ibex():
    """The columns after the second are renamed on the way."""
    text = "#\n# Columns below this comment are as follows:\n# 1. Time.\n# 2. participant.\n"
    for own, order in zip(PEOPLE, (COLUMNS[1:], COLUMNS[:0:-1]), strict=True):
        text += "".join(f"# {n}. {name}.\n" for n, name in enumerate(order, start=3))
        for row in own:
            text += ",".join(["17", row["participant"], *(str(row[name]) for name in order)]) + "\n"
    return text


def like_r(separator):
    rows = [[f'"{n}"', *(f'"{cell}"' for cell in row.values())] for n, row in enumerate(RECORDS, 1)]
    return "".join(separator.join(row) + "\n" for row in [[f'"{c}"' for c in COLUMNS], *rows])


FILES = {
    "excel.csv": CSV.encode("cp1252"),
    "unicode.txt": CSV.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "cat.csv": "".join(
        "\ufeff" + own.to_csv(index=False) for _, own in TABLE.groupby("participant")
    ),
    "instructions.csv": TABLE.assign(text="Hi, you.\nPress 1, 2, 3, 4, 5, 6 or 7.").to_csv(
        index=False
    ),
    "recording.csv": TABLE.assign(sound=["A" * 200_000, *[""] * 5]).to_csv(index=False),
    "lists.csv": TABLE.assign(
        picture=[json.dumps(picture.split()) for picture in TABLE["picture"]],
        response=[[response] for response in TABLE["response"]],
        rt=[[rt] for rt in TABLE["rt"]],
    ).to_csv(index=False),
    "r.tsv": like_r("\t"),
    "r.txt": like_r(" "),
    "array.json": json.dumps([{"stimulus": "Welcome"}, *RECORDS], indent=2),
    "lines.jsonl": LINES,
    "joined.txt": LINES.replace("\n", ""),
    "arrays.txt": "\n".join(map(json.dumps, PEOPLE)),
    "nested.json": json.dumps(
        [
            {"participant": own[0]["participant"], "trials": [dict([*r.items()][1:]) for r in own]}
            for own in PEOPLE
        ]
    ),
    "ibex.csv": ibex(),
    "ibex from excel.csv": ibex().replace(",", ";").replace(".\n", ".;;;\n"),
    "ibex quoted.csv": "\n".join(
        '"' + line.replace(",", '","') + '"' for line in ibex().split("\n")
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_trials(read_one, name):
    assert is_the_table(read_one(FILES[name], name))


@pytest.mark.parametrize("group", ["€5", "→", "儿童", "<meta charset=windows-1252> é"])
def test_utf_8_is_never_taken_for_another_encoding(read_one, group):
    assert set(read_one(TABLE.assign(group=group)).trials["group"]) == {group}


def test_a_decimal_comma_is_no_row_name(read_one):
    with pytest.raises(InputError, match="row 2: there are more cells"):
        read_one(f"{','.join(COLUMNS)}\n1,second blue ball,{DIVERGENT},4,1,5\n")


def test_a_dot_is_missing(read_one):
    trials = read_one(CSV.replace("6,2.25", ".,.")).trials
    assert (trials["response"][1], trials["rt"].isna().sum()) == ("", 2)


JATOS = {
    "metadata.json": json.dumps({"data": [{"studyResults": [{"id": 1}]}]}),
    "study_result_1/comp-result_1/data.txt": json.dumps(PEOPLE[0]),
    "study_result_2/comp-result_2/data.txt": '{"participant": "bo", "response": "I agree"}',
    "study_result_2/comp-result_3/data.txt": "".join(map(json.dumps, PEOPLE[1])),
    "study_result_3/comp-result_4/data.txt": "",
}


@pytest.mark.parametrize("packed", [False, True])
def test_an_export_of_jatos(tmp_path, packed):
    path = tmp_path / "export.jrzip" if packed else saved(tmp_path, JATOS)
    if packed:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in (JATOS | {"__MACOSX/._data.txt": b"\x81"}).items():
                archive.writestr(name, text)
    found = read(path)
    assert is_the_table(found)
    assert "metadata.json" in found.account.for_terminal[0]
    assert (
        "comp-result_2/data.txt and study_result_3/comp-result_4" in found.account.for_terminal[1]
    )


def test_bad_archives(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data.csv", bytes(2**21))
    monkeypatch.setattr("stimuli.io.files.MAX_BYTES", 2**20)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read(tmp_path / "big.zip")
    with zipfile.ZipFile(tmp_path / "books.zip", "w") as archive:
        archive.write(tmp_path / "big.zip", "book.xlsx")
    with pytest.raises(InputError, match=r"books\.zip holds more than the limit"):
        read(tmp_path / "books.zip")
    saved(tmp_path, {"half.zip": (tmp_path / "big.zip").read_bytes()[:-30]})
    with pytest.raises(InputError, match="not a whole zip archive"):
        read(tmp_path / "half.zip")


def test_a_zipped_session_is_not_read_without_its_status(tmp_path):
    with zipfile.ZipFile(tmp_path / "lab.zip", "w") as archive:
        archive.writestr("participant-a_session-1_data.csv", CSV)
        archive.writestr("participant-a_session-1_data.json", '{"format_version": 1}')
    with pytest.raises(InputError, match="Unpack it"):
        read(tmp_path / "lab.zip")


def test_a_file_per_person_of_whom_some_gave_up(tmp_path):
    files = {
        "a.csv": TABLE[:3].to_csv(),
        "a.json": json.dumps(PEOPLE[0]),
        "b.json": json.dumps(PEOPLE[1]),
        "c.csv": "participant,stimulus,response\nc,Welcome,space\n",
        "d.csv": TABLE[:1].assign(participant="d", phase="practice").to_csv(),
        "items.csv": TABLE[["phrase", "picture"]].to_csv(),
        "order.json": "[3, 1, 2]",
        "pilot/e.csv": TABLE.assign(participant="e").to_csv(),
    }
    found = read(saved(tmp_path, files))
    assert is_the_table(found)
    assert [remark.partition(": ")[2] for remark in found.account.notes] == ["2.", "1.", "2."]
    assert [note.partition(": ")[2] for note in found.account.for_terminal] == [
        "items.csv and order.json.",
        "pilot/e.csv.",
        "c.csv and d.csv.",
    ]
    saved(tmp_path, {"f.csv": CSV.replace("response", "key")})
    with pytest.raises(InputError, match=r"f\.csv, row 1: .*'response'"):
        read(tmp_path)


def test_a_sheet_per_person(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    for own in PEOPLE:
        sheet = book.create_sheet(own[0]["participant"])
        for row in [COLUMNS, *(list(row.values()) for row in own)]:
            sheet.append(row[1:])
    book.save(tmp_path / "all.xlsx")
    assert is_the_table(read(tmp_path / "all.xlsx", columns={"participant": "@file"}))


@pytest.mark.parametrize("text", [LINES, json.dumps(RECORDS), LINES.replace("\n", ""), CSV])
@pytest.mark.parametrize("lost", [13, 24, 60])
def test_a_last_row_that_breaks_off(read_one, text, lost):
    found = read_one(text[:-lost], "data.txt")
    assert found.trials[COLUMNS].to_dict("records") == RECORDS[:-1]
    assert found.account.passed_over == {"rows that break off": 1}
    assert "participant bo" in found.account.for_terminal[0]


def test_one_participant_may_break_off_but_other_damage_is_refused(read_one):
    found = read_one(json.dumps(PEOPLE[0])[:-20] + "\n" + json.dumps(PEOPLE[1]), "all.txt")
    assert (len(found.trials), "participant Zoë" in found.account.for_terminal[0]) == (5, True)
    with pytest.raises(InputError, match="row 2: this is not a whole JSON object"):
        read_one(LINES.replace('"6"', "six"), "all.txt")


def test_a_labs_own_codes(read_one):
    coded = TABLE.assign(
        phase="Main", response=TABLE["response"].map({"4": "6", "6": "J", "3": "3"})
    )
    with pytest.raises(InputError, match="--recode phase:main=test"):
        read_one(coded)
    with pytest.raises(InputError, match=r"'J' is not a response.*--recode"):
        read_one(coded, select={"phase": "main"})
    recode = {"phase": {"main": "test"}, "key": {"6": "4", "j": "6"}}
    found = read_one(
        coded.rename(columns={"response": "Key"}), columns={"response": "key"}, recode=recode
    )
    assert is_the_table(found)
    assert "“j” as “6” (2 rows)" in found.account.notes[1]


@pytest.mark.slow
def test_selecting_rows_counts_the_rest(read_one, tmp_path):
    zones = pd.concat([TABLE.assign(response="", rt=0.5, Zone="cross"), TABLE.assign(Zone="keys")])
    with pytest.raises(InputError, match="--select"):
        read_one(zones)
    with pytest.raises(InputError, match=r"no row has 'key' .* 'cross' and 'keys'"):
        read_one(zones, select={"zone": "key"})
    with pytest.raises(InputError, match="no response table has a column called 'area'"):
        read_one(TABLE, select={"area": "keys"})
    assert is_the_table(read_one(zones, select={"Zone": ["Keys"]}))

    options = [
        "--select",
        "Zone=keys",
        "--recode",
        "participant:bo=a,Zoë=b",
        "--out",
        tmp_path / "r",
    ]
    assert main(["report", *map(str, [tmp_path / "data.csv", *options])]) == 0
    assert list(pd.read_csv(tmp_path / "r" / "agents.csv")["participant"]) == ["b", "a"]
    assert "rows whose zone is not" in (tmp_path / "r" / "report.html").read_text("utf-8")


def test_none_with_a_time_is_asked_about(read_one):
    text = CSV.replace("6,2.25", "none,2.25")
    with pytest.raises(InputError, match=r"row 3: .*--recode response:none=absent"):
        read_one(text)
    assert read_one(text, recode={"response": {"none": "absent"}}).trials["response"][1] == "absent"


def test_milliseconds_with_a_mark_for_thousands(read_one):
    table = TABLE.assign(rt=["850", "1,204", "2,310"] * 2)
    with pytest.raises(InputError, match="--rt-unit ms"):
        read_one(table)
    assert list(read_one(table, rt_unit="ms").trials["rt"][:3]) == [0.85, 1.204, 2.31]


def test_only_a_true_value_marks_someone_as_simulated(read_one):
    named = TABLE.assign(group="simulated aphasia")
    assert not read_one(named).trials["simulated"].any()
    trials = read_one(named.assign(simulated=["FAUX"] * 3 + ["VRAI"] * 3)).trials
    assert dict(zip(trials["group"], trials["simulated"], strict=True)) == {
        "simulated aphasia": False,
        "simulated aphasia (simulated)": True,
    }
    with pytest.raises(InputError, match="row 2: 'maybe' does not say whether"):
        read_one(TABLE.assign(simulated="maybe"))


def findings(responses):
    people = apply_exclusions(responses.trials, PHRASE, Options())
    return " ".join(
        participants_section(
            count_participation(people, responses.account, Options()), Options()
        ).findings
    )


def test_two_people_under_one_name(read_one):
    twice = TABLE.assign(participant="x", rt=range(1, 7))
    with pytest.raises(InputError, match="row 5: participant 'x' has every item more than once"):
        read_one(twice)
    assert len(read_one(twice.assign(session=[1, 1, 1, 2, 2, 2])).trials) == 6
    assert "x (2 repeats)" in findings(read_one(twice[:5]))


def test_interrupted_trials_are_told_of(read_one):
    table = TABLE.assign(interrupted=[0, 1, 0, 0, 0, 0])
    assert "includes 1 interrupted trial" in findings(read_one(table))
    assert "interrupted" not in findings(read_one(table, select={"interrupted": "0"}))


@pytest.mark.parametrize(
    ("responses", "reason"),
    [
        (["2", "", ""], "under 50% of trials usable"),
        (["4", "6", ""], "too few usable controls"),
        (["4", "", "3"], ""),
    ],
)
def test_not_answering_is_no_pass(read_one, responses, reason):
    trials = read_one(TABLE[:3].assign(response=responses)).trials
    assert apply_exclusions(trials, PHRASE, Options()).participants["reason"].item() == reason
    lenient = Options(min_answered=0, min_accuracy=0)
    assert apply_exclusions(trials, PHRASE, lenient).participants["reason"].item() == ""


def test_the_methods_name_only_rules_that_applied(read_one):
    def rules(table):
        responses = read_one(table)
        people = apply_exclusions(responses.trials, PHRASE, Options())
        assert set(people.participants["reason"]) == {""}
        return " ".join(
            exclusion_rules(count_participation(people, responses.account, Options()), Options())
        )

    assert "under 0.2 s" in rules(TABLE)
    assert "75%" in rules(TABLE)
    bare = rules(TABLE[TABLE["picture"] == DIVERGENT].drop(columns="rt"))
    assert "0.2 s" not in bare
    assert "75%" not in bare
    assert "No response times were read" in bare
    assert "nobody was excluded for accuracy" in bare
    assert "could not be checked for 1 participant" in rules(TABLE[:5])
