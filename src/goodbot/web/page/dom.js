// Text always goes in as text, never as markup: names come from people's task files.

export const byId = (id) => document.getElementById(id);
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
export const spaced = (name) => name.replaceAll("_", " ");
export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

// Reading a computed style in the middle of a frame makes the browser work out all styles again.
const rootStyle = getComputedStyle(document.documentElement);
const colors = {};
let fontSize;
addEventListener("resize", () => (fontSize = undefined));

export const color = (name) => (colors[name] ??= rootStyle.getPropertyValue(`--${name}`));
export const rem = () => (fontSize ??= parseFloat(rootStyle.fontSize));
export const smallText = () => 0.8 * rem();
export const calm = matchMedia("(prefers-reduced-motion: reduce)");

/** Set an element's text, and leave it alone if that is unchanged, so a screen reader stays quiet. */
export function say(element, text) {
  if (element.textContent !== String(text)) element.textContent = text;
}

/** Add an SVG element to `parent`. */
export function shape(parent, tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

export function minutes(seconds) {
  const whole = Math.floor(seconds);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** Add an HTML element to `parent`. */
export function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

/** Add a button with some words to `parent`. */
export function addButton(parent, words, onclick) {
  const button = add(parent, "button", { type: "button", className: "tool", onclick });
  add(button, "span", { textContent: words });
  return button;
}

/** Show which of an element's buttons is the chosen one. */
export function choose(buttons, isChosen) {
  [...buttons].forEach((button, index) => button.setAttribute("aria-pressed", isChosen(button, index)));
}

/** Put a message in a line that is kept for them. */
export function tell(element, text, isError = false) {
  say(element, text);
  element.classList.toggle("error", isError);
}

let toastTimer;

/** Say something for a few seconds, in the place that the page keeps free for it. */
export function toast(text, { error = false, seconds = error ? 5 : 3 } = {}) {
  byId("toast").replaceChildren(); // So that a screen reader repeats it.
  tell(byId("toast"), text, error);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), seconds * 1000);
}

export const complain = ({ message }) => toast(message, { error: true });

/** The point under a pointer or a touch, on a canvas that is drawn through the matrix `view`. */
export function pointOn(canvas, view, { clientX, clientY }) {
  const box = canvas.getBoundingClientRect();
  return view.inverse().transformPoint({ x: (clientX - box.left) * devicePixelRatio, y: (clientY - box.top) * devicePixelRatio });
}

/** On a keyboard of another alphabet, a letter is the one in its place on an English keyboard. */
export function keyOf({ key = "", code }) {
  if (key.length !== 1) return key;
  return (key > "~" && code.startsWith("Key") ? code.at(-1) : key).toLowerCase();
}

const noteInput = (device) => (document.body.dataset.input = device);
noteInput(matchMedia("(pointer: coarse)").matches ? "touch" : "mouse");
addEventListener("pointerdown", (event) => noteInput(event.pointerType === "mouse" ? "mouse" : "touch"), true);
addEventListener("keydown", (event) => event.target.matches("input") || noteInput("keyboard"), true);
