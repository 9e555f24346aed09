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

/** @param {Picture} picture */
function drawPicture({ position, file, size }) {
  const image = placed(new Image(), position, { width: size });
  return Object.assign(image, { decoding: "sync", alt: "", src: file });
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

/**
 * Whether a screen begins near the top of the stage, as pages and questions do.
 * @param {ScreenNumber} number
 */
function isReadFromTop(number) {
  return STUDY.screens[number].parts.some((part) => STUDY.parts[part].position[1] > 3.5);
}

/** @param {ScreenNumber} number */
function drawScreen(number) {
  const parts = STUDY.screens[number].parts.map((part) => STUDY.parts[part]);
  const texts = parts.filter((part) => "lines" in part).filter(({ key }) => !(key && isTablet()));
  return [
    drawShapes(parts.filter((part) => "outline" in part)),
    ...parts.filter((part) => "file" in part).map(drawPicture),
    ...texts.map(drawText),
    ...choicesOf(number).map((choice) => drawButton(choice, texts)),
  ];
}

/**
 * Puts the keyboard's marker in its new place.
 * @param {Element} element
 * @param {Mark} mark
 */
function drawMarker(element, { parts }) {
  const marker = drawShapes(parts.map((part) => /** @type {Shape} */ (STUDY.parts[part])));
  marker.classList.add("marker");
  element.querySelector(".marker")?.remove();
  element.append(marker);
}

/**
 * An address that can be read and copied.
 * @param {string} link
 */
function drawLink(link) {
  const text = placed(document.createElement("div"), [0, -2], { width: 14, size: 0.36 });
  text.classList.add("link");
  text.textContent = link;
  text.addEventListener("mousedown", (event) => event.stopPropagation());
  return text;
}

/**
 * Covers the stage with a notice that can be read on any screen, or uncovers it.
 * @param {Notice | null} name
 * @param {Callback} [save]
 */
function drawNotice(name, save) {
  const cover = /** @type {HTMLElement} */ (document.querySelector("aside"));
  /** @type {HTMLElement} */ (document.querySelector("main")).inert = Boolean(name);
  cover.hidden = !name;
  cover.classList.remove("late");
  cover.replaceChildren();
  for (const [place, words] of (name ? STUDY.notices[name] : []).entries()) {
    const paragraph = cover.appendChild(document.createElement(place ? "p" : "h1"));
    paragraph.dir = "auto";
    paragraph.textContent = words;
  }
  if (save) {
    const button = cover.appendChild(document.createElement("button"));
    button.className = "save";
    button.textContent = STUDY.saveLabel;
    button.addEventListener("click", ({ detail }) => detail < 2 && save());
  }
  if (name === "full" && STUDY.completionLink) {
    const link = cover
      .appendChild(document.createElement("p"))
      .appendChild(document.createElement("a"));
    link.href = link.textContent = STUDY.completionLink;
    link.target = "_blank";
  }
}
