// A screen of the study as elements. Users' words only ever become text nodes and attributes.

const SVG = "http://www.w3.org/2000/svg";

/**
 * Gives an element its place and size on the stage.
 * @template {HTMLElement | SVGElement} T
 * @param {T} element
 * @param {Point} position
 * @param {{width: number, height?: number, size?: number}} measures
 * @returns {T}
 */
function placed(element, [x, y], measures) {
  element.classList.add("placed");
  for (const [name, value] of Object.entries({ x, y, ...measures })) {
    element.style.setProperty(`--${name}`, String(value));
  }
  return element;
}

/** @param {Shape[]} shapes */
function drawShapes(shapes) {
  const picture = placed(document.createElementNS(SVG, "svg"), [0, 0], { width: 16, height: 12 });
  picture.setAttribute("viewBox", "-8 -6 16 12");
  picture.setAttribute("aria-hidden", "true");
  for (const { position, outline, colour } of shapes) {
    const polygon = picture.appendChild(document.createElementNS(SVG, "polygon"));
    polygon.setAttribute("points", STUDY.outlines[outline]);
    polygon.setAttribute("transform", `translate(${position[0]} ${-position[1]})`);
    polygon.setAttribute("fill", colour);
  }
  return picture;
}

/** @param {Lettering} text */
function drawText({ position, width, size, lines, colour, bold, paragraphs }) {
  const block = placed(document.createElement("div"), position, { width, size });
  block.classList.toggle("paragraphs", paragraphs);
  block.style.color = colour;
  block.style.fontWeight = bold ? "bold" : "normal";
  for (const [words, leftward] of lines) {
    const line = block.appendChild(document.createElement("div"));
    line.dir = leftward ? "rtl" : "ltr";
    line.textContent = words;
  }
  return block;
}

/**
 * A clear button over a choice's area, named after the words that are drawn there.
 * @param {Choice} choice
 * @param {Lettering[]} texts
 */
function drawButton({ response, centre, size: [width, height] }, texts) {
  const button = placed(document.createElement("button"), centre, { width, height });
  const label = texts.find(({ position }) => String(position) === String(centre));
  button.value = response;
  button.setAttribute("aria-label", label?.lines.map(([words]) => words).join(" ") ?? response);
  return button;
}

/** @param {ScreenNumber} number */
function choicesOf(number) {
  return STUDY.choices[STUDY.screens[number].choices];
}

/** @param {ScreenNumber} number */
function drawScreen(number) {
  const parts = STUDY.screens[number].parts.map((part) => STUDY.parts[part]);
  const texts = parts.filter((part) => "lines" in part);
  return [
    drawShapes(parts.filter((part) => "outline" in part)),
    ...texts.map(drawText),
    ...choicesOf(number).map((choice) => drawButton(choice, texts)),
  ];
}

/**
 * Covers the stage with a notice that can be read on any screen, or uncovers it.
 * @param {Notice | null} name
 */
function drawNotice(name) {
  const cover = /** @type {HTMLElement} */ (document.querySelector("aside"));
  cover.hidden = !name;
  cover.replaceChildren();
  for (const [place, words] of (name ? STUDY.notices[name] : []).entries()) {
    const paragraph = cover.appendChild(document.createElement(place ? "p" : "h1"));
    paragraph.dir = "auto";
    paragraph.textContent = words;
  }
}
