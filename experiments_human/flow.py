"""The course of a session, from consent to the closing screen."""

from contextlib import suppress
from datetime import UTC, datetime

from experiments_human.console import Console, ask, check_keys, choose
from experiments_human.display import Display, Escape, Screen, Stop
from experiments_human.keys import SPACE
from experiments_human.plan import PRACTICE_PHASE, Step
from experiments_human.session import Answer, Session
from stimuli.io.errors import InputError

FINISHED, DECLINED = "finished", "consent declined"


class Flow:
    """Takes one participant through whatever is left of their session."""

    def __init__(self, session: Session, display: Display):
        self.session, self.display = session, display
        self.settings = session.settings
        self.paradigm, self.screens = session.paradigm, session.paradigm.screens
        self.console = Console(self.screens, display)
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
            if [self.console.ask(page) for page in self.screens.consent()][-1] == "decline":
                self._farewell("declined")
                return DECLINED
            session.notes["consent"] = self.screens.consent_text
        session.begin(self.display.computer)

        if guided and session.remaining == session.plan:
            self._introduce()
        elif guided and session.remaining:
            self.console.ask(self.screens.message("resume"))
            self._instruct()

        self._interrupted = resumed
        previous = None
        for step in session.remaining:
            if previous and step.block != previous.block:
                self.console.ask(self._after_block(previous.block))
            elif guided and not previous and step.number == 1:
                self.console.ask(self.screens.message("start" if step.block else "practice"))
            self._run_trial(step)
            previous = step
        session.end(FINISHED)
        self._farewell("end")
        return FINISHED

    def _introduce(self) -> None:
        session, paradigm = self.session, self.paradigm
        if keys := list(paradigm.answer_keys.values()):
            failed = self.console.until_done(lambda: check_keys(keys, self.screens, self.display))
            session.note(key_check={"passed": not failed, "failed": failed})
        session.note(**paradigm.check_participant(self.console, session.items, session.path.name))
        self._instruct()
        for example in paradigm.examples(session.items):
            self.console.ask(example)

    def _instruct(self) -> None:
        self.console.ask(self.screens.instructions(self.paradigm.instructions()))

    def _after_block(self, block: int) -> Screen:
        if block == 0:
            return self.screens.message("start")
        return self.screens.message("break", done=block, total=self.session.plan[-1].block)

    def _run_trial(self, step: Step) -> None:
        answer = self.console.until_done(lambda: self._present(step))
        self.session.record(answer, interrupted=self._interrupted)
        self._interrupted = False
        self._react(step, answer)

    def _present(self, step: Step) -> Answer:
        name = f"{step.phase} {step.number}: {self.paradigm.describe(step.item)}"
        screen = self.paradigm.trial(step.item, name)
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
            marked = self.paradigm.right_answer(step.item)
            note = note or ("right" if answer.response == marked else "wrong")
        if seconds := self.settings.feedback_seconds if note else self.settings.echo_seconds:
            screen = self.paradigm.trial(step.item, note or "echo", marked=marked, note=note)
            self.console.hold(screen, seconds)

    def _farewell(self, name: str) -> None:
        """A last screen, which anything closes."""
        with suppress(Escape, Stop):
            ask(self.screens.message(name, ("close", SPACE)), self.display)

    def _note_stop(self, reason: str) -> None:
        """The rows are what counts, so a sidecar that cannot be changed is left as it is."""
        if self.session.notes["starts"]:
            with suppress(OSError):
                self.session.end(reason)
