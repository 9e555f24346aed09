import pytest

from experiments_human.settings import read_settings
from stimuli.choice import read_list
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
