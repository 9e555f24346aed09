# ruff: noqa: RUF001
import pytest

from experiments_human.study.settings_file import read_settings
from stimuli.choice import read_list
from stimuli.io.files import read_text, read_toml
from stimuli.syntax.files import read_examples


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_lists_settings_and_sentences_as_windows_saves_them(tmp_path, encoding):
    def saved(name, text):
        (tmp_path / name).write_text(text, encoding=encoding, newline="\r\n")
        return tmp_path / name

    (item,) = read_list(saved("list.csv", "context;target;rival\nEén café;is;zijn\n"))
    assert item.context == "Eén café"
    assert (
        read_settings(saved("settings.toml", 'group = "L2 (Français)"\n'))["group"]
        == "L2 (Français)"
    )
    (example,) = read_examples(saved("own.train", "zoë can sing . decl\tzoë can sing .\n"))
    assert example.input[0] == "zoë"


@pytest.mark.parametrize(
    ("encoding", "rows"),
    [
        ("cp1250", ["Klíč od skříní,leží,ležely", "Děti u řeky,běží,běžel"]),
        ("cp1251", ["Ключ от шкафов,лежит,лежат", "Дети у реки,бегут,бежит"]),
        ("cp1253", ["Το κλειδί των ντουλαπιών,είναι,ήταν", "Τα παιδιά,τρέχουν,τρέχει"]),
        ("gbk", ["这些学生的老师,是,不是", "那个孩子的朋友们,来了,来过"]),
    ],
)
def test_a_list_in_another_windows_code_page(tmp_path, encoding, rows):
    (tmp_path / "list.csv").write_text("\n".join(["context,target,rival", *rows]), encoding)
    items = read_list(tmp_path / "list.csv")
    assert [f"{item.context},{item.target},{item.rival}" for item in items] == rows


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(tmp_path, encoding):
    text = "The key to the cabinets,is,are\n" * 20_000 + "Die Schlüssel für die Tür,sind,ist\n"
    (tmp_path / "long.csv").write_text(text, encoding)
    assert read_text(tmp_path / "long.csv") == text


def test_a_no_break_space_is_a_space_except_in_quotes(tmp_path):
    lines = [
        'a_=_"x_\\"_y"_# it\'s_"',
        "_b_= ['_',_1]\u200b",
        'c =_"""_"\n_"""',
        "d =_'''_'_'''",
    ]
    (tmp_path / "s.toml").write_text("\n".join(lines).replace("_", "\xa0"), "utf-8")
    assert read_toml(tmp_path / "s.toml") == {
        "a": 'x\xa0"\xa0y',
        "b": ["\xa0", 1],
        "c": '\xa0"\n\xa0',
        "d": "\xa0'\xa0",
    }
