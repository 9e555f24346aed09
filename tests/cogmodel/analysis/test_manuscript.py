"""What a co-author gets: the title, links that lead somewhere, and the Results for a paper."""

import json
import re
import shutil
import subprocess
from itertools import product
from pathlib import Path
from urllib.parse import unquote

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats

from cogmodel import build_report
from cogmodel.analysis.report.markup import styled
from cogmodel.analysis.stats.factorial import cell_means, factorial_anova

FIXTURES = Path(__file__).parents[2] / "fixtures"
TITLE = "Verbs & <nouns>: 100% $agreement_"
FACTORS = {"noun": ["one", "many"], "lure": ["absent", "present"]}


def trials(groups, people=16, items=16):
    """A lure costs 45 points after one noun, and nothing after many."""
    random, cells = np.random.default_rng(0), list(product(*FACTORS.values()))
    rows = []
    for group, person, item in product(groups, range(people), range(items)):
        noun, lure = cells[(person + item) % 4]
        right = random.random() < (0.4 if (noun, lure) == ("one", "present") else 0.85)
        rows.append((group, f"{group}{person}", item, noun, lure, f"{item} {noun} {lure}", right))
    columns = ["group", "participant", "item", "noun", "lure", "context", "correct"]
    return pd.DataFrame(rows, columns=columns).assign(target="is", rival="are", rt=1.0)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    table = trials(["adults"], people=24, items=24)
    hasty = table[table["participant"] == "adults0"].assign(participant="hasty", rt=0.05)
    factors = [f"{name}={','.join(levels)}" for name, levels in FACTORS.items()]
    report = build_report(
        pd.concat([table, hasty]), factors=factors, title=TITLE, description="Do lures matter?"
    )
    return table, report, report.save(tmp_path_factory.mktemp("report")).parent


def test_the_opening_has_the_subject_and_the_interaction(saved):
    table, report, out = saved
    results = json.loads((out / "results.json").read_text())
    assert results["title"] == TITLE
    assert results["description"].startswith("Do lures matter?")
    assert re.findall(r"\d+", results["description"]) == ["24", "4", "96"]
    means = 100 * table.pivot_table("correct", "noun", "lure")
    costs = [
        round(means.loc[noun, "absent"] - means.loc[noun, "present"]) for noun in ("one", "many")
    ]
    by_noun = [round(means.loc["many", lure] - means.loc["one", lure]) for lure in FACTORS["lure"]]
    told = [int(number) for number in re.findall(r"-?\d+", report.answer[1])][1:]
    assert told in (costs, by_noun)


def test_every_link_leads_to_a_table_or_a_file_with_its_number(saved):
    page = (saved[2] / "report.html").read_text("utf-8")
    assert "<nouns>" not in page
    for target in re.findall(r'href="([^"]*)"', page):
        is_here = f'id="{target[1:]}"' in page
        assert is_here or (saved[2] / unquote(target)).is_file()
    answer = page.partition('class="answer"')[2].partition("</div>")[0]
    assert all("#table-" in sentence for sentence in answer.split("<p>")[1:])
    exhibits = re.findall(r'(?s)<figure id="(\w+)-(\d+)".*?href="([^"]*)"', page)
    assert len(exhibits) == page.count("<figure")
    assert all(path.startswith(f"{kind}s/{int(n):02}-") for kind, n, path in exhibits)


def test_word_has_each_effect_with_its_means_interval_and_tests(saved):
    table, _, out = saved
    document = docx.Document(out / "manuscript.docx")
    assert document.paragraphs[0].text == TITLE
    by_person = 100 * table.pivot_table("correct", "participant", "lure")
    test = stats.ttest_rel(by_person["present"], by_person["absent"])
    numbers = [f"{x:.1f}" for x in (*by_person.mean(), *test.confidence_interval())]
    numbers = [number.replace("-", "\N{MINUS SIGN}") for number in numbers]
    (paragraph,) = [p for p in document.paragraphs if f"{test.statistic**2:.2f}" in p.text]
    assert all(number in paragraph.text for number in numbers)
    assert {run.text for run in paragraph.runs if run.font.subscript} == {"1", "2"}
    assert {run.text for run in paragraph.runs if run.italic} == {"F", "p"}
    text = "\n".join(p.text for p in document.paragraphs)
    for cited in set(re.findall(r"(?:Table|Figure) \d+", text)):
        assert f"\n{cited}. " in text
    assert "faster than 0.2 s" in next(p.text for p in document.paragraphs if "left 24" in p.text)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_manuscript_compiles(saved, tmp_path):
    command = ["pdflatex", "-halt-on-error", f"-output-directory={tmp_path}", "manuscript"]
    for _ in range(2):
        subprocess.run(command, cwd=saved[2], check=True)
    log = (tmp_path / "manuscript.log").read_text("latin-1")
    assert not re.search("undefined|Overfull", log)


def test_the_workbook_has_numbers_under_words(saved):
    for sheet in openpyxl.load_workbook(saved[2] / "tables.xlsx").worksheets[1:]:
        header, *rows = sheet.values
        assert not {"a", "b", "fate", "low"} & set(header)
        assert not any(re.fullmatch(r"[-\d.]+ [(\[].*", str(cell)) for row in rows for cell in row)


def test_an_interval_and_its_means_are_on_the_same_people():
    table = trials(["young", "old"], people=8).iloc[:-15]  # The last one lacks three cells.
    factors = {"group": ["young", "old"], "lure": FACTORS["lure"]}
    columns = {"value": "correct", "unit": "participant", "factors": factors}
    tests, means = factorial_anova(table, **columns), cell_means(table, **columns)
    cells = table.pivot_table("correct", ["group", "participant"], "lure").dropna()
    effects = cells["present"] - cells["absent"]
    interval = stats.ttest_ind(effects["old"], effects["young"]).confidence_interval()
    assert tuple(tests.iloc[2][["low", "high"]]) == pytest.approx(interval)
    assert means.unstack().to_numpy() == pytest.approx(cells.groupby("group").mean().to_numpy())


@pytest.mark.parametrize(
    ("text", "italic"),
    [
        ("F2(1, 31) = 2.70, p < .001; t(9) = 1, M = 2, SD = 3", ["F", "p", "t", "M", "SD"]),
        ("The group “p” had a cat(1) and MSD of Fa(2), in step = 2", []),
    ],
)
def test_only_symbols_are_italic(text, italic):
    pieces = list(styled(text))
    assert [piece for piece, style in pieces if style == "italic"] == italic
    assert "".join(piece for piece, _ in pieces).replace("\xa0", " ") == text


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_no_table_sticks_out_with_twelve_groups(tmp_path):
    from playwright.sync_api import sync_playwright

    groups = [f"speakers of dialect {letter}" for letter in "abcdefghijkl"]
    path = build_report(trials(groups, 4, 8), factors=list(FACTORS)).save(tmp_path)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(path.as_uri())
        link = page.locator("main p a[href^='#table']").last
        link.click()
        assert page.locator(link.get_attribute("href")).is_visible()
        page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
        for media, width in [("screen", 1280), ("screen", 1000), ("screen", 390), ("print", 670)]:
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") == width


@pytest.mark.slow
def test_the_title_is_the_studys_unless_one_is_given(tmp_path):
    folder = shutil.copytree(FIXTURES / "lab-format-2", tmp_path / "lab")
    for sidecar in folder.glob("data/*_data.json"):
        notes = json.loads(sidecar.read_text("utf-8"))
        notes["settings"] |= {"title": "Ours", "description": "We\n asked."}
        sidecar.write_text(json.dumps(notes))
    for given, title in [({}, "Ours"), ({"title": "Mine"}, "Mine")]:
        page = build_report(folder, min_rt=0, min_accuracy=0, **given)._repr_html_()
        assert f"&lt;h1&gt;{title}&lt;" in page
        assert "We asked." in page


@pytest.mark.slow
def test_methods_have_a_trained_models_optimizer_and_test_accuracy(tmp_path):
    from simulations.seq2seq import choose, simulate

    sizes = {"sizes": (200, 20, 20, 20), "engine": "torch", "jobs": 1, "quiet": True}
    trained = simulate(runs=2, hidden_size=8, updates=5, lr=0.125, **sizes, out=tmp_path / "runs")
    answers = choose(trained, items="question", out=tmp_path / "answers")
    document = docx.Document(build_report(answers).save(tmp_path).with_name("manuscript.docx"))
    (methods,) = [p.text for p in document.paragraphs if "SGD" in p.text]
    accuracy = f"{trained.summary['test_full'].median():.2f}"
    assert all(number in methods for number in (" 200 ", "Over 2 ", "0.125", accuracy))
