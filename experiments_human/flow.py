"""The course of a session, from consent to the closing screen."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from random import Random
from typing import TypeVar

from experiments_human.display import Display, Escape, Press, Screen, Stop
from experiments_human.keys import SPACE
from experiments_human.plan import PRACTICE_PHASE, Step, examples
from experiments_human.screens import Screens
from experiments_human.session import Answer, Session
from stimuli.io.errors import InputError
from stimuli.phrase.trials import ABSENT, Trial, answer_text

FINISHED, DECLINED = "finished", "consent declined"

T = TypeVar("T")


class Flow:
    """Takes one participant through whatever is left of their session."""

    def __init__(self, session: Session, display: Display):
        self.session, self.display = session, display
        self.settings = session.settings
        self.screens = Screens(session.settings)
        self._interrupted = False

    def run(self) -> str:
        """Run until the end or a stop, and say which it was."""
        try:
            return self._run()
        except Stop as stop:
            self._note_stop(str(stop))
            return str(stop)
        except OSError as error:
            self._note_stop("could not save")
            self._farewell("problem")
            raise InputError(
                f"{self.session.path} could not be saved ({error.strerror}). Earlier answers are "
                "safe. Make room on the disk, then run the same command"
                + (" with --resume." if self.session.notes["starts"] else " again.")
            ) from None

    def _run(self) -> str:
        session = self.session
        resumed, guided = session.begun, not session.notes["trials_only"]
        if guided and not resumed:
            if [self._ask(page) for page in self.screens.consent()][-1] == "decline":
                self._farewell("declined")
                return DECLINED
            session.notes["consent"] = self.screens.consent_text
        session.begin(self.display.computer)

        if guided and session.remaining == session.plan:
            self._introduce()
        elif guided and session.remaining:
            self._ask(self.screens.message("resume"))
            self._ask(self.screens.instructions())

        self._interrupted = resumed
        previous = None
        for step in session.remaining:
            if previous and step.block != previous.block:
                self._ask(self._after_block(previous.block))
            elif guided and not previous and step.number == 1:
                self._ask(self.screens.message("start" if step.block else "practice"))
            self._run_trial(step)
            previous = step
        session.end(FINISHED)
        self._farewell("end")
        return FINISHED

    def _introduce(self) -> None:
        if self.settings.use_keys:
            failed = self._until_done(lambda: check_keys(self.screens, self.display))
            self.session.note(key_check={"passed": not failed, "failed": failed})
        self._check_colours()
        self._ask(self.screens.instructions())
        present, absent = examples(self.session.items)
        self._ask(self.screens.example(present, "example_present"))
        self._ask(self.screens.example(absent, "example_absent"))

    def _check_colours(self) -> None:
        """Have each object of the list named twice. A mistake is noted, and stops nothing."""
        objects = 2 * sorted({shown for item in self.session.items for shown in item.picture})
        Random(self.session.path.name).shuffle(objects)
        cross, answers = self.screens.fixation(), []
        for shown in objects:
            self._until_done(lambda: self._hold(cross, self.settings.fixation_seconds))
            named = self._ask(self.screens.colour_check(shown))
            answers.append({"shown": shown.colour, "named": named})
        passed = all(answer["shown"] == answer["named"] for answer in answers)
        self.session.note(colour_check={"passed": passed, "answers": answers})

    def _after_block(self, block: int) -> Screen:
        if block == 0:
            return self.screens.message("start")
        return self.screens.message("break", done=block, total=self.session.plan[-1].block)

    def _run_trial(self, step: Step) -> None:
        answer = self._until_done(lambda: self._present(step))
        self.session.record(answer, interrupted=self._interrupted)
        self._interrupted = False
        self._until_done(lambda: self._react(step, answer))

    def _present(self, step: Step) -> Answer:
        trial = step.trial
        name = f"{step.phase} {step.number}: {trial.phrase}: {trial.picture_text}"
        screen = self.screens.trial(trial, name)
        due = self.display.show(self.screens.fixation()) + self.settings.fixation_seconds
        onset = self.display.show(screen, at=due)
        answer = Answer(
            datetime.now(UTC), max(0, round((onset - due) / self.display.frame_seconds))
        )
        limit = self.settings.timeout_seconds
        try:
            chosen = choose(screen, self.display, onset + limit if limit else None)
        except Escape:
            self._interrupted = True
            raise
        if chosen is None:
            return answer
        response, press = chosen
        device = "keyboard" if press.key else "mouse"
        return answer._replace(response=response, rt=press.time - onset, device=device)

    def _react(self, step: Step, answer: Answer) -> None:
        """Mark the given answer. Only practice says whether it was right."""
        marked, note = answer.response, "" if answer.response else "too_slow"
        if step.phase == PRACTICE_PHASE:
            marked = self._right_answer(step.trial)
            note = note or ("right" if answer.response == marked else "wrong")
        if seconds := self.settings.feedback_seconds if note else self.settings.echo_seconds:
            screen = self.screens.trial(step.trial, note or "echo", marked=marked, note=note)
            self._hold(screen, seconds)

    def _right_answer(self, trial: Trial) -> str:
        if self.settings.mode == "verification":
            return "no" if trial.hierarchical == ABSENT else "yes"
        return answer_text(trial.hierarchical)

    def _hold(self, screen: Screen, seconds: float) -> None:
        until = self.display.show(screen) + seconds
        while self.display.wait(until):
            pass

    def _ask(self, screen: Screen) -> str:
        return self._until_done(lambda: ask(screen, self.display))

    def _until_done(self, action: Callable[[], T]) -> T:
        """Do something. After Escape, ask whether to stop, and otherwise do it from the start."""
        while True:
            with suppress(Escape):
                return action()
            with suppress(Escape):
                if ask(self.screens.question_to_quit(), self.display) == "go_on":
                    continue
            raise Stop("stopped with Escape")

    def _farewell(self, name: str) -> None:
        """A last screen, which anything closes."""
        with suppress(Escape, Stop):
            ask(self.screens.message(name, ("close", SPACE)), self.display)

    def _note_stop(self, reason: str) -> None:
        """The rows are what counts, so a sidecar that cannot be changed is left as it is."""
        if self.session.notes["starts"]:
            with suppress(OSError):
                self.session.end(reason)


def choose(screen: Screen, display: Display, until: float | None) -> tuple[str, Press] | None:
    """Wait for a press that gives one of the screen's responses."""
    while press := display.wait(until):
        for choice in screen.choices:
            if choice.given_by(press):
                return choice.response, press
    return None


def ask(screen: Screen, display: Display) -> str:
    """Show a screen until it is answered."""
    display.show(screen)
    chosen = choose(screen, display, None)
    assert chosen, "there is no time limit"
    return chosen[0]


def check_keys(screens: Screens, display: Display, patience: float | None = None) -> list[str]:
    """Have each answer key pressed. Returns those that were skipped, or not pressed in time."""
    keys = list(screens.settings.answer_keys.values())
    failed = []
    for index, key in enumerate(keys):
        screen, hint = screens.key_check(key), screens.key_check(key, missed=True)
        onset = display.show(screen)
        while press := display.wait(patience and onset + patience):
            if press.key == key:
                break
            if screen.choices[0].given_by(press):
                failed.append(key)
                break
            if press.key and screen is not hint:
                display.show(screen := hint)
        else:
            return failed + keys[index:]
    return failed
