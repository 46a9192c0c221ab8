// The big picture: the room, drawn once, and over it every body, the robot's trail and each press.

import { drawBody, drawGlow, drawLamp, drawTarget, poseOf } from "./bodies.js";
import { calm, clamp, color, pointOn, rem, smallText, spaced } from "./dom.js";
import { describeReading } from "./senses.js";
import { bodyRadius, disc, level } from "./robot.js";

const BURST_SECONDS = 0.7;
const TRAIL_PIECES = 12;

const tint = (value) => color(value > 0 ? "good" : "bad");

export class Stage {
  /** The pose of what the person is carrying, or null. Its `other` is there if that is not the robot. */
  carried = null;
  /** Where the keyboard has sent the things that follow the mouse, or null. */
  aim = null;
  /** The lesson's latest presses as [second, value]. */
  marks = [];
  /** Whether the robot is only trying something. */
  trying = false;
  #scene;
  #canvas;
  #pen;
  #floorAddress;
  #room = document.createElement("canvas");
  #floor = new Image();
  #drawn;
  #view = new DOMMatrix();
  #burst = { value: 0, began: -Infinity };

  /** The canvas fills its parent. `floorAddress()` says where the floor's picture is. */
  constructor(canvas, floorAddress) {
    this.#canvas = canvas;
    // One opaque canvas, pixel for pixel, is the least work for a computer with no graphics card.
    this.#pen = canvas.getContext("2d", { alpha: false });
    this.#floorAddress = floorAddress;
    this.#floor.onload = () => this.#fit();
    new ResizeObserver(() => this.#fit()).observe(canvas.parentElement);
  }

  set scene(scene) {
    this.#scene = scene;
    if (scene.arena) {
      const [left, bottom, right, top] = scene.arena.view;
      this.#canvas.parentElement.style.setProperty("--shape", (right - left) / (top - bottom));
      this.#floor.src = this.#floorAddress();
    }
    this.#fit();
  }

  /** The point in the room, in meters, under a pointer event or touch. */
  pointAt(event) {
    return pointOn(this.#canvas, this.#view, event);
  }

  /** The meters that one rem of the screen covers. */
  get remInMeters() {
    return (rem() * devicePixelRatio) / this.#view.a;
  }

  burst(value) {
    this.#burst = { value, began: performance.now() };
  }

  draw(playback, signals) {
    // A paused lesson should let a laptop rest.
    const bursting = performance.now() - this.#burst.began < 1000 * BURST_SECONDS;
    const picture = JSON.stringify([playback.time.toFixed(3), this.carried, this.aim, this.marks.at(-1), this.trying, bursting]);
    const latest = playback.samples.at(-1);
    if (picture === this.#drawn?.picture && latest === this.#drawn.latest && !bursting) return;
    this.#drawn = { picture, latest };
    const pen = this.#clear();
    const others = this.#scene.others.map((other) => ({ ...other, pose: poseOf(other, signals) }));
    if (this.#scene.arena) {
      pen.setTransform(this.#view);
      this.#drawGlows(pen, [{ ...this.#scene, pose: signals }, ...others]);
      this.#drawTrail(playback, signals);
    } else {
      this.#drawReadings(playback);
      pen.setTransform(this.#view);
      signals = { ...signals, x: 0, y: 0, heading: 90 };
    }
    const robot = { ...this.#scene, name: undefined, is_robot: true, pose: signals };
    const size = this.remInMeters;
    for (const each of [robot, ...others]) {
      pen.globalAlpha = this.carried && this.carried.other?.name === each.name ? 0.3 : 1;
      drawBody(pen, each, size);
    }
    pen.globalAlpha = 1;
    if (this.carried) drawBody(pen, { ...(this.carried.other ?? robot), pose: this.carried }, size);
    if (this.aim) drawTarget(pen, this.aim.x, this.aim.y, 0.3 * size, color("trail"));
    if (this.trying) this.#drawDoubt(signals);
    this.#drawBurst(signals);
  }

  /** Draw a contest in place of one robot: bodies as `drawBody` takes them. A robot's `name` is written over it. */
  drawField(bodies) {
    const pen = this.#clear();
    pen.setTransform(this.#view);
    this.#drawGlows(pen, bodies);
    for (const each of bodies) drawBody(pen, each, this.remInMeters);
    const robots = bodies.filter(({ name, is_robot = true }) => name && is_robot);
    pen.resetTransform();
    const size = rem() * devicePixelRatio;
    Object.assign(pen, { font: `700 ${size}px system-ui`, textAlign: "center", textBaseline: "bottom", lineJoin: "round" });
    Object.assign(pen, { lineWidth: 0.3 * size, strokeStyle: "#fff", fillStyle: color("ink") });
    for (const { body, pose, name } of robots) {
      const { x, y } = this.#view.transformPoint({ x: pose.x, y: pose.y + bodyRadius(body) });
      pen.strokeText(name, x, y);
      pen.fillText(name, x, y);
    }
  }

  #drawGlows(pen, bodies) {
    const lit = bodies.filter(({ lamp }) => lamp);
    if (!lit.length) return;
    const [left, bottom, right, top] = this.#scene.arena.bounds;
    pen.save();
    pen.beginPath();
    pen.rect(left, bottom, right - left, top - bottom);
    pen.clip();
    // Many lamps get small glows, which are quicker to draw and can be told apart.
    for (const { lamp, pose } of lit) drawGlow(pen, pose.x, pose.y, lamp.half_distance / Math.sqrt(lit.length));
    pen.restore();
  }

  #clear() {
    this.#pen.resetTransform();
    this.#pen.globalAlpha = 1;
    this.#pen.drawImage(this.#room, 0, 0);
    return this.#pen;
  }

  #fit() {
    if (!this.#scene) return;
    this.#drawn = null;
    const { clientWidth, clientHeight } = this.#canvas.parentElement;
    const [width, height] = [clientWidth, clientHeight].map((size) => Math.round(size * devicePixelRatio));
    if (!width || !height) return;
    for (const canvas of [this.#room, this.#canvas]) Object.assign(canvas, { width, height });
    this.#canvas.style.width = `${width / devicePixelRatio}px`;
    const pen = this.#room.getContext("2d", { alpha: false });
    pen.fillStyle = color("page");
    pen.fillRect(0, 0, width, height);
    const border = Math.min(0.5 * rem() * devicePixelRatio, width / 50);
    if (!this.#scene.arena) {
      const scale = Math.min(width / 14, height / 7) / bodyRadius(this.#scene.body);
      this.#view = new DOMMatrix([scale, 0, 0, -scale, width * 0.17, height * 0.55]);
      pen.roundRect(0, 0, width, height, 2 * border);
      pen.fillStyle = color("card");
      pen.fill();
      return;
    }
    const [left, bottom, right, top] = this.#scene.arena.view;
    const scale = Math.min((width - 2 * border) / (right - left), (height - 2 * border) / (top - bottom));
    const shift = [(width - scale * (left + right)) / 2, (height + scale * (bottom + top)) / 2];
    this.#view = new DOMMatrix([scale, 0, 0, -scale, ...shift]);
    pen.setTransform(this.#view);
    this.#drawRoom(pen, border / scale);
  }

  #drawRoom(pen, border) {
    const { bounds, walls, obstacles, lights, target } = this.#scene.arena;
    const [left, bottom, right, top] = bounds;
    const box = [left, bottom, right - left, top - bottom];
    pen.lineCap = pen.lineJoin = "round";
    pen.strokeStyle = color("wall");
    pen.lineWidth = 2 * border;
    pen.strokeRect(...box);
    if (this.#floor.complete && this.#floor.naturalWidth) pen.drawImage(this.#floor, ...box);
    this.#drawGlows(pen, lights.map(({ at: [x, y], ...lamp }) => ({ lamp, pose: { x, y } })));
    pen.fillStyle = color("wall");
    for (const corners of obstacles) {
      pen.beginPath();
      for (const corner of corners) pen.lineTo(...corner);
      pen.fill();
    }
    pen.beginPath();
    for (const [x1, y1, x2, y2] of walls) {
      pen.moveTo(x1, y1);
      pen.lineTo(x2, y2);
    }
    pen.lineWidth = border / 2;
    pen.stroke();
    for (const { at } of lights) drawLamp(pen, ...at, border);
    if (target) drawTarget(pen, ...target, border, color("trail"));
  }

  #drawTrail(playback, signals) {
    const pen = this.#pen;
    const size = this.remInMeters;
    const past = playback.samples.filter((sample) => sample.time <= playback.time);
    past.push({ time: playback.time, signals });
    const fade = (time) => clamp(1 - (playback.time - time) / this.#scene.trail, 0, 1);
    pen.lineWidth = 0.25 * size;
    pen.lineJoin = "round";
    pen.strokeStyle = color("trail");
    const stride = Math.ceil(past.length / TRAIL_PIECES);
    for (let first = 0; first < past.length - 1; first += stride) {
      const piece = past.slice(first, first + stride + 1);
      pen.globalAlpha = fade(piece.at(-1).time);
      pen.beginPath();
      for (const sample of piece) pen.lineTo(sample.signals.x, sample.signals.y);
      pen.stroke();
    }
    for (const [time, value] of this.marks) {
      if (time < past[0].time) continue;
      const { x, y } = playback.at(time);
      pen.globalAlpha = Math.min(1, 2 * fade(time));
      drawSign(pen, x, y, 0.55 * size, value);
    }
  }

  /** Where a real robot is, nobody knows, so show each reading as it scrolls by. */
  #drawReadings(playback) {
    const pen = this.#pen;
    const { width, height } = pen.canvas;
    const [size, text] = [rem() * devicePixelRatio, smallText() * devicePixelRatio];
    const room = height - 3 * size;
    const sensors = Object.entries(this.#scene.sensors).slice(0, Math.floor(room / (1.3 * text)));
    const [left, right] = [width * 0.36, width - size];
    const row = room / sensors.length;
    const across = (time) => right - ((playback.time - time) / this.#scene.trail) * (right - left);
    const shown = playback.samples.filter(({ time }) => across(time) >= left && time <= playback.time);
    pen.font = `600 ${text}px system-ui`;
    pen.textBaseline = "top";
    pen.lineJoin = "round";
    sensors.forEach(([name, sensor], index) => {
      const [top, tall] = [0.7 * size + row * index, 0.88 * row];
      pen.fillStyle = color("page");
      pen.fillRect(left, top, right - left, tall);
      pen.lineWidth = 0.15 * size;
      pen.strokeStyle = "#19b3b3";
      pen.beginPath();
      for (const { time, signals } of shown) pen.lineTo(across(time), top + tall * (1 - level(sensor, signals[name])));
      pen.stroke();
      const reading = shown.length ? describeReading(sensor, shown.at(-1).signals[name]) : "";
      const label = [`${spaced(name)}  ${reading}`, left + 0.3 * size, top + 0.1 * text];
      Object.assign(pen, { lineWidth: 0.4 * text, strokeStyle: color("page"), fillStyle: color("ink") });
      pen.strokeText(...label);
      pen.fillText(...label);
    });
    for (const [time, value] of this.marks) {
      if (across(time) >= left) drawSign(pen, across(time), height - 1.3 * size, 0.55 * size, value);
    }
  }

  /** A dashed ring, which says on the robot itself that it is only trying something. */
  #drawDoubt({ x, y }) {
    const [pen, size] = [this.#pen, this.remInMeters];
    pen.save();
    pen.beginPath();
    pen.arc(x, y, 1.25 * bodyRadius(this.#scene.body) + 0.4 * size, 0, 2 * Math.PI);
    pen.setLineDash([0.4 * size, 0.35 * size]);
    pen.lineWidth = 0.2 * size;
    pen.strokeStyle = color("trail");
    pen.stroke();
    pen.restore();
  }

  #drawBurst({ x, y }) {
    const { value, began } = this.#burst;
    const age = (performance.now() - began) / 1000 / BURST_SECONDS;
    if (age >= 1) return;
    const pen = this.#pen;
    const size = this.remInMeters;
    const radius = bodyRadius(this.#scene.body) + size * (calm.matches ? 1.5 : 1 + 1.2 * Math.sqrt(age));
    pen.globalAlpha = Math.min(1, 2 - 2 * age);
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.lineWidth = 0.3 * size;
    pen.strokeStyle = tint(value);
    pen.stroke();
    drawSign(pen, x, y + value * radius, size, value);
  }
}

/** A plus or a minus on a disc. */
function drawSign(pen, x, y, radius, value) {
  disc(pen, x, y, radius * 1.15, "#fff");
  disc(pen, x, y, radius, tint(value));
  pen.fillStyle = "#fff";
  pen.fillRect(x - radius * 0.6, y - radius * 0.14, radius * 1.2, radius * 0.28);
  if (value > 0) pen.fillRect(x - radius * 0.14, y - radius * 0.6, radius * 0.28, radius * 1.2);
}
