import pytest

from experiments_human.screens.lettering import _width, load_font


@pytest.mark.parametrize("end", ["\n", "\r\n", "\x0b", "\x85", "\N{PARAGRAPH SEPARATOR}"])
def test_a_line_break_takes_no_room(end):
    face = load_font("DejaVu Sans").faces[False]
    assert _width(f"word{end}", face) == _width("word", face) > 0
    assert _width(end, face) == 0
