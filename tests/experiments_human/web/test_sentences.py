"""Reading, Maze and rating in Chromium, from the page to the table that the report analyses."""

import pytest

from tests.experiments_human.people import lettered_sentences
from tests.experiments_human.web.reports import read
from tests.experiments_human.web.visitor import Visitor, events

pytestmark = pytest.mark.slow


class Reader(Visitor):
    """Errs at the word b1, and rates each sentence with its number. `given` is by word."""

    def answer(self, sight):
        kind, _, shown = sight.name.partition(": ")
        if kind == "test":
            word = sight.texts[0].split()[0]
            self.given.append((word, word[1:]))
            self.press(word[1:], word[1:])
        elif kind.startswith("word") and shown:
            word = next(one for one in shown.split() if one[0] in "abc")
            response = sight.buttons[0] if len(sight.buttons) == 1 else word.replace("b1", "xb")
            self.given.append((word, response))
            self.press(
                response, "Space" if response == "next" else "fj"[sight.buttons.index(response)]
            )
        elif kind == "word 0":
            self.press("next", "Space")
        elif kind == "comprehension":
            self.press("no", "f")
        else:
            super().answer(sight)


@pytest.mark.parametrize(
    ("mode", "device"), [("reading", "touch"), ("maze", "keyboard"), ("rating", "mouse")]
)
def test_every_answer_arrives_once_across_a_reload(export, visit, server, tmp_path, mode, device):
    export(mode, items=lettered_sentences(4))
    reader = visit(server.link("P"), device, kind=Reader)
    reader.gap = 0.22 * (mode == "maze")
    reader.answer(reader.go_on("comprehension"))
    reader.answer(reader.look())
    reader.go_on("comprehension")
    reader.page.reload()
    reader.go_on("prolific")

    trials = events(server.entries, "trial")
    rows = [trial | row for trial in trials for row in trial.get("rows", [{}])]
    answers = [row for row in rows if not row["question"]]
    stored = [(row.get("word") or row["sentence"].split()[0], row["response"]) for row in answers]
    assert stored == list(dict.fromkeys(reader.given))
    assert len(stored) == {"reading": 12, "maze": 11, "rating": 4}[mode]
    assert sum(trial["interrupted"] for trial in trials) == 1
    asked = [(row["sentence"][1], row["correct"]) for row in rows if row["question"]]
    assert sorted(asked) == [("2", "0"), ("4", "0")]

    table = read([server.export(tmp_path / "results.zip")]).trials
    assert list(table["sentence"]) == [row["sentence"] for row in answers]
    unseen = [row["rt"] for row in answers if not row["interrupted"]]
    assert set(unseen) <= set(table["rt"])
    assert table["question_correct"].max() == 0
