"""Following a session's timeline in the lab, from consent to the closing screen."""

from collections.abc import Sequence
from contextlib import suppress

from experiments_human.screens.console import Console
from experiments_human.screens.display import Display, Escape, Screen, Stop
from experiments_human.screens.form import Form
from experiments_human.screens.layout import DECLINE
from experiments_human.session.folder import FINISHED
from experiments_human.session.plan import PlannedTrial
from experiments_human.session.session import Session
from experiments_human.session.timeline import TIMEOUTS_BEFORE_PAUSE, trials_due
from experiments_human.session.trial import Presenter
from stimuli.io.errors import InputError
from stimuli.io.writing import LOCKED

DECLINED = "consent declined"


class Flow:
    """Takes one participant through whatever is left of their session."""

    def __init__(self, session: Session, display: Display):
        self.session, self.timeline = session, session.timeline
        self.screens = session.paradigm.screens
        self.console = Console(self.screens, display)
        self._presenter = Presenter(self.console, seen=session.next_trial_seen)
        self._timeouts = 0
        """In a row, since the last screen that waited for the participant."""

    def run(self) -> str:
        """Run until the end or a stop, and say which it was."""
        try:
            return self._run()
        except Stop as stop:
            self._note_stop(str(stop), trial_seen=self._presenter.seen)
            return str(stop)
        except OSError as error:
            self._note_stop("could not save", trial_seen=True)
            self._farewell("problem")
            cause = f"({error.strerror}). Make room on the disk"
            if isinstance(error, PermissionError):
                cause = f"as {LOCKED}"
            raise InputError(
                f"{error.filename or self.session.path} could not be saved {cause}, then run the "
                f"same command {'with --resume' if self.session.notes['starts'] else 'again'}. "
                "Earlier answers are safe."
            ) from None

    def _run(self) -> str:
        session, timeline, console = self.session, self.timeline, self.console
        if not session.begun and not session.notes["trials_only"]:
            if console.read(self.screens.consent()) == DECLINE:
                self._farewell("declined")
                return DECLINED
            session.notes["consent"] = self.screens.consent_text
        session.begin(console.display.computer)

        if session.stored:
            console.read(timeline.welcome_back)
            self._run_blocks(timeline.reminder)
        else:
            self._question(timeline.questions_before)
            self._check_participant()
            self._run_blocks(timeline.introduction)
        self._question([*timeline.questions_before, *timeline.questions_after])
        console.read(timeline.debriefing)
        session.end(FINISHED)
        self._farewell("end")
        session.restore()
        return FINISHED

    def _question(self, forms: Sequence[Form]) -> None:
        for form in forms:
            if form.question.name not in self.session.answers:
                self.session.record_answer(form.question, form.fill_in(self.console))

    def _check_participant(self) -> None:
        """Someone who has just answered with the mouse needs no keys."""
        console, keys = self.console, self.timeline.keys
        if keys and not (console.last_answer and console.last_answer.point):
            failed = console.until_done(lambda: console.check_keys(keys))
            self.session.note(key_check={"passed": not failed, "failed": failed})
        for name, pause, questions in self.timeline.checks:
            answers = []
            for screen, shown in questions:
                console.hold(pause.screen, pause.seconds or 0)
                answers.append({"shown": shown, "named": console.ask(screen)})
            passed = all(answer["shown"] == answer["named"] for answer in answers)
            self.session.note(**{name: {"passed": passed, "answers": answers}})

    def _run_blocks(self, pages: Sequence[Screen]) -> None:
        """The pages come before the first trial that is due, if there is one."""
        for block, trial in trials_due(self.timeline.blocks, self.session.stored):
            if block.opening and trial is block.trials[0]:
                pages = [*pages, block.opening]
            elif self._timeouts >= TIMEOUTS_BEFORE_PAUSE:
                pages = [self.screens.message("paused")]
            if pages:
                self.session.note_waiting(not self._presenter.seen)
                self.console.read(self.screens.bound(pages))
                pages, self._timeouts = [], 0
            self.session.note_waiting(False)
            self._run_trial(trial)

    def _run_trial(self, trial: PlannedTrial) -> None:
        """Its rows are stored together, so the disk never holds up a step."""
        presenter, steps = self._presenter, self.session.steps_of(trial)
        taken, rows = self.console.until_done(lambda: presenter.present(steps))
        self.session.record(trial, rows)
        presenter.seen = False
        self._timeouts = self._timeouts + 1 if any(step.timed_out for step in taken) else 0
        presenter.give_feedback(taken[-1].consequence)

    def _farewell(self, name: str) -> None:
        """A last screen, which anything closes."""
        with suppress(Escape, Stop):
            self.console.ask_once(self.screens.farewell(name))

    def _note_stop(self, reason: str, *, trial_seen: bool) -> None:
        """The rows are what counts, so a sidecar that cannot be changed is left as it is."""
        if self.session.notes["starts"]:
            with suppress(OSError):
                self.session.end(reason)
                self.session.note_waiting(not trial_seen)
