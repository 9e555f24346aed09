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
  notes: object;
  blankRow: Record<string, string>;
  completionLink: string;
  declineLink: string;
  fixationSeconds: number;
  timeoutSeconds: number;
  feedbackSeconds: number;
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
  screens: { name: string; parts: number[]; choices: number }[];
  parts: (Shape | Lettering)[];
  outlines: string[];
  choices: Choice[][];
}

type Notice = "too_small" | "unavailable" | "elsewhere";
type Message =
  | "fixation"
  | "practice"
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
  instructions: ScreenNumber[];
  examples: ScreenNumber[];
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
  /** Where this participant's entries wait for a reload. */
  shelf: Shelf;
  /** Whether this person has opened the link again after finishing. */
  finished: boolean;
  /** A place in `Study.orders`, and how it was picked. */
  pickOrder(): Promise<{ order: number; assigned: string }>;
  /** Starts to store the record's entries, both those so far and those to come. */
  follow(record: SessionRecord): void;
  decline(display: Display): Promise<void>;
  finish(display: Display, record: SessionRecord): Promise<void>;
}

type Callback = () => void;

interface Jatos {
  studyCode: string;
  waitSendDataOverlayConfig: object;
  studyResultUuid: string;
  urlQueryParameters?: Record<string, string>;
  batchSession: {
    get(name: string): unknown;
    set(name: string, value: unknown): PromiseLike<unknown>;
  };
  onLoad(callback: Callback): void;
  appendResultData(data: string): PromiseLike<unknown>;
  endStudyAjax(successful: boolean): PromiseLike<unknown>;
  abortStudyAjax(message: string): PromiseLike<unknown>;
}
