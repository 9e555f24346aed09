"""From JATOS's export to the report and the payment table.

The fixture is what the page stored for five scripted visitors with made-up IDs: one reloaded, one
closed the tab and came back, one gave up after four trials, one declined, and one only looked.
"""

import json
import re
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from cogmodel import write_report
from cogmodel.__main__ import main
from cogmodel.analysis.responses.account import Account
from cogmodel.analysis.responses.sources.online import OnlineData
from cogmodel.analysis.responses.sources.search import Search
from stimuli.io.errors import InputError
from stimuli.phrase.items import read_items
from tests.experiments_human.people import QUESTIONS, write_items, write_study
from tests.experiments_human.web.reports import LENIENT, analysed, read

FIXTURE = Path(__file__).parents[2] / "fixtures" / "web-format-1"


def data_files(folder):
    return sorted(folder.rglob("data.txt"), key=lambda path: int(path.parent.name.split("_")[1]))


FINISHER, _, RETURNER, _, DROPOUT = (
    json.loads(path.read_text(encoding="utf-8").split("\n")[0])["participant"]
    for path in data_files(FIXTURE)
)


@pytest.fixture
def results(tmp_path):
    return shutil.copytree(FIXTURE, tmp_path / "results")


def packed(folder):
    return Path(shutil.make_archive(folder, "zip", folder))


def edit(path, change):
    path.write_text(change(path.read_text(encoding="utf-8")), encoding="utf-8")


def online(path):
    list((data := OnlineData(Account())).sift(Search(path, Account())))
    return data


def second_finishes(path):
    return {one.participant for one in online(path).sources() if one.flags["second_finish"]}


def payments(tmp_path, *arguments):
    assert main(["payments", *map(str, arguments), "--out", str(tmp_path / "pay.csv")]) == 0
    table = pd.read_csv(tmp_path / "pay.csv", dtype=str, keep_default_na=False)
    return table.iloc[:, :5].to_numpy().tolist()


@pytest.mark.slow
def test_lab_and_online_are_compared_and_no_file_has_a_recruitment_id(results, sit, out, tmp_path):
    items = write_items(tmp_path / "items.csv", read_items()[::16]).read_text()
    study = write_study(tmp_path / "own", f'group = "simulated"\n{QUESTIONS}', items)
    for participant in "AB":
        sit(study, participant=participant)
    report = tmp_path / "report"
    page = write_report([packed(results), out], out=report, **LENIENT).read_text(encoding="utf-8")

    groups = json.loads((report / "results.json").read_text())["comparison"]["groups"]
    assert {g["group"]: g["n"] for g in groups} == {"simulated": 2, "simulated online": 2}
    fates = pd.read_csv(next(report.rglob("*exclusions.csv"))).set_index(["group", "unit", "fate"])
    assert fates.loc["simulated online", "count"].to_dict() == {
        ("participants", "analysed"): 2,
        ("participants", "unfinished session"): 1,
        ("trials", "analysed"): 12,
        ("trials", "unfinished session"): 4,
    }
    ages = pd.read_csv(next(report.rglob("*questionnaire-numbers.csv"))).set_index("group")
    assert list(ages.loc["simulated online", ["n", "mean"]]) == [2, 34.5]
    assert "1 online participant left the tab at some point, in 1 test trial" in page
    assert "consent was declined 1 time" in page
    assert "own browser, with jsPsych" in page
    assert "2 practice trials with feedback, then 6 trials in 2 blocks" in page
    assert "metadata.json" not in page

    contents = [path.read_bytes() for path in report.rglob("*") if path.is_file()]
    for workbook in map(zipfile.ZipFile, report.rglob("*.xlsx")):
        contents += map(workbook.read, workbook.namelist())
    assert not any(b"made-up" in content or "zoë".encode() in content for content in contents)


def test_every_form_of_the_export_gives_the_same_trials(results, tmp_path):
    texts = [path.read_text(encoding="utf-8") for path in data_files(results)]
    joined, saved = tmp_path / "joined.txt", results / "answers.jsonl"
    joined.write_text("".join(texts).replace("\n", ""), encoding="utf-8")
    archive = packed(results)
    saved.write_text(texts[3], encoding="utf-8")

    def answers(*paths):
        trials = analysed(paths).fillna({"rt": -1})  # An interrupted trial has no time.
        return sorted(trials[["participant", "picture", "response", "rt"]].values.tolist())

    assert len(expected := answers(archive)) == 12
    assert answers(joined) == answers(results) == answers(saved, archive, joined) == expected
    assert read([archive]).account.passed_over["repeated rows, of which the first counts"] == 6


def test_a_saved_file_completes_what_the_server_lacks(results, tmp_path):
    _, _, _, last, _ = data_files(results)
    saved = shutil.copyfile(last, tmp_path / "made-up-returner.jsonl")
    edit(last, lambda text: "".join(text.splitlines(keepends=True)[:-6]))
    assert set(analysed([results])["participant"]) == {FINISHER}
    assert set(analysed([results, saved])["participant"]) == {FINISHER, RETURNER}
    assert "made-up" not in " ".join(read([results, saved]).account.notes)
    assert ["made-up-returner", RETURNER, "finished", "8", "8"] in payments(
        tmp_path, results, saved
    )


def test_a_truncated_export_names_the_participant_and_keeps_the_whole_rows(results):
    first, *_, last = data_files(results)
    for path in (first, last):
        edit(path, lambda text: text[:-40])
    responses = read([packed(results)])
    counts = responses.trials.groupby(["participant", "finished"]).size().to_dict()
    assert counts == {(FINISHER, False): 5, (RETURNER, True): 6, (DROPOUT, False): 3}
    (cut,) = (remark for remark in responses.account.for_terminal if "break off" in remark)
    assert [code in cut for code in (FINISHER, RETURNER, DROPOUT)] == [True, False, True]
    assert any(r.endswith(f"rows are missing: {FINISHER}.") for r in responses.account.for_terminal)


def test_a_break_after_somebodys_end_is_not_laid_on_them(results, tmp_path):
    first, second, third, *_ = (path.read_text(encoding="utf-8") for path in data_files(results))
    (tmp_path / "all.txt").write_text(first + second + third[:30], encoding="utf-8")
    (cut,) = (
        remark
        for remark in read([tmp_path / "all.txt"]).account.for_terminal
        if "break off" in remark
    )
    assert cut.endswith("the one who starts at all.txt, row 17.")


def test_someone_who_left_before_the_first_trial_is_counted(results):
    edit(data_files(results)[-1], lambda text: text.split("\n")[0])
    assert (
        read([results]).account.passed_over["sessions that ended before their first test trial"]
        == 1
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"web_format":1', '"web_format":3', "row 1: this row has format 3.*Upgrade"),
        ('"web_event":"checks"', '"web_event":"other"', "row 2: this row is not as the web page"),
    ],
)
def test_other_rows_are_refused(results, old, new, message):
    edit(data_files(results)[0], lambda text: text.replace(old, new))
    with pytest.raises(InputError, match=f"data.txt, {message}"):
        read([results])


def test_the_payment_table(results, tmp_path):
    assert payments(tmp_path, packed(results)) == [
        ["made-up-finisher", FINISHER, "finished", "8", "8"],
        ["made-up-returner", RETURNER, "finished", "8", "8"],
        ["made-up-dropout", DROPOUT, "unfinished", "6", "8"],
        ["made-up-decliner", "", "declined consent", "0", ""],
        ["made-up-onlooker", "", "no data", "0", ""],
    ]
    edit(results / "metadata.json", lambda text: text.replace("made-up-onlooker", "=1+1"))
    edit(results / "metadata.json", lambda text: text.replace("dropout", "finisher"))
    assert payments(tmp_path, results)[-1][0] == "'=1+1"
    (twice,) = (
        remark for remark in read([results]).account.for_terminal if "recruitment ID" in remark
    )
    assert [code in twice for code in (FINISHER, RETURNER, DROPOUT)] == [True, False, True]


@pytest.mark.parametrize(
    ("damage", "state"),
    [
        (lambda text: text[:-40], "FINISHED"),
        (lambda text: "", "FINISHED"),
        (lambda text: re.sub(r'.*"trial":2,.*\n', "", text), "STARTED"),
    ],
    ids=["cut off", "emptied", "with an end that JATOS did not hear of"],
)
def test_payments_name_a_finisher_whose_rows_are_missing(results, tmp_path, capsys, damage, state):
    payments(tmp_path, results)
    assert "Note" not in capsys.readouterr().out
    for path in data_files(results)[:2]:
        edit(path, damage)
    edit(results / "metadata.json", lambda text: text.replace("FINISHED", state))
    payments(tmp_path, results)
    assert "saved file: 'made-up-finisher'.\n" in capsys.readouterr().out


def test_payments_name_somebody_who_finished_twice(results, tmp_path, capsys):
    edit(results / "metadata.json", lambda text: text.replace("returner", "finisher"))
    payments(tmp_path, results)
    assert "more than once: 'made-up-finisher'.\n" in capsys.readouterr().out
    assert second_finishes(results) == {RETURNER}


def test_one_verdict_for_somebody_who_began_in_two_browsers(results, tmp_path):
    edit(results / "metadata.json", lambda text: text.replace("dropout", "returner"))
    rows = [row for row in payments(tmp_path, results) if row[0] == "made-up-returner"]
    assert rows == [["made-up-returner", RETURNER, "finished", "8", "8"]]
    assert second_finishes(results) == set()


def test_an_unfilled_placeholder_is_no_id(results, tmp_path, capsys):
    unfilled = "{{%PROLIFIC_PID%}}"
    edit(results / "metadata.json", lambda text: re.sub(r"made-up-\w+er", unfilled, text))
    assert [row[:3] for row in payments(tmp_path, results)] == [
        ["", FINISHER, "finished"],
        ["", RETURNER, "finished"],
        ["made-up-dropout", DROPOUT, "unfinished"],
    ]
    assert "more than once" not in capsys.readouterr().out
    assert second_finishes(results) == set()


def test_a_timeout_is_no_answer_and_the_last_questions_are_optional(results, tmp_path):
    first, second, *_ = data_files(results)
    edit(first, lambda text: re.sub(r'"response":"\w+"', '"response":""', text, count=3))
    edit(second, lambda text: re.sub(r'.*"web_event":"(answer|end)".*\n', "", text))
    assert payments(tmp_path, results)[0] == ["made-up-finisher", FINISHER, "finished", "5", "8"]
    assert FINISHER in set(read([results]).trials.query("finished")["participant"])


def test_payments_say_what_is_missing_and_spare_a_marked_table(results, tmp_path, capsys):
    (marked := tmp_path / "paid.csv").write_text("recruitment_id,paid\n")
    for arguments, message in [
        ([data_files(results)[0]], "has no metadata.json"),
        ([results / "metadata.json"], "holds no data of the web page"),
        ([results, "--parameter", "id"], "The links had: PROLIFIC_PID, SESSION_ID, STUDY_ID"),
        ([results], "is not as this command wrote it"),
    ]:
        assert main(["payments", *map(str, arguments), "--out", str(marked)]) == 2
        assert message in capsys.readouterr().err
    assert marked.read_text() == "recruitment_id,paid\n"
