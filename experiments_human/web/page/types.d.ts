// What web/script.py writes to study.js, and what the page uses of jsPsych and JATOS.

declare const STUDY: Study;
declare const jsPsychModule: typeof import("jspsych");
declare const jatos: Jatos;

/** On the lab's stage of 16 by 12, from its middle, with y upward. */
type Point = [x: number, y: number];
/** A place in `Study.screens`. */
type ScreenNumber = number;

interface Study {
  id: string;
  format: number;
  notes: Notes;
  blankRow: Record<string, string>;
  completionLink: string;
  declineLink: string;
  fixationSeconds: number;
  timeoutSeconds: number;
  feedbackSeconds: number;
  timeoutsBeforePause: number;
  doublePress: { seconds: number; distance: number };
  saveLabel: string;
  notices: Record<Notice, [title: string, words: string]>;
  messages: Record<Message, ScreenNumber>;
  consent: ScreenNumber[];
  debriefing: ScreenNumber[];
  breaks: ScreenNumber[];
  keyCheck: { key: string; screen: ScreenNumber; missed: ScreenNumber }[];
  questions: Question[];
  lists: List[];
  trials: Trial[];
  orders: { list: number; steps: Step[] }[];
  screens: { name: string; parts: number[]; choices: number; marks: number; inTrial: boolean }[];
  /** The part of the stage that the trials use. */
  trialArea: { width: number; top: number; bottom: number };
  parts: (Shape | Lettering)[];
  outlines: string[];
  choices: Choice[][];
  marks: Mark[][];
  /** For a part that speaks of keys, the parts that a tablet shows in its place. */
  onTablets: Record<number, number[]>;
}

interface Notes {
  settings: Record<string, unknown>;
  item_file: { sha256: string };
}

type Notice =
  | "too_small"
  | "turn"
  | "unavailable"
  | "no_such_list"
  | "elsewhere"
  | "closed"
  | "refused"
  | "full";
type Message =
  | "fixation"
  | "returning"
  | "practice_or_back"
  | "start_or_back"
  | "paused"
  | "end_offline"
  | "declined_offline"
  | "start"
  | "resume"
  | "sending"
  | "unsent"
  | "end"
  | "pilot_end"
  | "declined";

interface Shape {
  position: Point;
  colour: string;
  outline: number;
}

interface Lettering {
  position: Point;
  colour: string;
  lines: [words: string, leftward: boolean][];
  size: number;
  width: number;
  bold: boolean;
  paragraphs: boolean;
}

interface Choice {
  response: string;
  key: string | null;
  centre: Point;
  size: Point;
}

interface List {
  name: string;
  colourCheck: { screen: ScreenNumber; shown: string }[];
  byKeys: Teaching;
  byTouch: Teaching;
}

interface Teaching {
  /** With the examples. */
  introduction: ScreenNumber[];
  instructions: ScreenNumber[];
}

/** A place of the keyboard's marker. `moves` gives the mark that each key leads to. */
interface Mark {
  response: string | null;
  parts: number[];
  moves: Record<string, number>;
}

/** Block 0 is the practice, and `trial` is a place in `Study.trials`. */
type Step = [block: number, number: number, trial: number];

interface Trial {
  cells: Record<string, string>;
  /** Without seconds, a screen stays until a press. */
  leadIn: { screen: ScreenNumber; seconds: number | null }[];
  screen: ScreenNumber;
  /** One for each of the screen's choices. */
  reactions: Reaction[];
  tooSlow: Reaction;
}

interface Reaction {
  screen: ScreenNumber;
  seconds: number;
}

interface Question {
  name: string;
  text: string;
  type: "text" | "number" | "choice";
  when: "before" | "after";
  options: string[];
  min: number | null;
  max: number | null;
  field: Field | null;
  screen: ScreenNumber;
  refused: ScreenNumber;
  /** One for each option. */
  picked: ScreenNumber[];
}

interface Field {
  position: Point;
  size: number;
  width: number;
  lines: number;
}

/** A key, a button or both. Times are in milliseconds, as `performance.now()` gives them. */
interface Press {
  time: number;
  device: string;
  key?: string;
  /** In units of the stage. */
  point?: Point;
  choice?: Choice;
}

type EventName = "start" | "checks" | "trial" | "answer" | "away" | "end";

/** One line of the data. See docs/online.md. */
interface Entry {
  web_event: EventName;
  participant: string;
  [column: string]: unknown;
}

/** Where the page runs: on JATOS, or from disk. */
interface Host {
  name: string;
  /** The UUID under which JATOS's metadata has this opening of the link. */
  run: string;
  /** Whether the researcher is trying the study. */
  pilot: boolean;
  /** Where this participant's entries wait for a reload. */
  shelf: Shelf;
  /** Whether the link says who has opened it. */
  recruited: boolean;
  /** Whether this person has opened the link again after finishing. */
  finished: boolean;
  /** False if the shelf is from an earlier submission on Prolific. */
  sameSubmission: boolean;
  /** Whether Back or a reload led here from a run that is over. */
  cameBack: boolean;
  /** As `listNamed` gives it. */
  list: number | null;
  /** Clears the shelf for a new session. */
  makeRoom(earlier: SessionRecord): void;
  pickOrder(record: SessionRecord): Promise<Assignment>;
  /** From the record's next entry on, stores them all. */
  follow(display: Display, record: SessionRecord): void;
  decline(display: Display, earlier: SessionRecord): Promise<void>;
  finish(display: Display, record: SessionRecord): Promise<void>;
}

/** A place in `Study.orders`, and how it was picked. */
interface Assignment {
  order: number;
  assigned: string;
}

/** With neither `finished` nor `until`, a time on the server, its holder has left. */
interface SeatState {
  list: string;
  finished?: boolean;
  until?: number;
}

type Callback = () => void;

interface Jatos {
  studyCode: string;
  studyResultUuid: string;
  workerType?: string;
  urlQueryParameters?: Record<string, string>;
  batchSessionVersioning: boolean;
  batchSession: {
    getAll(): Record<string, unknown> | undefined;
    set(name: string, value: unknown): PromiseLike<unknown>;
  };
  onLoad(callback: Callback): void;
  appendResultData(data: string): PromiseLike<unknown>;
  /** These two came with JATOS 3.10. Earlier servers have only the deprecated ones below. */
  endStudyWithoutRedirect?(successful: boolean): PromiseLike<unknown>;
  abortStudyWithoutRedirect?(message: string): PromiseLike<unknown>;
  endStudyAjax(successful: boolean): PromiseLike<unknown>;
  abortStudyAjax(message: string): PromiseLike<unknown>;
}
