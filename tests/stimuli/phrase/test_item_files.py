import csv
from collections import Counter

import openpyxl
import pytest

from stimuli import InputError
from stimuli.phrase import Kind, read_items

ITEMS = read_items()[:3]
ROWS = [["phrase", "picture"], *([str(item.phrase), item.picture_text] for item in ITEMS)]
CLEAN = "".join(",".join(row) + "\n" for row in ROWS)


def test_the_default_list_is_balanced():
    items = read_items()
    cells = Counter((item.kind, item.phrase) for item in items)
    assert len(items) == 96
    assert {(kind, n) for (kind, _), n in cells.items()} == {
        (Kind.DIVERGENT, 4),
        (Kind.CONVERGENT, 2),
        (Kind.NEITHER, 2),
    }
    targets = Counter(item.hierarchical for item in items if item.kind is Kind.DIVERGENT)
    assert sorted(targets) == [3, 4, 5, 6, 7, 8]
    assert max(targets.values()) <= 12


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n,,,\n\n"),
        CLEAN.upper(),
        "\ufeff" + CLEAN,
        'Items, "spring\n\n' + CLEAN.replace(",", ";"),
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    (tmp_path / "items.csv").write_bytes(text.encode())
    assert read_items(tmp_path / "items.csv") == ITEMS


def test_workbook_with_notes_on_the_first_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in [["Items"], [], *ROWS]:
        sheet.append(row)
    book.save(tmp_path / "items.xlsx")
    assert read_items(tmp_path / "items.xlsx") == ITEMS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"phrase,picture\n", "no items"),
        (b"phrase,image\na,b\n", "row 1: .*'picture'"),
        (b"phrase,picture,Phrase\n", "row 1: two columns"),
        (CLEAN.replace("\nsecond", "\ntwentieth", 1).encode(), "row 2: .*'twentieth blue ball'"),
        (CLEAN.replace("\nsecond", '\n"second', 1).encode(), "row 2: a quote"),
        ((CLEAN + ",".join(ROWS[1])).encode(), "row 5: .*also in row 2"),
        ((CLEAN + "a,b,c").encode(), "row 5: .*more cells"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is not text"),
        (b"x" * (csv.field_size_limit() + 1), "no column"),
        (b"x" * 6 * 2**20, "limit of 5 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_name_the_row(tmp_path, content, message):
    (tmp_path / "items.csv").write_bytes(content)
    with pytest.raises(InputError, match=f"items.csv.*{message}"):
        read_items(tmp_path / "items.csv")
