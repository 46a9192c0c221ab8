// The room editor. The page around it stores rooms and photos, through the callbacks that it gives.

import { choose, clamp, keyOf, same, say, tell } from "./dom.js";
import { Board } from "./editor-board.js";
import { buildForm } from "./editor-form.js";
import { FIRST_CORNERS, Marking, isMat, loadPhoto, straightened } from "./editor-photo.js";
import { drawLooseEnds, drawMeasure, drawRoom } from "./editor-picture.js";
import { KINDS, MOST, SIDES, centimeters, cleared, gridStep, resized, thingAt, toMillimeter, whole } from "./editor-room.js";
import { TOOLS } from "./editor-tools.js";

const MOST_UNDOS = 200;
const THUMBNAIL_WIDTH = 480;
const MARKING_HELP = "Move the four rings to the corners of your mat, and type its real width and height.";

/**
 * Fill `element` with an editor of `room`, which may be null. The host's callbacks are
 * `save(room)`, `uploadPhoto(file)` for the photo's name, `photoUrl(name)` and `findLine(room)`.
 * All but `photoUrl` are async, and the message of an error that they throw is shown.
 */
export function mountEditor(element, { room, ...host }) {
  return new Editor(element, whole(room), host);
}

/** A small picture of a room, as wide as the element that it is put in. */
export function roomPicture(room, photoUrl) {
  const [wide, high] = room.size;
  const canvas = Object.assign(document.createElement("canvas"), { className: "room-picture", width: THUMBNAIL_WIDTH, height: 0.75 * THUMBNAIL_WIDTH });
  const scale = 0.94 * Math.min(canvas.width / wide, canvas.height / high);
  const pen = Object.assign(canvas.getContext("2d"), { lineCap: "round", lineJoin: "round" });
  pen.setTransform(scale, 0, 0, -scale, (canvas.width - scale * wide) / 2, (canvas.height + scale * high) / 2);
  const draw = (mat) => drawRoom(pen, whole(room), THUMBNAIL_WIDTH / 28 / scale, { mat });
  draw();
  // Without its photo it is still a picture of the room.
  if (room.photo) loadPhoto(photoUrl(room.photo.name)).then((photo) => draw(straightened(photo, room.photo.corners, THUMBNAIL_WIDTH)), () => {});
  return canvas;
}

class Editor {
  #host;
  #form;
  #board;
  #room;
  #saved;
  #past = [];
  #future = [];
  #tool = "tape";
  /** The straightened photo as {of, canvas}, and the line that was found as {of, line}. */
  #mat = {};
  #found = {};
  /** The sheet for a photo's corners, while they are being marked. */
  #marking = null;
  #isBusy = false;

  constructor(element, room, host) {
    const form = (this.#form = buildForm(element));
    [this.#host, this.#room] = [host, room];
    this.#board = new Board(form.stage, "The room. Arrow keys move, and Space starts and ends a stroke.");
    form.name.value = room.name;
    this.#saved = this.room;
    this.#listen(form);
    this.#show();
  }

  get room() {
    return { ...this.#room, name: this.#form.name.value };
  }

  get unsaved() {
    return !same(this.room, this.#saved) || Boolean(this.#marking);
  }

  destroy() {
    this.#board.destroy();
    this.#form.root.remove();
  }

  #listen(form) {
    for (const tool of form.tools) tool.onclick = (event) => this.#pick(tool.value, !event.detail);
    for (const side of form.sides) side.onchange = () => this.#resize();
    form.undo.onclick = () => this.#step(this.#past, this.#future);
    form.redo.onclick = () => this.#step(this.#future, this.#past);
    form.clear.onclick = () => this.#change(cleared(this.#room), "The room is empty. Undo brings everything back.");
    form.photo.onclick = () => (this.#room.photo ? this.#wait("Opening the photo…", () => this.#mark(this.#room.photo)) : form.file.click());
    form.another.onclick = () => form.file.click();
    form.file.onchange = () => this.#upload(form.file.files[0]);
    form.remove.onclick = () => this.#endMarking(null);
    form.done.onclick = () => this.#acceptCorners();
    form.check.onclick = () => this.#findLine();
    form.save.onclick = () => this.#save();
    form.root.ondragover = (event) => event.preventDefault();
    form.root.ondrop = (event) => {
      event.preventDefault();
      this.#upload(event.dataTransfer.files[0]);
    };
    form.root.onkeydown = (event) => this.#shortcut(event);
  }

  #shortcut(event) {
    if (event.target.matches("input") || this.#marking || event.altKey) return;
    const [key, form] = [keyOf(event), this.#form];
    const buttons = event.ctrlKey || event.metaKey ? { z: event.shiftKey ? form.redo : form.undo, y: form.redo } : { [key]: form.tools[key - 1] };
    if (!buttons[key]) return;
    event.preventDefault();
    event.stopPropagation();
    buttons[key].click();
  }

  #pick(tool, byKeyboard) {
    this.#tool = tool;
    this.#show();
    if (byKeyboard) this.#board.canvas.focus();
  }

  /** Bring every part up to date. Without a `message`, it says what to do next. */
  #show(message) {
    const [form, room, tool] = [this.#form, this.#room, TOOLS[this.#tool]];
    form.root.dataset.mode = this.#marking ? "marking" : "drawing";
    choose(form.tools, ({ value }) => value === this.#tool);
    form.sides.forEach((side, axis) => (side.value = centimeters(room.size[axis])));
    // A button that is truly disabled would drop the keyboard's focus.
    form.undo.setAttribute("aria-disabled", !this.#past.length);
    form.redo.setAttribute("aria-disabled", !this.#future.length);
    say(form.photo.lastChild, room.photo ? "Change the photo" : "Add a photo");
    const space = this.#marking ? "takes the nearest ring, and lets go" : tool.taps ? "does it" : "starts, and Space again ends";
    say(form.keys, `Arrows move, with Shift by less. Space ${space}.`);
    this.#tell(message ?? (this.#marking ? MARKING_HELP : tool.help));
    this.#board.sheet = this.#marking ?? this.#sheet(room, tool);
    if (room.photo && this.#mat.of !== room.photo) this.#straighten(room.photo);
  }

  #tell(text, isError) {
    tell(this.#form.message, text, isError);
  }

  #sheet(room, tool) {
    return {
      size: room.size,
      step: gridStep(room) / 2,
      taps: tool.taps,
      draw: (pen, unit, stroke) => {
        const shown = stroke ? (tool.preview ?? tool.use)(room, stroke, unit) : room;
        const mat = this.#mat.of === room.photo && this.#mat.canvas;
        drawRoom(pen, shown, unit, { mat, found: this.#found.of === shown && this.#found.line, grid: true });
        if (tool === TOOLS.tape) drawLooseEnds(pen, room, stroke, unit);
        if (tool.measures && shown !== room) drawMeasure(pen, tool.measures, shown[tool.measures].at(-1), unit);
      },
      finish: (stroke, reach) => this.#change(tool.use(room, stroke, reach)),
      cursorMoved: (point, reach) => {
        const here = KINDS[thingAt(room, point, reach)?.kind]?.name;
        say(this.#form.spoken, `${centimeters(point[0])} cm across, ${centimeters(point[1])} cm up${here ? `: ${here}` : ""}`);
      },
    };
  }

  #change(room, message) {
    const full = Object.keys(MOST).find((kind) => room[kind].length > MOST[kind]);
    if (full) return this.#tell(`A room can have ${MOST[full]} ${full === "tape" ? "strips of tape" : full}. Erase one first.`, true);
    if (!same(room, this.#room)) {
      [this.#past, this.#future] = [[...this.#past.slice(1 - MOST_UNDOS), this.#room], []];
      const isNewLoop = this.#tool === "tape" && room.tape.at(-1)?.closed && !this.#room.tape.some((strip) => strip === room.tape.at(-1));
      if (isNewLoop) message ??= "The tape is a loop.";
      this.#room = room;
    }
    this.#show(message);
  }

  #step(from, to) {
    if (!from.length) return;
    to.push(this.#room);
    this.#room = from.pop();
    this.#show();
  }

  #resize() {
    const typed = this.#form.sides.map((side, axis) => toMillimeter(side.valueAsNumber / 100) || this.#room.size[axis]);
    // A slip, such as meters for centimeters, must not squeeze the drawing.
    const size = typed.map((side, axis) => (side === clamp(side, ...SIDES) ? side : this.#room.size[axis]));
    this.#change(resized(this.#room, size), this.#marking ? MARKING_HELP : `The room is ${size.map(centimeters).join(" by ")} cm.`);
    if (!same(size, typed)) this.#tell(`A side can be from ${SIDES.map(centimeters).join(" to ")} cm long.`, true);
  }

  /** Do one slow thing at a time, and show what went wrong. */
  async #wait(message, work) {
    if (this.#isBusy) return;
    this.#form.root.setAttribute("aria-busy", (this.#isBusy = true));
    this.#tell(message);
    try {
      await work();
    } catch (error) {
      this.#tell(error.message, true);
    } finally {
      this.#form.root.setAttribute("aria-busy", (this.#isBusy = false));
    }
  }

  #save() {
    const { room } = this;
    this.#wait("Saving…", async () => {
      await this.#host.save(room);
      this.#saved = room;
      this.#tell("Saved.");
    });
  }

  #findLine() {
    const room = this.#room;
    this.#wait("Looking for the line…", async () => {
      const line = await this.#host.findLine(this.room);
      if (room !== this.#room) return;
      this.#found = { of: room, line };
      this.#board.redraw();
      const kind = `${line.closed ? "a loop" : "an open line"} of ${line.length.toFixed(1)} m`;
      // The tape's width gives away a size that was typed wrong, or not at all.
      const scale = room.photo ? ` If your tape is not about ${Math.round(1000 * line.width)} mm wide, check the size.` : "";
      this.#tell(`The robot will follow the purple line: ${kind}.${scale}`);
    });
  }

  #upload(file) {
    if (!file) return;
    this.#wait("Sending the photo…", async () => this.#mark({ name: await this.#host.uploadPhoto(file), corners: FIRST_CORNERS }));
    // Otherwise the same file could not be chosen again.
    this.#form.file.value = "";
  }

  async #mark(photo) {
    const image = await loadPhoto(this.#host.photoUrl(photo.name));
    this.#marking = new Marking(image, photo, () => this.#room.size, (text) => say(this.#form.spoken, text));
    this.#show();
    this.#board.cursor = this.#marking.points[0];
    this.#board.canvas.focus();
  }

  #acceptCorners() {
    if (this.#isBusy) return;
    const { name, corners } = this.#marking;
    if (!isMat(corners)) return this.#tell("The rings must go around the mat, well apart, with no sides that cross.", true);
    this.#endMarking({ name, corners });
    this.#findLine();
  }

  #endMarking(photo) {
    this.#marking = this.#board.cursor = null;
    this.#change({ ...this.#room, photo });
    this.#form.photo.focus();
  }

  async #straighten(photo) {
    const mat = (this.#mat = { of: photo });
    try {
      mat.canvas = straightened(await loadPhoto(this.#host.photoUrl(photo.name)), photo.corners);
      this.#board.redraw();
    } catch (error) {
      this.#tell(error.message, true);
    }
  }
}
