import pandas as pd
import pytest

from cogmodel import InputError
from cogmodel.analysis.choice.paradigm import CHOICE
from cogmodel.analysis.options import Options
from cogmodel.analysis.responses.exclusions import apply_exclusions
from cogmodel.analysis.responses.participation import count_participation
from cogmodel.analysis.responses.rows.columns import TableReader
from cogmodel.analysis.responses.table import read_responses
from cogmodel.analysis.sections.participants import participants_section
from cogmodel.analysis.tasks import PARADIGMS

ITEMS = """item,condition,context,target,rival,Subject,list
1,sp,The key to the doors,is,are,singular,A
1,ps,The keys to the door,are,is,plural,B
2,filler,Of these I want,none,nothing,,A
2,filler,Of these I want,none,nothing,,B
"""
WHOLE = """participant,item,condition,context,target,rival,response,rt
a,1,sp,The key to the doors,is,are,are,0.9
a,2,filler,Of these I want,none,nothing,none,0.8
b,1,ps,The keys to the door,are,is,are,0.7
b,2,filler,Of these I want,none,nothing,,
"""
BY_CONTEXT = """ID,Preamble,correct,rt
a,The key to the doors,0,0.9
a,of these I want,1,0.8
b,The keys to the door,TRUE,0.7
b,Of these I want,NA,
"""
BY_LABELS = """participant;item;condition;correct;rt
a;1;sp;0,0;0,9
a;2;filler;1;0,8
b;1;ps;1;0,7
b;2;filler;;
"""
MAPPED = {"participant": "ID", "context": "Preamble"}
MEANING = ["participant", "item_set", "condition", "context", "target", "rival", "response", "rt"]


def read(folder, text, items=None, **options):
    (folder / "people.csv").write_text(text, encoding="utf-8")
    if items:
        (folder / "items.csv").write_text(items, encoding="utf-8")
        options["items"] = folder / "items.csv"
    return read_responses([folder / "people.csv"], TableReader(PARADIGMS, **options))[CHOICE]


@pytest.mark.parametrize(
    ("text", "items", "columns"),
    [
        (WHOLE.replace(",are,0.", ",ARE ,0.").replace("b,1,", "b,1.0,"), None, {}),
        ("participant,a\n\n" + WHOLE, None, {}),
        (BY_CONTEXT, ITEMS, MAPPED),
        (BY_CONTEXT, ITEMS.replace("context", "Preamble"), MAPPED),
        (BY_LABELS, ITEMS.replace("target", "good"), {"target": "good"}),
    ],
    ids=["letter case", "a title", "by context", "mapped in both", "by item and condition"],
)
def test_every_way_to_name_an_item_reads_alike(tmp_path, text, items, columns):
    clean = read(tmp_path, WHOLE).trials[MEANING]
    assert list(clean["response"]) == ["are", "none", "are", ""]
    found = read(tmp_path, text, items, columns=columns).trials[MEANING]
    pd.testing.assert_frame_equal(found, clean)


def test_a_factor_comes_from_the_list_unless_an_item_recurs_with_several_levels(tmp_path):
    text = "subject,item,condition,correct,list\na,1,sp,1,A\nb,2,filler,1,B\n"
    options = {"columns": {"participant": "subject"}, "factors": ["subject", "list"]}
    trials = read(tmp_path, text, ITEMS, **options).trials
    assert list(trials["factor subject"]) == ["singular", ""]
    assert list(trials["factor list"]) == ["A", "B"]


@pytest.mark.parametrize(
    ("text", "items", "message"),
    [
        (WHOLE.replace("are,0.7", "were,0.7"), None, "row 4: the response 'were' is neither"),
        (WHOLE.replace("is,are,are", "is,is,is"), None, "row 2: the target and the rival are both"),
        (WHOLE.replace("keys to", "cats at"), ITEMS, "row 4: no item of items.csv"),
        ("participant,item,correct\na,2,1\na,1,1", ITEMS, "row 3: 2 texts of items.csv"),
        (BY_LABELS.replace("ps;1", "ps;2"), ITEMS, "row 4: '2' does not say"),
        ("participant,context,correct\na,The key,1", None, "row 1: .*'target'.*--items"),
        ("participant,correct\na,1", ITEMS, "row 1: the header has no column"),
    ],
)
def test_bad_rows_are_located(tmp_path, text, items, message):
    with pytest.raises(InputError, match=f"people.csv, {message}"):
        read(tmp_path, text, items)


def test_a_list_of_neither_paradigm(tmp_path):
    with pytest.raises(InputError, match=r"items.csv: an item list needs .*'rival', or 'phrase'"):
        read(tmp_path, WHOLE, "good,bad\nis,are\n")


@pytest.mark.parametrize(("min_rt", "analysed"), [(0, 4), (0.2, 3)])
def test_negative_times_and_repeated_items_are_counted(tmp_path, min_rt, analysed):
    responses = read(tmp_path, WHOLE + "a,1,sp,The key to the doors,is,are,is,-0.3\n")
    options = Options(min_accuracy=0, min_rt=min_rt)
    people = apply_exclusions(responses.trials, CHOICE, options)
    assert len(people.kept) == analysed
    assert people.kept["rt"].min() == 0.7
    findings = " ".join(
        participants_section(
            count_participation(people, responses.account, options), options
        ).findings
    )
    assert "1 trial had a negative response time" in findings
    assert "1 trial repeated an item" in findings


def test_a_context_under_another_header_is_missed(tmp_path):
    text = "participant,start,target,rival,response\na,The key,is,are,is\na,The dog,is,are,are\n"
    with pytest.raises(InputError, match=r"row 3: .*--column context=HEADER"):
        read(tmp_path, text)
