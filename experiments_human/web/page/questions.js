// Putting a question to the participant, who types or picks an answer, or skips it.

const LONGEST_NUMBER = 12;
const LONGEST_TEXT = 2000;

/**
 * Unicode has the digits of each script in a row, from 0 to 9.
 * @param {string} digit
 */
function digitValue(digit) {
  const code = digit.codePointAt(0) ?? 0;
  let before = 0;
  while (/\p{Nd}/u.test(String.fromCodePoint(code - before - 1))) before += 1;
  return String(before % 10);
}

/**
 * As `number_in` of stimuli/questionnaire.py, which a test holds it to.
 * @param {string} typed
 */
function numberIn(typed) {
  const digits = typed.trim().replace(/\p{Nd}/gu, digitValue);
  const plain = digits.replace(/[,\u066b]/g, ".");
  const unclear = /^-?[1-9]\d{0,2}\.\d{3}$/.test(plain);
  return !unclear && /^-?\d+(\.\d+)?$/.test(plain) ? plain : null;
}

/**
 * What to store, or nothing if this is no answer to the question.
 * @param {Question} question
 * @param {string} entered
 */
function answerIn({ type, min, max }, entered) {
  if (type !== "number") return entered.normalize("NFC").trim();
  const number = numberIn(entered);
  const value = Number(number);
  return value >= (min ?? value) && value <= (max ?? value) ? number : null;
}

/**
 * @param {Question} question
 * @param {Field} field
 */
function drawField({ type, text, min }, { position, size, width, lines }) {
  const box = document.createElement(type === "number" ? "input" : "textarea");
  if (box instanceof HTMLTextAreaElement) {
    box.rows = lines;
    box.classList.add("paragraphs");
  }
  box.maxLength = type === "number" ? LONGEST_NUMBER : LONGEST_TEXT;
  // Some number pads have no minus sign.
  box.inputMode = type === "number" && (min ?? -1) >= 0 ? "decimal" : "text";
  box.dir = "auto";
  box.autocomplete = "off";
  box.spellcheck = false;
  box.setAttribute("aria-label", text);
  return placed(box, position, { size, width: type === "number" ? 5.3 : width });
}

/**
 * The answer, which is empty if the question is skipped.
 * @param {Display} display
 * @param {Question} question
 * @param {Shelf} shelf It keeps what has been typed over a reload.
 */
async function fillIn(display, question, shelf) {
  const { options, field } = question;
  const box = field && drawField(question, field);
  if (box) {
    box.value = shelf.get(`draft ${question.name}`) ?? "";
    box.addEventListener("input", () => shelf.set(`draft ${question.name}`, box.value));
  }
  let picked = -1;
  await display.show(question.screen);
  for (;;) {
    if (box && !box.isConnected) {
      // From the box, Tab leads to Continue, so that Tab and Enter never drop what was typed.
      const skip = display.element.querySelector("button[value=skip]");
      skip?.before(box);
      if (skip) display.element.append(skip);
      box.focus();
    }
    const press = await display.wait();
    const response = press?.choice?.response;
    const answer = answerIn(question, box?.value ?? options[picked] ?? "");
    if (response === "skip" || (response === "go_on" && answer)) {
      display.presses.lastAnswer = press;
      return response === "skip" ? "" : answer;
    }
    if (response === "go_on") {
      display.update(question.refused);
    } else if (options.length && (response || press?.key === "up" || press?.key === "down")) {
      const moved = press?.key === "down" ? picked + 1 : Math.max(picked, 0) - 1;
      picked = response ? Number(response) : (moved + options.length) % options.length;
      display.update(question.picked[picked]);
    }
  }
}
