"""Nothing that is meant to be sent on names a participant, a file, or what someone typed."""

import io
import json
import re
import zipfile

import numpy as np
import pandas as pd
import pytest

from cogmodel import build_report, export_data, simulate_participants
from cogmodel.__main__ import main
from cogmodel.analysis.report import writer
from cogmodel.runs import choices
from tests.cogmodel.analysis.sessions import archive, lab_session, trials, web_session
from tests.cogmodel.analysis.test_choice_report import stored
from tests.cogmodel.analysis.undrawn import PIXEL

MARK = "zqxj"
ANSWERS = ("31", "Yes", f"I am {MARK} Doe,\nof {MARK} Street")


@pytest.fixture(autouse=True)
def figures_as_text(monkeypatch):
    def texts(figure, kind):
        return (
            PIXEL
            + " ".join(
                text.get_text() for text in figure.findobj(lambda o: hasattr(o, "get_text"))
            ).encode()
        )

    monkeypatch.setattr(writer, "to_image", texts)


def marked_files(out):
    """The files below a folder with the mark in their name or text. A workbook is unpacked."""
    found = set()
    for file in filter(lambda path: path.is_file(), out.rglob("*")):
        name, content = file.relative_to(out).as_posix(), file.read_bytes()
        if file.suffix in (".xlsx", ".docx"):
            with zipfile.ZipFile(io.BytesIO(content)) as book:
                content = b"".join(map(book.read, book.namelist()))
        if MARK.encode() in content.lower() + name.lower().encode():
            found.add(name)
    return found


def answers(participant, **who):
    return pd.DataFrame(trials(participant, **who)).drop(columns=["group", "onset"])


def people(count=4):
    """One of them answers too fast, and one sees an item twice."""
    tables = [answers(f"{MARK}{n}", list_number=n % 2 + 1) for n in range(count)]
    tables[0]["rt"] /= 100
    tables.append(tables[1].tail(1).assign(rt=1.5))
    return pd.concat(tables).assign(note=f"{MARK} sneezed")


def lab_folder(place):
    folder = place / f"{MARK}-lab"
    paths = {"items": f"/home/{MARK}/items.csv", "font": f"/{MARK}.ttf", "consent": f"Ask {MARK}"}
    for n in range(3):
        table = lab_session(folder, f"{MARK}{n}", list_number=n + 1, answers=ANSWERS)
    notes = json.loads(table.with_suffix(".json").read_text())
    notes["settings"] |= paths
    notes["item_file"]["name"] = notes["starts"][0]["versions"]["system"] = MARK
    table.with_suffix(".json").write_text(json.dumps(notes))
    pd.read_csv(table).assign(remark=MARK).to_csv(table, index=False)
    lab_session(folder, f"{MARK}pilot", notes={"trials_only": True})
    lab_session(folder, f"{MARK}colour", notes={"colour_check": {"passed": False}})
    lab_session(folder, f"{MARK}gone", rows=0, notes={"status": "unfinished"})
    lab_session(folder, f"{MARK}lost", rows=5)
    with lab_session(folder, f"{MARK}torn", rows=3, notes={"status": "unfinished"}).open("a") as f:
        f.write(f"{MARK}torn,1,hu")
    (folder / "data" / f"consent {MARK}.pdf").write_text("%PDF")
    return [folder]


def online_archive(place):
    own = {"browser": MARK, "screen": {"width": MARK}, "assigned": "at random"}
    sessions = [
        (f"{MARK}-{n % 3}", web_session(f"W{MARK}{n}", answers=ANSWERS, notes=own))
        for n in range(4)
    ]
    sessions += [
        (f"{MARK}-pilot", web_session(f"W{MARK}P", notes={"host": "disk"})),
        (f"{MARK}-gone", web_session(f"W{MARK}G", rows=0, answers=ANSWERS)),
    ]
    sent = "".join(f"{json.dumps(entry)}\n" for entry in web_session(f"W{MARK}S", rows=4))
    (place / f"from {MARK}.txt").write_text(sent[:-20])
    others = {f"study_result_1/{MARK}/passport {MARK}.png": "picture"}
    return [archive(place / f"{MARK}.zip", sessions, others), place / f"from {MARK}.txt"]


def table_with_own_ids(place):
    people().rename(columns={"participant": "PID"}).to_csv(place / f"{MARK}.csv")
    items = people().drop_duplicates("context")[["context", "target", "rival", "item"]]
    items.to_csv(place / f"{MARK}-items.csv")
    return [
        *(place / f"{MARK}.csv", "--items", place / f"{MARK}-items.csv"),
        *("--column", "participant=PID", "--recode", f"PID:{MARK}3={MARK}9"),
        *("--select", f"PID={MARK}0,{MARK}1,{MARK}3", "--exclude", f"{MARK}9"),
    ]


def beside_a_model(place):
    items = people().query("phase == 'test'").drop_duplicates("context")
    items[["item", "condition", "context", "target", "rival"]].to_csv(
        place / f"{MARK}-items.csv", index=False
    )
    p_target = {"a-model": [np.linspace(0.2, 0.9, len(items))]}
    model = stored(place / MARK, place / f"{MARK}-items.csv", choices.PRETRAINED, p_target)
    people().to_csv(place / f"{MARK}.csv")
    return [place / f"{MARK}.csv", model]


def file_for_each_person(place):
    folder = place / MARK
    (folder / f"{MARK} pilots").mkdir(parents=True)
    for name, table in people().groupby("participant"):
        table.drop(columns="participant").to_csv(folder / f"{name}.csv", index=False)
    people().to_csv(folder / f"{MARK} pilots" / f"{MARK}.csv")
    (folder / f"{MARK}-empty.csv").touch()
    (folder / f"{MARK}-bookings.csv").write_text(f"name,day\n{MARK},Monday\n")
    with (folder / f"{MARK}2.csv").open("a") as file:
        file.write("1,test")
    return [folder, "--column", "participant=@file", "--column", "session=@file"]


def workbook(place):
    with pd.ExcelWriter(place / f"{MARK}.xlsx") as book:
        for name, table in people().groupby("participant"):
            table.to_excel(book, sheet_name=name)
        pd.DataFrame({"name": [MARK]}).to_excel(book, sheet_name=f"{MARK} notes")
    return [place / f"{MARK}.xlsx"]


def same_people_in_json(place):
    both = [answers(f"{MARK}{n}", group=g).assign(group=g) for n in range(4) for g in "xy"]
    pd.concat(both[1:]).to_json(place / f"{MARK}.json", orient="records")
    return [place / f"{MARK}.json", "--same-people"]


def ibex_results(place):
    names = [
        "Time",
        "MD5 hash of participant's IP address",
        "item",
        "context",
        "target",
        "rival",
        "response",
    ]
    lines = [f"# {number}. {name}." for number, name in enumerate(names, start=1)]
    rows = people().query("phase == 'test'").drop_duplicates(["participant", "item"])
    lines += [
        f"1700000000,{r.participant},{r.item},{r.context},-s,are,{r.response}"
        for r in rows.itertuples()
    ]
    (place / f"{MARK}.txt").write_text(
        "\n".join(["#", "# Columns below this comment are as follows:", *lines, ""])
    )
    return [place / f"{MARK}.txt"]


def several_shapes(place):
    """The only task whose report has a row for each person."""
    table = simulate_participants("mixed-shapes", participants=3).drop(columns="simulated")
    table.assign(participant=MARK + table["participant"]).to_csv(place / f"{MARK}.csv")
    return [place / f"{MARK}.csv"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "source",
    [
        lab_folder,
        online_archive,
        table_with_own_ids,
        beside_a_model,
        file_for_each_person,
        workbook,
        same_people_in_json,
        ibex_results,
        several_shapes,
    ],
)
def test_only_the_key_of_a_report_has_a_mark(source, tmp_path):
    out = tmp_path / f"{MARK}-report"
    assert main(["report", *map(str, source(tmp_path)), "--out", str(out)]) == 0
    assert marked_files(out) == {"agents.csv"}
    agents = pd.read_csv(out / "agents.csv").dropna(subset="code")
    assert agents["participant"].str.lower().str.contains(MARK).all()
    assert agents["participant"].nunique() == agents["code"].nunique() > 2
    analysed = pd.read_csv(out / "lme4" / "data.csv")["participant"]
    assert set(analysed) == set(agents.loc[~agents["excluded"], "code"])


@pytest.mark.parametrize("source", [lab_folder, online_archive])
def test_only_the_private_part_of_an_export_has_a_mark(source, tmp_path):
    out = export_data(source(tmp_path), out=tmp_path / f"{MARK}-export")
    assert marked_files(out) == {"not-for-sharing/agents.csv", "not-for-sharing/typed-answers.csv"}
    assert set(pd.read_csv(out / "not-for-sharing" / "typed-answers.csv")["answer"]) == {ANSWERS[2]}
    assert not any(re.search(rb"\d\d:\d\d:\d\d", file.read_bytes()) for file in out.glob("*.*"))


def test_the_terminal_names_what_the_page_only_counts(tmp_path, capsys):
    build_report(lab_folder(tmp_path))
    said = capsys.readouterr().err
    assert all(name in said for name in [f"consent {MARK}.pdf", f"{MARK}pilot", f"{MARK}colour"])


def codes(table, **options):
    return build_report(table, **options).tables["agents"].set_index("participant")["code"]


@pytest.mark.slow
def test_a_code_depends_on_the_answers_alone():
    table = people(5)
    first = codes(table)
    renamed = table.assign(participant="other " + table["participant"].str[::-1]).iloc[::-1]
    assert {name[:5:-1]: code for name, code in codes(renamed).items()} == first.to_dict()
    timeout = answers(f"{MARK}2", session=2).assign(response="")
    fewer = pd.concat([table[table["participant"] != f"{MARK}3"], timeout])
    assert codes(fewer, exclude=f"{MARK}1").to_dict() == first.drop(f"{MARK}3").to_dict()


def test_people_who_answered_alike_have_codes_of_their_own():
    same = answers("anybody").drop(columns="rt")
    assert codes(pd.concat(same.assign(participant=n) for n in range(30))).nunique() == 30
