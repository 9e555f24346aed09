"""A report's LaTeX, workbook and figures, and how it replaces an earlier one."""

import errno
import io
import json
import os
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib.figure import Figure

from cogmodel import InputError, build_report, load_results, write_report
from cogmodel.__main__ import main
from cogmodel.analysis import plotting
from cogmodel.analysis.formats import to_image
from cogmodel.analysis.report import fonts, writer
from cogmodel.analysis.report.document import Section, Table
from cogmodel.analysis.report.files import replace_files, report_files
from cogmodel.analysis.report.latex import to_latex
from cogmodel.analysis.report.layout import Layout
from cogmodel.analysis.report.workbook import to_workbook
from tests.cogmodel.analysis.undrawn import PIXEL


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "to_image", lambda figure, kind: PIXEL)
    assert main(["simulate-participants", "--participants", "4", "--out", f"{tmp_path}/a.csv"]) == 0
    return tmp_path / "a.csv"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_a_report_passes_over_its_own_files(table, tmp_path):
    write_report(tmp_path, out=tmp_path)
    first = (tmp_path / "results.json").read_text()
    write_report(tmp_path, out=tmp_path)
    assert (tmp_path / "results.json").read_text() == first


@pytest.mark.slow
def test_a_report_never_overwrites_what_it_reads(table, tmp_path):
    table = table.rename(tmp_path / "agents.csv")
    before = contents(tmp_path)
    for path in (table, tmp_path):
        with pytest.raises(InputError, match="would overwrite"):
            write_report(path, out=tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.slow
@pytest.mark.parametrize(("owner", "step"), [(os, "fsync"), (Path, "replace")])
def test_a_failed_write_leaves_the_earlier_report(table, tmp_path, monkeypatch, owner, step):
    write_report(table, out=tmp_path / "out")
    before, real = contents(tmp_path / "out"), getattr(owner, step)
    calls = iter(range(10_000))
    fails_at = len(before) - 2 if step == "fsync" else 2 * len(before) - 3

    def failing(*arguments):
        if next(calls) == fails_at:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*arguments)

    monkeypatch.setattr(owner, step, failing)
    with pytest.raises(OSError, match="No space"):
        write_report(table, out=tmp_path / "out", rename={"simulated": "others"})
    assert contents(tmp_path / "out") == before


@pytest.mark.slow
@pytest.mark.parametrize("name", ["agents.csv", "lme4/model.R"])
@pytest.mark.parametrize("earlier_report", [False, True])
def test_a_report_replaces_nothing_of_the_users(table, tmp_path, name, earlier_report):
    out = tmp_path / "out"
    if earlier_report:
        write_report(table, out=out)
    (out / name).parent.mkdir(parents=True, exist_ok=True)
    (out / name).write_text("a week's work")
    before = contents(out)
    with pytest.raises(InputError, match=name):
        write_report(table, out=out, seed=1)
    assert contents(out) == before
    (out / name).rename(out / "mine")
    write_report(table, out=out, seed=1)
    assert (out / "mine").read_text() == "a week's work"


def test_an_outdated_file_stays_only_if_it_was_edited(tmp_path):
    replace_files(tmp_path, {"a": b"1", "b/c": b"2", "d": b"3"}, [])
    (tmp_path / "d").write_bytes(b"edited")
    for _ in range(2):
        replace_files(tmp_path, {"a": b"4"}, [])
    assert {file.name: file.read_bytes() for file in report_files(tmp_path)} == {
        "a": b"4",
        "d": b"edited",
    }
    assert not (tmp_path / "b" / "c").exists()


def test_a_listing_without_digests_tells_edits_by_their_time(tmp_path):
    for name in ("page", "old", "script"):
        (tmp_path / name).write_text("earlier")
    (tmp_path / ".files").write_text("page\nold\nscript\n../outside")
    later = (tmp_path / ".files").stat().st_mtime + 60
    os.utime(tmp_path / "script", (later, later))
    with pytest.raises(InputError, match="script"):
        replace_files(tmp_path, {"page": b"new", "script": b"new"}, [])
    replace_files(tmp_path, {"page": b"new"}, [])
    left = {file.name: file.read_text() for file in tmp_path.glob("[!.]*")}
    assert left == {"page": "new", "script": "earlier"}


KILLED = """
import itertools, os, pathlib, sys
from cogmodel.analysis.report.files import replace_files
for step in range(9):
    out = pathlib.Path(sys.argv[1], str(step))
    replace_files(out, {"a": b"1", "b/c": b"1", "old": b"1"}, [])
    if not os.fork():
        calls, replace = itertools.count(), os.replace
        os.replace = lambda *paths: os._exit(9) if next(calls) == step else replace(*paths)
        replace_files(out, {"a": b"2", "b/c": b"2", "new": b"2"}, [])
        os._exit(0)
    os.wait()
"""


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_report_clears_up_after_one_that_was_killed_at_any_step(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED, tmp_path], check=True)
    assert sum(any(out.rglob("*.tmp")) for out in tmp_path.iterdir()) == 8
    for out in tmp_path.iterdir():
        (out / ".mine.12345678.tmp").touch()
        replace_files(out, {"a": b"3"}, [])
        assert {file.name for file in contents(out)} == {"a", ".files", ".mine.12345678.tmp"}


def test_the_workbook_keeps_text_as_text_and_numbers_as_numbers():
    texts = ["=1+1", "007", "#N/A", "a\x07b"]
    data = pd.DataFrame({"=x": texts, "group": "g", "mean": [1.5, None, 2, float("inf")]})
    section = Section("s", "S", [Table.of_text("t", "=A", data)], labels={"g": "Good"})
    book = openpyxl.load_workbook(io.BytesIO(to_workbook(Layout([section]).tables)))
    assert book.sheetnames == ["Contents", "Table 1"]
    names, groups, means = book["Table 1"].columns
    assert [cell.value for cell in names] == ["=x", "=1+1", "007", "#N/A", "a b"]
    assert {cell.data_type for cell in [*names, book["Contents"]["C2"]]} == {"s"}
    assert [groups[1].value, *(cell.value for cell in means[1:])] == ["Good", 1.5, None, 2, None]


def latex_of(name, rows):
    table = Table.of_text(name, "A $1 caption_with % signs.", pd.DataFrame(rows))
    return to_latex(name, table.caption, table.shown({})).decode()


def test_latex_has_a_label_and_aligned_numbers():
    latex = latex_of("study-1-means", {"group": ["a", "b"], "m": ["100.0 (12.5)", "-9.5 (2.5)"]})
    assert r"\label{tab:study-1-means}" in latex
    assert r"b & $-$9.5 (\phantom{0}2.5) \\" in latex


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_keeps_every_cell_on_the_page_and_text_as_text(tmp_path):
    numbers = {f"column {n}": [f"{r}.{n:02} [1.5, 22.5]" for r in range(70)] for n in range(12)}
    texts = ["[x] 50% & \\input{a}", "*#1", "<b>|~^", "w" * 90]
    tables = [
        latex_of("large", {"text": [f"row{r} " + "word " * 9 for r in range(70)], **numbers}),
        latex_of("small", {"text": texts, "p": ["< .001", ".500", "", "not estimable"]}),
    ]
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage[margin=1in]{geometry}\usepackage{booktabs,xltabular}"
        rf"\begin{{document}}{''.join(tables)}See \ref{{tab:small}}.\end{{document}}"
    )
    for _ in range(2):
        subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, check=True)
    subprocess.run(["pdftotext", "paper.pdf"], cwd=tmp_path, check=True)
    text = (tmp_path / "paper.txt").read_text()
    assert "Overfull" not in (tmp_path / "paper.log").read_text("latin-1")
    assert all(cell.split()[0] in text for cells in numbers.values() for cell in cells)
    assert "[x] 50% & \\input{a}" in text
    assert "See 2." in text


@pytest.mark.slow
def test_a_users_section_reaches_the_page_and_the_files(table, tmp_path):
    report = build_report(table)
    report.save(tmp_path / "out")
    spans = pd.DataFrame({"who": ["=a", "<b>"], "span": [3.14159, None]})
    spans["day"] = pd.to_datetime(["2020-01-02", None])
    tables = {"Spans.": spans, "Means.": spans.groupby("who")[["span"]].agg(["mean", "size"])}
    figures = {"A line.": Figure().subplots()}
    report.add_section("Reading span", "One & <i>.\n\nTwo.", tables=tables, figures=figures)
    page = report.save(tmp_path / "out").read_text()
    assert page.index("<p>One &amp; &lt;i&gt;.</p>") < page.index('<h2 id="methods"')
    assert "<b></td>" not in page
    assert list(report.tables["own-reading-span-table-2"])[:3] == ["who", "span mean", "span size"]
    stored = json.loads((tmp_path / "out" / "results.json").read_text())["own-reading-span"]
    assert stored["table-1"][0] == {"who": "=a", "span": 3.14159, "day": "2020-01-02 00:00:00"}
    saved = {file.suffix for file in (tmp_path / "out").glob("*/*own-reading-span*")}
    assert saved == {".csv", ".tex", ".png", ".pdf"}
    for title, content in [("reading span", {}), ("?", {}), ("New", {"tables": spans})]:
        with pytest.raises(InputError):
            report.add_section(title, **content)


def named_rows(names):
    figure = Figure()
    plotting.name_rows(figure.subplots(), names, 30)
    return figure


def test_names_that_no_font_has_are_told_apart_by_a_key(monkeypatch, capsys):
    monkeypatch.setattr(fonts, "_family_with", lambda characters: None)
    fallback, figure = fonts.FontFallback(), named_rows(["学生", "adults", "老师"])
    key = fallback.mend(figure)
    to_image(figure, "png")
    ticks = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    assert ticks == ["Name 1", "adults", "Name 2"]
    assert key.startswith("Name 1 is 学生; Name 2 is 老师.")
    assert fallback.mend(named_rows(["老师"])).startswith("Name 2 is 老师.")
    fallback.warn()
    assert "install Noto Sans CJK" in capsys.readouterr().err


@pytest.mark.filterwarnings("error:Glyph")
def test_an_installed_font_is_found_for_another_script(tmp_path, monkeypatch):
    builder, glyphs = FontBuilder(1000), [".notdef", "character"]
    builder.setupGlyphOrder(glyphs)
    builder.setupCharacterMap({ord("龘"): "character"})
    builder.setupGlyf({name: TTGlyphPen(None).glyph() for name in glyphs})
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "One Glyph", "styleName": "Regular", "psName": "One"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(tmp_path / "font.ttf")
    monkeypatch.setattr(fonts, "_installed", lambda: [str(tmp_path / "font.ttf")])
    figure = named_rows(["龘"])
    assert fonts.FontFallback().mend(figure) == ""
    figure.draw_without_rendering()
    assert "One Glyph" in figure.axes[0].get_yticklabels()[0].get_fontfamily()


def test_the_ticks_of_four_seq2seq_panels_do_not_collide():
    results = load_results(Path(__file__).parents[2] / "fixtures" / "seq2seq-format-1")
    results.arrange(dict.fromkeys(results.conditions, "a model with a long name " * 3))
    results.summary["control_full"] = 0.5
    figure = results.figure()
    figure.draw_without_rendering()
    ticks = [label.get_window_extent() for axes in figure.axes for label in axes.get_xticklabels()]
    assert len(figure.axes) == 4
    assert all(left.x1 < right.x0 for left, right in pairwise(ticks))
