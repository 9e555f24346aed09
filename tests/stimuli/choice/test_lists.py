import json
from collections import Counter

import openpyxl
import pytest

from experiments_human.study.settings_file import make_settings
from experiments_human.study.study import load_study
from stimuli import InputError
from stimuli.choice import TEXT_COLUMNS, Item, read_list
from stimuli.io.lookup import ItemIndex
from stimuli.io.tables import Row
from stimuli.spelling import as_tokens, as_written
from stimuli.syntax import TASKS
from stimuli.syntax.phenomena.passive import move_object, move_second
from stimuli.syntax.phenomena.question import move_first, move_main
from stimuli.syntax.phenomena.tense import agree_recent, agree_subject

ROWS = [
    ["item", "condition", "context", "target", "rival", "Attractor"],
    ["1", "sp", "The key to the cabinets", "is", "are", "mismatch"],
    ["1", "ss", "The key to the cabinet", "is", "are", "match"],
    ["2", "filler", "Some roosters", "are", "is", ""],
]
TABLE = {column: list(cells) for column, *cells in zip(*ROWS, strict=True)}


def saved(folder, rows, name="list.csv"):
    path = folder / name
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([int(cell) if cell.isdigit() else cell for cell in row])
        book.save(path)
    elif path.suffix == ".jsonl":
        records = [{k: v for k, v in zip(rows[0], row, strict=True) if v} for row in rows[1:]]
        path.write_text("\n\n".join(map(json.dumps, records)))
    else:
        path.write_text("\n".join(map(("\t" if path.suffix == ".tsv" else ",").join, rows)))
    return path


@pytest.mark.parametrize("name", ["list.csv", "list.tsv", "list.xlsx", "list.jsonl"])
def test_every_format_keeps_every_column(tmp_path, name):
    items = read_list(saved(tmp_path, ROWS, name))
    assert (items.name, items.table()) == (name, TABLE)
    assert [item.is_control for item in items] == [False, False, True]


def test_blimp_needs_no_conversion_and_a_repeated_pair_is_counted(tmp_path):
    pair = {"sentence_good": "Cats sleep.", "sentence_bad": "Cats sleeps.", "UID": "a", "ok": True}
    path = tmp_path / "blimp.jsonl"
    path.write_text("".join(json.dumps(pair | {"pairID": n}) + "\n" for n in range(2)))
    items = read_list(path, {"condition": "UID"})
    assert (items.items, items.repeated) == ((Item("", "Cats sleep.", "Cats sleeps."),), 1)
    assert items.items[0].columns == {"condition": "a", "ok": "true", "pairID": "0"}


def test_a_mapping_that_is_also_for_responses_applies_where_it_can(tmp_path):
    mapping = {"context": "Preamble", "target": "Good", "condition": "Cond", "participant": "ID"}
    own = saved(tmp_path, [["item", "condition", "Preamble", "Good", *ROWS[0][4:]], *ROWS[1:]])
    ours = saved(tmp_path, ROWS, "ours.csv")
    for path in (own, ours):
        assert read_list(path, mapping, strict=False).table() == TABLE
    with pytest.raises(InputError, match="no column called 'preamble'"):
        read_list(ours, {"context": "Preamble"})


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "target,rival\nis,are\nis, is ", "row 3: the target and the rival are both 'is'"),
        ("a.csv", "target,rival\nis,", "row 2: the rival is empty"),
        ("a.csv", "target,rival\n", "has no items"),
        ("a.csv", "target,foil\nis,are", "row 1: the header has no column called 'rival'"),
        ("a.csv", "start,target,rival\nHe,is,are\nI,am,is", "no column is called 'context'"),
        ("a.csv", "condition,target,rival\nx,a b,c\ny,a b,c", "row 3: this item is also in row 2"),
        ("a.csv", "target,rival,x,X\na,b,c,d", "two columns are called 'x'"),
        ("a.jsonl", '{"target": "a", "rival": "b"}\n{"target": ', "row 2: this is not a whole"),
        ("a.jsonl", "", "is empty"),
    ],
)
def test_bad_lists(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_list(tmp_path / name)


def test_a_row_finds_its_item(tmp_path):
    rows = [Row(item.row, item.cells) for item in read_list(saved(tmp_path, ROWS)).rows]
    items = ItemIndex(rows, TEXT_COLUMNS, "the list")
    assert items.find({"context": "the key to  the cabinet", "condition": "other"}) == rows[1].cells
    assert items.find({"item": "1.0", "condition": "SP", "context": "NA"}) == rows[0].cells
    assert items.find({"item": "1.00E+00", "condition": "sp"}) == rows[0].cells
    assert items.find({"target": "is", "condition": "ss"}) == rows[1].cells
    with pytest.raises(InputError, match=r"2 .* rows 2 and 3"):
        items.find({"item": "1"})
    with pytest.raises(InputError, match=r"no item .* the context 'A dog'"):
        items.find({"context": "A dog", "item": "2"})


def test_what_an_answer_means():
    item = Item("", "Don't they?", "Doesn't they?")
    assert (item.chosen(" don\u2019t THEY?"), item.chosen("Doesn't they?")) == item.options
    assert Item("Das", "Essen", "essen").chosen("essen") == "essen"
    with pytest.raises(InputError, match="'is' is neither"):
        item.chosen("is")


@pytest.mark.parametrize(
    ("context", "choice", "text"),
    [("", "A", "A"), ("It", "is", "It is"), ("It is", ".", "It is."), ("他", "是", "他是")],
)
def test_joining_a_choice_to_its_context(context, choice, text):
    assert Item(context, choice, "other").continued(choice) == text


@pytest.mark.parametrize(
    ("name", "hierarchical", "linear", "sizes"),
    [
        ("question", move_main, move_first, [12, 12, 12, 16]),
        ("tense", agree_subject, agree_recent, [8, 8, 8, 8, 16]),
        ("passive", move_object, move_second, [16, 16, 16]),
    ],
)
def test_only_critical_built_in_items_tell_the_rules_apart(name, hierarchical, linear, sizes):
    items, vocabulary = read_list(name), TASKS[name].vocabulary
    assert list(Counter(item.condition for item in items).values()) == sizes
    for item in items:
        sentence = as_tokens(item.context, vocabulary)
        assert set(sentence) <= set(vocabulary)
        assert as_written(hierarchical(sentence)) == item.target
        if item.is_control:
            assert as_written(linear(sentence)) == item.target
        elif name == "passive":  # Move-second loses words, which the rival keeps.
            rival = as_tokens(item.rival, vocabulary)
            assert rival[:2] == linear(sentence)[:2] != hierarchical(sentence)[:2]
            assert set(linear(sentence)) <= set(rival)
        else:
            assert as_written(linear(sentence)) == item.rival


def test_an_attention_check_is_a_control_in_any_letter_case():
    item = Item.parse({"target": "left", "rival": "right", "condition": "Attention"})
    assert (item.condition, item.is_control) == ("attention", True)


def test_pairs_of_equal_sentences_are_counted_for_models_and_refused_for_people(tmp_path):
    pairs = [("Ann ran.", "Ann runned."), ("Bo was left.", "Bo was  left."), ("I go.", "I goes.")]
    path = saved(tmp_path, [["sentence_good", "sentence_bad"], *pairs], "set.csv")
    items = read_list(path)
    assert ([item.target for item in items], items.equal_pairs) == (["Ann ran.", "I go."], [3])
    with pytest.raises(InputError, match="row 3"):
        load_study(make_settings(mode="choice", items=str(path)))
