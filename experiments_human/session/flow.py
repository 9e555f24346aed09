"""The course of a session, from consent to the closing screen."""

from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise

from experiments_human.paradigms.base import Shown, Stage
from experiments_human.screens.console import Console
from experiments_human.screens.display import Display, Escape, Screen, Stop
from experiments_human.screens.form import Form
from experiments_human.screens.layout import TIMEOUTS_BEFORE_PAUSE
from experiments_human.session.folder import FINISHED
from experiments_human.session.plan import Step
from experiments_human.session.session import Answer, Session
from stimuli.io.errors import InputError
from stimuli.io.writing import LOCKED
from stimuli.questionnaire import AFTER, BEFORE

DECLINED = "consent declined"


class Flow:
    """Takes one participant through whatever is left of their session."""

    def __init__(self, session: Session, display: Display):
        self.session, self.display = session, display
        self.settings = session.settings
        self.paradigm, self.screens = session.paradigm, session.paradigm.screens
        self.console = Console(self.screens, display)
        self._interrupted = session.next_trial_seen
        """Whether the trial that is due may have been seen before."""
        self._timeouts = 0
        """In a row, since the last screen that waited for the participant."""

    def run(self) -> str:
        """Run until the end or a stop, and say which it was."""
        try:
            return self._run()
        except Stop as stop:
            self._note_stop(str(stop), trial_seen=self._interrupted)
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
        session = self.session
        resumed, guided = session.begun, not session.notes["trials_only"]
        if guided and not resumed:
            if self.console.read(self.screens.consent()) == "decline":
                self._farewell("declined")
                return DECLINED
            session.notes["consent"] = self.screens.consent_text
        session.begin(self.display.computer)

        if guided and session.remaining == session.plan:
            self._question(BEFORE)
            self._check_participant()
            self._instruct(self.paradigm.introduction(session.items))
        elif guided and session.remaining:
            self.console.ask(self.screens.message("resume"))
            self._instruct(self.screens.pages("instructions", self.paradigm.task(session.items)))
        elif guided:
            self.console.ask(self.screens.message("resume"))

        session.note_waiting(False)
        previous = None
        for step in session.remaining:
            if previous and step.block != previous.block:
                self._wait_at(self._after_block(previous.block))
            elif self._timeouts >= TIMEOUTS_BEFORE_PAUSE:
                self._wait_at(self.screens.message("paused"))
            self._run_trial(step)
            previous = step
        self._question(BEFORE, AFTER)
        if guided:
            self.console.read(self.screens.pages("debriefing", self.settings.debriefing))
        session.end(FINISHED)
        self._farewell("end")
        session.restore()
        return FINISHED

    def _check_participant(self) -> None:
        """Someone who has just answered with the mouse needs no keys."""
        session, paradigm, console = self.session, self.paradigm, self.console
        keys = list(paradigm.answer_keys.values())
        if keys and not (console.last_answer and console.last_answer.point):
            failed = console.until_done(lambda: console.check_keys(keys))
            session.note(key_check={"passed": not failed, "failed": failed})
        session.note(**paradigm.check_participant(console, session.items, session.path.name))

    def _instruct(self, pages: list[Screen]) -> None:
        """There is also a way back from the screen that announces the first trial."""
        step = self.session.remaining[0]
        if step.number == 1:
            pages = [*pages, self.screens.message("start" if step.block else "practice")]
        self.console.read(self.screens.bound(pages))

    def _wait_at(self, screen: Screen) -> None:
        self.session.note_waiting(True)
        self.console.ask(screen)
        self.session.note_waiting(False)
        self._timeouts = 0

    def _question(self, *when: str) -> None:
        for question in self.session.unasked:
            if question.when in when:
                together = [q for q in self.settings.questions if q.when == question.when]
                form = Form(self.screens, question, together.index(question) + 1, len(together))
                self.session.record_answer(question, form.fill_in(self.console))

    def _after_block(self, block: int) -> Screen:
        if block == 0:
            return self.screens.message("start")
        return self.screens.message("break", done=block, total=self.session.plan[-1].block)

    def _run_trial(self, step: Step) -> None:
        answer = self.console.until_done(lambda: self._present(step))
        self.session.record(answer, interrupted=self._interrupted)
        self._interrupted = False
        self._timeouts = self._timeouts + 1 if answer.response is None else 0
        screen, seconds = self.paradigm.reaction(step.item, step.phase, answer.response)
        if seconds:
            self.console.hold(screen, seconds)

    def _present(self, step: Step) -> Answer:
        """The cross, the lead-in and the screen to answer, each due when the last one ends."""
        display, paradigm = self.display, self.paradigm
        name = f"{step.phase} {step.number}: {paradigm.describe(step.item)}"
        screen = paradigm.trial(step.item, name)
        stages = [*paradigm.lead_in(step.item), Stage(screen, None)]
        due = display.show(self.screens.fixation()) + self.settings.fixation_seconds
        onset, late = self._show(stages[0].screen, due)
        try:
            shown: list[Shown] = []
            for stage, following in pairwise(stages):
                if shown and stage.seconds is None:
                    self.console.last_answer = None  # Reading on is as quick as a double press.
                end = self._end_of(stage, onset)
                paced = stage.seconds is not None
                next_onset, next_late = self._show(following.screen, end if paced else None)
                seconds = (next_onset if paced else end) - onset
                shown.append(Shown(stage.screen, seconds, paced and bool(late or next_late)))
                onset, late = next_onset, next_late
            answer = Answer(datetime.now(UTC), late, measures=paradigm.measures(shown))
            limit = self.settings.timeout_seconds
            chosen = self.console.choose(screen, onset + limit if limit else None)
        except (Escape, Stop):
            self._interrupted = True
            raise
        if chosen is None:
            return answer
        response, press = chosen
        device = "keyboard" if press.key else "mouse"
        return answer._replace(response=response, rt=press.time - onset, device=device)

    def _end_of(self, stage: Stage, onset: float) -> float:
        """A whole number of refreshes after the onset, or else the time of the press."""
        if stage.seconds is not None:
            refresh = self.display.frame_seconds
            return onset + max(1, round(stage.seconds / refresh)) * refresh
        pressed = self.console.choose(stage.screen)
        assert pressed, "there is no time limit"
        return pressed[1].time

    def _show(self, screen: Screen, due: float | None) -> tuple[float, int]:
        """The screen's onset, and by how many refreshes that was late."""
        onset = self.display.show(screen, at=due)
        late = 0 if due is None else round((onset - due) / self.display.frame_seconds)
        return onset, max(0, late)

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
