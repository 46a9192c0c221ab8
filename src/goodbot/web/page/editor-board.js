// A canvas to draw on, where a finger, a mouse and the keyboard all make the same strokes.

import { add, clamp, color, pointOn, rem } from "./dom.js";
import { inside } from "./editor-room.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/**
 * It shows one `sheet` at a time, which has:
 * - `size`, in its own units with y up, and `step`, by which an arrow key moves
 * - `draw(pen, unit, stroke)`, where `unit` is the length of one rem, and `stroke` is unfinished or null
 * - `finish(stroke, reach)`, and `taps` if a key's press is a whole stroke
 * - `cursorMoved(point, reach)`, and perhaps `grip(point)`, the place at which a key's press takes hold
 */
export class Board {
  #sheet;
  #view = new DOMMatrix();
  #stroke = null;
  /** The pointer that is drawing, or "keys". */
  #drawer = null;
  #cursor = null;
  #frame = 0;
  #observer = new ResizeObserver(() => this.#draw());

  constructor(parent, label) {
    this.canvas = add(parent, "canvas", { tabIndex: 0 });
    this.canvas.setAttribute("role", "application");
    this.canvas.setAttribute("aria-label", label);
    this.#observer.observe(parent);
    const listeners = {
      pointerdown: (event) => this.#press(event),
      pointermove: (event) => this.#drag(event),
      pointerup: (event) => event.pointerId === this.#drawer && this.#finish(),
      pointercancel: (event) => event.pointerId === this.#drawer && this.cancel(),
      keydown: (event) => this.#key(event),
      focus: () => this.redraw(),
      blur: () => (this.#drawer === "keys" ? this.cancel() : this.redraw()),
      contextmenu: (event) => event.preventDefault(),
    };
    for (const [type, listener] of Object.entries(listeners)) this.canvas.addEventListener(type, listener);
  }

  set sheet(sheet) {
    this.#sheet = sheet;
    this.cancel();
  }

  /** Where the keyboard draws: at first near the middle. */
  get cursor() {
    const { size, step } = this.#sheet;
    return inside(this.#cursor ?? size.map((side) => Math.round(side / 2 / step) * step), size);
  }

  set cursor(point) {
    this.#cursor = point;
    this.redraw();
  }

  /** The length of one rem on the sheet, which is also what a fingertip covers. */
  get #unit() {
    return (rem() * devicePixelRatio) / this.#view.a;
  }

  cancel() {
    this.#stroke = this.#drawer = null;
    this.redraw();
  }

  redraw() {
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  destroy() {
    this.#observer.disconnect();
    cancelAnimationFrame(this.#frame);
  }

  #pointOf(event) {
    const { x, y } = pointOn(this.canvas, this.#view, event);
    return inside([x, y], this.#sheet.size);
  }

  #press(event) {
    // A second finger, or the hand that rests beside the first, draws nothing.
    if (event.button !== 0 || (this.#drawer !== null && this.#drawer !== "keys")) return;
    this.#draw();
    this.canvas.setPointerCapture(event.pointerId);
    [this.#drawer, this.#stroke] = [event.pointerId, [this.#pointOf(event)]];
    this.redraw();
  }

  #drag(event) {
    if (event.pointerId !== this.#drawer) return;
    const between = event.getCoalescedEvents?.() ?? [];
    this.#stroke.push(...(between.length ? between : [event]).map((each) => this.#pointOf(each)));
    this.redraw();
  }

  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || typeof this.#drawer === "number") return;
    if (event.key in ARROWS) {
      const step = this.#sheet.step / (event.shiftKey ? 5 : 1);
      this.cursor = this.cursor.map((value, axis) => value + step * ARROWS[event.key][axis]);
      this.#stroke?.push(this.cursor);
      this.#sheet.cursorMoved(this.cursor, this.#unit);
    } else if (event.key === " " || event.key === "Enter") {
      if (!event.repeat) this.#toggle();
    } else if (event.key === "Escape" && this.#stroke) {
      this.cancel();
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }

  #toggle() {
    if (this.#stroke) return this.#finish();
    this.#draw();
    this.cursor = this.#sheet.grip?.(this.cursor) ?? this.cursor;
    [this.#drawer, this.#stroke] = ["keys", [this.cursor]];
    if (this.#sheet.taps) this.#finish();
  }

  #finish() {
    const stroke = this.#stroke;
    this.cancel();
    this.#sheet.finish(stroke, this.#unit);
  }

  #draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    const { canvas } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    if (!width || !height || !this.#sheet) return;
    Object.assign(canvas, { width, height });
    const [wide, high] = this.#sheet.size;
    // The numbers of the scale stand in the border.
    const border = clamp(2.4 * rem() * devicePixelRatio, 0, Math.min(width, height) / 4);
    const scale = Math.min((width - 2 * border) / wide, (height - 1.4 * border) / high);
    this.#view = new DOMMatrix([scale, 0, 0, -scale, (width - scale * wide) / 2, (height + scale * high) / 2 - 0.1 * border]);
    const pen = canvas.getContext("2d");
    pen.setTransform(this.#view);
    pen.lineCap = pen.lineJoin = "round";
    this.#sheet.draw(pen, this.#unit, this.#stroke);
    if (document.activeElement === canvas && document.body.dataset.input === "keyboard") this.#drawCursor(pen);
  }

  #drawCursor(pen) {
    const [[x, y], unit] = [this.cursor, this.#unit];
    pen.beginPath();
    for (const [across, up] of Object.values(ARROWS)) {
      pen.moveTo(x + across * unit * (this.#stroke ? 0 : 0.35), y + up * unit * (this.#stroke ? 0 : 0.35));
      pen.lineTo(x + across * unit, y + up * unit);
    }
    for (const [strokeStyle, width] of [["#fff", 0.4], [color(this.#stroke ? "bad" : "good"), 0.2]]) {
      Object.assign(pen, { strokeStyle, lineWidth: width * unit }).stroke();
    }
  }
}
