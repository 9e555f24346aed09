"""Joined files, and workbooks whose cells are not what they seem."""

import datetime
import json
import zipfile

import openpyxl
import pytest
from openpyxl.styles import Font

from stimuli import InputError
from stimuli.choice import read_list
from stimuli.io.tables import read_table

ROWS = [
    {"who": who, "text": f"Well, {who}", "rt": rt} for who, rt in zip("abc", "123", strict=True)
]


def as_file(row, order, quote):
    header = ",".join(quote + name + quote for name in order)
    cells = [row.get(name.lower(), "") for name in order]
    return header + "\n" + ",".join(f'"{cell}"' if "," in cell else cell for cell in cells)


def read(folder, text):
    (folder / "all.txt").write_text(text)
    return list(read_table(folder / "all.txt", ["who", "text"], ["rt"]))


@pytest.mark.parametrize("joint", ["", "\n"])
@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize(
    "orders",
    [["who,text,rt"] * 3, ["who,text,rt", "RT,Who,Text", "text,rt,who"], [",who,rt,text"] * 3],
)
def test_joined_files_each_have_their_own_header(tmp_path, joint, quote, orders):
    files = [as_file(row, order.split(","), quote) for row, order in zip(ROWS, orders, strict=True)]
    rows = read(tmp_path, joint.join(files))
    assert [row.cells for row in rows] == ROWS
    assert [row.number for row in rows] == ([2, 4, 6] if joint else [2, 3, 4])


def test_joined_files_may_differ_only_in_columns_that_are_not_read(tmp_path):
    rows = read(tmp_path, "who,text,rt\na,b,1\nnote,text,who,rt\nx,d,c,2")
    assert rows[1].cells == {"who": "c", "text": "d", "rt": "2"}
    with pytest.raises(InputError, match="row 2: there are more cells"):
        read(tmp_path, "who,text,rt\na,b,1note,text,who,rt\nx,d,c,2")
    with pytest.raises(InputError, match=r"row 3: .*'rt'"):
        read(tmp_path, "who,text,note\na,b,x\nrt,text,who\n1,d,c")


def workbook(folder, target, number_format=None, note=None):
    book = openpyxl.Workbook()
    book.active.append(["context", "target", "rival", "note"])
    book.active.append(["It was", target, "late", note])
    book.active["E2"].font = Font(bold=True)
    if number_format:
        book.active["B2"].number_format = number_format
    book.save(folder / "list.xlsx")
    return folder / "list.xlsx"


@pytest.mark.parametrize(
    ("target", "number_format"),
    [
        ('="ear"&"ly"', None),
        (datetime.time(9, 5), None),
        (datetime.date(2024, 5, 1), "mmm d"),
        (True, None),
        (0.5, "0%"),
        ("#NAME?", None),
    ],
)
def test_a_text_that_the_spreadsheet_changed_is_named(tmp_path, target, number_format):
    with pytest.raises(InputError, match=r"list\.xlsx, row 2: .*cell B2"):
        read_list(workbook(tmp_path, target, number_format))


def test_plain_numbers_and_dates_beside_the_texts_are_read(tmp_path):
    (item,) = read_list(workbook(tmp_path, 1984, note=datetime.date(2024, 5, 1)))
    assert (item.target, item.columns["note"][:10]) == ("1984", "2024-05-01")


def test_a_calculated_formula_is_its_result_even_if_that_is_empty(tmp_path):
    path = workbook(tmp_path, '="early"', note='=""')
    with zipfile.ZipFile(path) as book, zipfile.ZipFile(tmp_path / "saved.xlsx", "w") as saved:
        for name in book.namelist():
            text = book.read(name).decode().replace("<v />", "<v></v>").replace("<v/>", "<v></v>")
            text = text.replace('"early"</f><v>', '"early"</f><v>early')
            saved.writestr(name, text.replace('2"><f>', '2" t="str"><f>'))
    (item,) = read_list(tmp_path / "saved.xlsx")
    assert (item.target, item.columns["note"]) == ("early", "")


def test_nan_and_padding_are_no_part_of_a_text(tmp_path):
    row = {"context": float("nan"), "target": "It rains.\0", "rival": "It rain."}
    (tmp_path / "list.jsonl").write_text(json.dumps(row))
    (item,) = read_list(tmp_path / "list.jsonl")
    assert (item.context, item.target) == ("", "It rains.")
