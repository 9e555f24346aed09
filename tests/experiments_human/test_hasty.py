"""A hasty participant in a real window: what is stored is what they meant, and nothing else."""

import time
from random import Random

import pytest

from experiments_human import list_sessions
from experiments_human.paradigms.phrase import item_of
from experiments_human.study.settings_file import make_settings, paradigm_of, read_settings
from stimuli.phrase.items import ITEM_LISTS, read_items
from stimuli.phrase.trials import Trial
from stimuli.questionnaire import read_answers
from tests.experiments_human.desktop import keys_for, symbol
from tests.experiments_human.people import QUESTIONS, stored, write_items, write_study

SETTINGS = """
consent = "One\\n---\\nTwo"
debriefing = "Why\\n---\\nThanks"
presentation = "self-paced"
blocks = 2
practice_trials = 0
fixation_seconds = 0.02
echo_seconds = 0
timeout_seconds = 0
"""
SENTENCES = "context,target,rival\n" + "".join(f"The key{n},is,are\n" for n in range(4))
TYPED = {
    "age": ["4", "2", "Return"],
    "native": ["Down", "Down", "Return"],
    "guess": ["a", "Return", "b", "Shift+Return", "c", "Tab"],
}
ANSWERS = {"age": "42", "native": "No", "guess": "a\nb\nc"}
AUTO_REPEAT_SECONDS = 0.9


class Hasty:
    """Knows at each screen which one must follow, so a press that acts twice is noticed."""

    def __init__(self, desktop, study, out, seed):
        self.desktop, self.rng = desktop, Random(seed)
        self.flags = ("--participant", "007", "--out", out, "--settings", study)
        self.paradigm = paradigm_of(make_settings(**read_settings(study)))
        self.screens = self.paradigm.screens
        self.meant, self.kills, self.steps = {}, set(self.rng.sample(range(2, 14), 2)), 0

    def take_part(self):
        self.program = self.desktop.start(*self.flags)
        name = self.program.upcoming()
        while name != "end":
            self.steps += 1
            if self.steps in self.kills:
                name = self.kill_and_resume()
            elif name in ("consent", "debriefing"):
                name = self.read_two_pages(name)
            else:
                before, name = name, self.answer(name)
                assert name != before
        self.desktop.key("space")
        return self.program.finish()[0]

    def kill_and_resume(self):
        self.program.process.kill()
        self.program.finish()
        self.program = self.desktop.start(*self.flags, "--resume")
        return self.program.upcoming()

    def read_two_pages(self, name):
        first, second = (
            self.screens.consent()
            if name == "consent"
            else self.screens.pages(name, self.paradigm.settings.debriefing)
        )
        assert self.give(first, "go_on") == name
        assert self.give(second, "back") == name
        assert self.give(first, "go_on") == name
        following = self.give(second, second.choices[-1].response)
        assert following != name
        return following

    def answer(self, name):
        kind, _, detail = name.partition(" ")
        if kind == "key_check":
            return self.press([symbol(detail)])
        if kind == "colour_check":
            self.desktop.key({"blue": "1", "green": "2", "red": "3"}[detail], twice=True)
            following = self.next_screen()
            return self.answer(following) if following == name else following
        if kind == "question":
            return self.press(TYPED[detail])
        if kind == "word":  # Only the last word can tell a double press from quick reading.
            self.desktop.click((2.6, 1.9), twice=detail == "2")
            return self.next_screen()
        if kind == "test":
            screen = self.trial_screen(name)
            response = self.rng.choice(screen.choices).response
            self.meant[detail.split(":")[0]] = response
            return self.give(screen, response)
        page = self.screens.with_back(self.screens.message("start"))
        if kind.startswith("example") and self.rng.random() < 0.4:
            before = "instructions" if name == "example_present" else "example_present"
            assert self.give(page, "back") == before
            assert self.give(page, "go_on") == name
        return self.give(page, "go_on")

    def trial_screen(self, name):
        _, first, second = name.split(": ")
        if " | " not in second:
            return self.paradigm.trial(item_of(Trial.parse(first, second)), name)
        left, right = second.split(" | ")
        return self.paradigm.trial({"context": first, "target": left, "rival": right}, name)

    def give(self, screen, response):
        choice = next(choice for choice in screen.choices if choice.response == response)
        if self.rng.random() < 0.5 and (choice.key or screen.marks):
            return self.press(keys_for(screen, response))
        self.desktop.click(choice.centre, twice=True)
        return self.next_screen()

    def press(self, keys):
        if self.rng.random() < 0.6:
            self.desktop.key(*keys, twice=True)
            return self.next_screen()
        if keys[:-1]:
            self.desktop.key(*keys[:-1])
        self.desktop.hold(keys[-1])
        following = self.next_screen()
        time.sleep(AUTO_REPEAT_SECONDS)
        self.desktop.xdotool("keyup", keys[-1])
        return following

    def next_screen(self):
        name = self.program.upcoming()
        if name == "word 2":
            self.desktop.last_press = None
        assert not self.program.has_moved_on(), self.program.output
        return name


@pytest.mark.parametrize(
    ("seed", "mode"),
    list(enumerate(["pointing", "verification", "choice"])),
)
def test_exactly_the_intended_answers_are_stored(desktop, out, tmp_path, seed, mode):
    desktop.double_seconds = 1.0
    study = write_study(tmp_path / "own", f'mode = "{mode}"{SETTINGS}{QUESTIONS}', SENTENCES)
    if items := ITEM_LISTS.get(mode):
        write_items(study / "items.csv", read_items(items)[::24])
    hasty = Hasty(desktop, study, out, seed)
    assert hasty.take_part() == 0

    (rows, notes), (summary,) = stored(out), list_sessions(out)
    assert [(row["trial"], row["response"]) for row in rows] == list(hasty.meant.items())
    assert (summary.complete, summary.answered, len(notes["starts"])) == (True, 4, 3)
    assert read_answers(summary.table) == ANSWERS
    assert all(notes[check]["passed"] for check in ("key_check", "colour_check") if notes[check])
