// Choosing one of several things, such as a room by its picture. They are radio buttons underneath.

import { ask } from "./ask.js";
import { add, same } from "./dom.js";
import { roomPicture } from "./editor.js";

/** Add a choice to a group. Returns its label, for more to be put in it. */
export function addChoice(group, value, words, checked) {
  const label = add(group, "label", { className: "tool choice" });
  add(label, "input", { type: "radio", name: group.id, value, checked });
  add(label, "span", { textContent: words });
  return label;
}

export const chosenIn = (group) => group.querySelector(":checked")?.value;

export class Shelf {
  #element;
  #base;
  #rooms = [];
  #drawings = new Map();

  /** `base` is the address of the workspace whose rooms it shows. */
  constructor(element, base = "") {
    this.#element = element;
    this.#base = base;
  }

  /** The entry of the list that is chosen. */
  get chosen() {
    return this.#rooms.find(({ id }) => id === chosenIn(this.#element));
  }

  photoUrl = (name) => `${this.#base}photos/${name}`;

  /** A room's JSON, which is fetched once for each time that it was saved. */
  drawingOf({ id, saves }) {
    const key = `${id} ${saves}`;
    if (!this.#drawings.has(key)) {
      const drawing = ask(`${this.#base}rooms/${id}`);
      drawing.catch(() => this.#drawings.delete(key));
      this.#drawings.set(key, drawing);
    }
    return this.#drawings.get(key);
  }

  /** Show a list of rooms, with the one of the id `wanted` chosen if it is there. */
  show(rooms, wanted = this.chosen?.id) {
    if (same(rooms, this.#rooms) && wanted === this.chosen?.id) return;
    this.#rooms = rooms;
    const chosen = rooms.find(({ id }) => id === wanted) ?? rooms[0];
    this.#element.replaceChildren();
    for (const room of rooms) {
      const label = addChoice(this.#element, room.id, room.name, room === chosen);
      const frame = add(label, "div", { className: "picture" });
      if (room.handed_out) add(label, "em", { textContent: "Handed out" });
      this.drawingOf(room).then((drawing) => frame.append(roomPicture(drawing, this.photoUrl)), () => {});
    }
  }
}
