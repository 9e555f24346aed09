"""The built-in learning study in Chromium."""

import pytest

from stimuli.phrase.items import BUILT_IN_LISTS, read_item_rows
from tests.cogmodel.analysis.learners import check_own_models
from tests.experiments_human.web.reports import read
from tests.experiments_human.web.visitor import Visitor, events

pytestmark = pytest.mark.slow


class Learner(Visitor):
    """Gives the hierarchical answer once so many training trials have asked for one."""

    errors, asked = 0, 0

    def answer(self, sight):
        if sight.name not in ("training", "test") or "go_on" in sight.buttons:
            return super().answer(sight)
        answers = {
            (row.cells["text"], trial.picture_text): trial.hierarchical
            for trial, row in read_item_rows(BUILT_IN_LISTS["learning"])
        }
        right = str(answers[sight.texts[0], " ".join(sight.objects)])
        self.asked += sight.name == "training"
        response = right if right in sight.buttons else "absent"
        return self.press("1" if self.asked <= self.errors else response, None)


def test_a_quick_learner_and_one_who_never_learns(export, visit, server, tmp_path):
    header, *rows = BUILT_IN_LISTS["learning"].read_text(encoding="utf-8").splitlines()
    items = "\n".join([header, *rows[::4]])
    export("pointing", items=items, training_blocks=3, exposure_seconds=0.1)
    for recruit, errors in (("quick", 1), ("slow", 99)):
        learner = visit(server.link(recruit), "mouse", kind=Learner)
        learner.errors = errors
        learner.answer(learner.go_on("training_again"))
        learner.answer(learner.go_on("training"))
        learner.go_on("training")
        learner.page.reload()
        learner.go_on("prolific")

    for run, name, blocks in zip(
        server.runs.values(), ("ambiguous", "unambiguous"), (2, 3), strict=True
    ):
        trained = [row for row in events(run.entries, "trial") if row["phase"] == "training"]
        assert [row["trial"] for row in trained] == list(range(1, 6 * blocks + 1))
        assert ({row["list"] for row in trained}, run.state) == ({name}, "FINISHED")
        assert [row["block"] for row in trained if row["interrupted"]] == [2]
    responses = read([server.export(tmp_path / "results.zip")])
    assert [source.finished for source in responses.sources] == [True, True]
    assert len(responses.trials) == 2 * 11
    trained = [
        [row for row in events(run.entries, "trial") if row["phase"] == "training"]
        for run in server.runs.values()
    ]
    check_own_models(tmp_path / "results.zip", trained, tmp_path / "models")
