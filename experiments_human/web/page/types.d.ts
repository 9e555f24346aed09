// What web/script.py writes to study.js, and what the page uses of jsPsych and JATOS.

declare const STUDY: Study;
declare const jsPsychModule: typeof import("jspsych");
declare const jatos: Jatos;

/** On the lab's stage of 16 by 12, from its middle, with y upward. */
type Point = [x: number, y: number];
/** A place in `Study.screens`. */
type ScreenNumber = number;
type Cells = Record<string, string>;

interface Study {
  id: string;
  format: number;
  notes: Notes;
  /** A session cannot go on under an export that has changed one of these. */
  decisiveSettings: string[];
  blankRow: Cells;
  completionLink: string;
  declineLink: string;
  feedbackSeconds: number;
  timeoutsBeforePause: number;
  doublePress: { seconds: number; distance: number };
  saveLabel: string;
  notices: Record<Notice, [title: string, words: string]>;
  messages: Record<Message, ScreenNumber>;
  consent: ScreenNumber[];
  lists: { name: string; byKeys: Timeline; byTouch: Timeline; keyCheck: KeyCheck }[];
  orders: { list: number; blocks: Block[] }[];
  trials: { cells: Cells; steps: Step[] }[];
  screens: {
    name: string;
    parts: number[];
    choices: number;
    marks: number;
    sound: string | null;
    inTrial: boolean;
  }[];
  /** The part of the stage that the trials use. */
  trialArea: { width: number; top: number; bottom: number };
  parts: (Shape | Lettering | Picture)[];
  outlines: string[];
  choices: Choice[][];
  marks: Mark[][];
}

interface Notes {
  settings: Record<string, unknown>;
  item_file: { sha256: string };
}

type Notice =
  | "loading"
  | "sound_off"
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
  | "paused"
  | "end_offline"
  | "declined_offline"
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

interface Picture {
  position: Point;
  file: string;
  size: number;
}

interface Lettering {
  position: Point;
  colour: string;
  lines: [words: string, leftward: boolean][];
  size: number;
  width: number;
  bold: boolean;
  paragraphs: boolean;
  key: string | null;
}

interface Choice {
  response: string;
  key: string | null;
  centre: Point;
  size: Point;
}

/** A place of the keyboard's marker. `moves` gives the mark that each key leads to. */
interface Mark {
  response: string | null;
  parts: number[];
  moves: Record<string, number>;
}

type KeyCheck = Record<string, [asking: ScreenNumber, missed: ScreenNumber]>;

// The next five are explained in session/timeline.py and screens/steps.py.

interface Timeline {
  questions_before: Question[];
  keys: string[];
  checks: { name: string; pause: Step; questions: [ScreenNumber, right: string][] }[];
  introduction: ScreenNumber[];
  welcome_back: ScreenNumber[];
  reminder: ScreenNumber[];
  questions_after: Question[];
  debriefing: ScreenNumber[];
}

interface Block {
  phase: string;
  opening: ScreenNumber;
  opening_after_pages: ScreenNumber;
  trials: Trial[];
  criterion: { column: string; needed: number } | null;
}

/** `place` is one in `Study.trials`. */
type Trial = [block: number, number: number, place: number];

interface Step {
  screen: ScreenNumber;
  seconds: number | null;
  row: Cells | null;
  consequences: Record<string, Consequence | undefined>;
  listed_in: [times: string, late: string] | null;
  neutral: boolean;
  same_clock: boolean;
  double_seconds: number | null;
  earliest: number;
}

interface Consequence {
  cells: Cells;
  feedback: ScreenNumber | null;
  seconds: number;
  ends_trial: boolean;
}

/** When a screen appeared, and by how many refreshes that was late. */
interface Onset {
  time: number;
  late: number;
  date: Date;
}

/** What happened at a step. Its times count from `start`. */
interface Taken {
  step: Step;
  onset: Onset;
  start: Onset;
  press: Press | null;
  consequence?: Consequence;
  replays: number;
}

interface Question {
  name: string;
  text: string;
  type: "text" | "number" | "choice";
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

/** One line of the data. See docs/reference/session-files.md. */
interface Entry {
  web_event: EventName;
  participant: string;
  [column: string]: unknown;
}

type Host = OnJatos | FromDisk;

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
