// Draws a room in meters, with y up, on a canvas that is already scaled that way.
// `unit` is the length of one rem of the screen, so that marks keep their size in any room.

import { drawLamp } from "./bodies.js";
import { color } from "./dom.js";
import { between, centimeters, distance, ends, gridStep } from "./editor-room.js";
import { joiningReach } from "./editor-tape.js";
import { disc, drawRobot } from "./robot.js";

const BLACK = "#232937";
const TAPE_WIDTH = 0.019;
const BALL_RADIUS = 0.03;

const rectangle = ([x1, y1, x2, y2]) => [x1, y1, x2 - x1, y2 - y1];

export function line(pen, points, strokeStyle, lineWidth, closed = false) {
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
  if (closed) pen.closePath();
  Object.assign(pen, { strokeStyle, lineWidth }).stroke();
}

/** Upright words around a point, on a dark label unless they are `plain`. */
export function write(pen, text, [x, y], unit, { plain = false, align = "center" } = {}) {
  pen.save();
  pen.translate(x, y);
  // Browsers round very small fonts, so the text is set at 16 pixels a rem and scaled.
  pen.scale(unit / 16, -unit / 16);
  Object.assign(pen, { font: `${plain ? "13" : "600 15"}px system-ui, sans-serif`, textAlign: align, textBaseline: "middle" });
  if (!plain) {
    const half = pen.measureText(text).width / 2 + 8;
    pen.beginPath();
    pen.roundRect(-half, -13, 2 * half, 25, 8);
    Object.assign(pen, { fillStyle: color("ink") }).fill();
  }
  Object.assign(pen, { fillStyle: plain ? color("soft") : "#fff" }).fillText(text, 0, 0);
  pen.restore();
}

/** A picture whose top row is first, over a sheet of some size. */
export function cover(pen, picture, [width, height]) {
  pen.save();
  pen.scale(1, -1);
  pen.drawImage(picture, 0, -height, width, height);
  pen.restore();
}

/** `mat` is its straightened photo, and `found` the line that the server found in it. */
export function drawRoom(pen, room, unit, { mat, found, grid = false } = {}) {
  const box = [0, 0, ...room.size];
  const fill = (spans, fillStyle) => spans.forEach((span) => Object.assign(pen, { fillStyle }).fillRect(...rectangle(span)));
  Object.assign(pen, { strokeStyle: room.photo ? color("line") : color("wall"), lineWidth: 0.7 * unit }).strokeRect(...box);
  fill([box], "#fff");
  if (mat) cover(pen, mat, room.size);
  if (grid) drawGrid(pen, room, unit);
  fill(room.patches, BLACK);
  for (const { points, closed } of room.tape) line(pen, points, BLACK, Math.max(TAPE_WIDTH, 0.2 * unit), closed);
  for (const at of room.lamps) {
    const glow = pen.createRadialGradient(...at, 0, ...at, 0.65);
    [0.6, 0.3, 0.13, 0.04, 0].forEach((alpha, index) => glow.addColorStop(index / 4, `rgb(255 205 70 / ${alpha})`));
    fill([box], glow);
  }
  if (found) {
    line(pen, found.points, "#fff", 0.36 * unit, found.closed);
    line(pen, found.points, color("trail"), 0.22 * unit, found.closed);
  }
  fill(room.boxes, color("wall"));
  for (const wall of room.walls) line(pen, ends(wall), color("wall"), 0.4 * unit);
  for (const at of room.lamps) drawLamp(pen, ...at, 0.44 * unit);
  for (const at of room.balls) {
    const radius = Math.max(BALL_RADIUS, 0.45 * unit);
    disc(pen, ...at, radius + 0.1 * unit, "#fff");
    disc(pen, ...at, radius, "#e0457b");
  }
  if (room.start) {
    const [x, y] = room.start.at;
    drawRobot(pen, { body: { radius: Math.max(0.05, 0.8 * unit) }, sensors: {} }, { x, y, heading: room.start.heading });
  }
}

function drawGrid(pen, room, unit) {
  const [[width, height], step] = [room.size, gridStep(room)];
  const every = [1, 2, 5, 10].find((count) => count * step > 3.6 * unit) ?? 10;
  room.size.forEach((side, axis) => {
    for (let count = 0; count * step < side + 1e-9; count++) {
      const [at, isNumbered] = [count * step, count % every === 0];
      line(pen, axis ? [[0, at], [width, at]] : [[at, 0], [at, height]], isNumbered ? "#7d879e66" : "#7d879e30", unit / 16);
      if (!isNumbered || (axis && !count)) continue;
      if (axis) write(pen, centimeters(at), [-0.6 * unit, at], unit, { plain: true, align: "right" });
      else write(pen, `${centimeters(at)} cm`, [at, -1.1 * unit], unit, { plain: true });
    }
  });
}

/** The size of a wall, a box or a patch that is being drawn. */
export function drawMeasure(pen, kind, span, unit) {
  const [from, to] = ends(span);
  const lengths = kind === "walls" ? [distance(from, to)] : from.map((value, axis) => Math.abs(to[axis] - value));
  write(pen, `${lengths.map((meters) => Math.round(100 * meters)).join(" × ")} cm`, between(from, to, 0.5), unit);
}

/** A ring around each end that tape would join. It fills when the stroke is in it. */
export function drawLooseEnds(pen, { tape }, stroke, unit) {
  const loose = tape.filter(({ closed }) => !closed).flatMap(({ points }) => [points[0], points.at(-1)]);
  const radius = joiningReach(unit);
  for (const end of stroke ? [...loose, stroke[0]] : loose) {
    disc(pen, ...end, radius, stroke && distance(end, stroke.at(-1)) <= radius ? "#1766e044" : "transparent");
    Object.assign(pen, { strokeStyle: color("good"), lineWidth: 0.08 * unit }).stroke();
  }
}
