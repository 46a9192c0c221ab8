// Steering the robot, and carrying it or another body somewhere by pointer or by keyboard.
// That only tests it, unless the person has first said that they want to show it something.

import { poseOf, radiusOf } from "./bodies.js";
import { routineOf } from "./cues.js";
import { byId, clamp } from "./dom.js";
import { Guiding } from "./guiding.js";
import { radians } from "./robot.js";

// The lesson lets go by itself unless it keeps hearing from us, in case this page dies.
const REPEAT_MILLISECONDS = 150;
// Showing ends by itself this long after the last steering, so that a later test teaches nothing.
const SHOWING_MILLISECONDS = 2500;
const DIRECTIONS = { ArrowUp: [0, 1], ArrowDown: [0, -1], ArrowLeft: [-1, 0], ArrowRight: [1, 0], h: [0, 0] };
const TURNS = { ",": 15, ".": -15 };

export class Leading {
  /** What leads the things that follow the mouse. */
  guiding;
  /** The signals on the screen. */
  signals;
  /** Whether steering and carrying are meant to teach. */
  isShowing = false;
  /** "keyboard" or "pointer" while something is carried. */
  carriedBy = null;
  #scene;
  #link;
  #stage;
  #held = new Set();
  #showingTimer;
  /** Whether this page has steered since showing began. */
  #hasSteered = false;
  #cues = {};

  constructor(link, stage) {
    this.#link = link;
    this.#stage = stage;
    this.guiding = new Guiding(link, stage, byId("robot"), (event) => Boolean(stage.carried || this.#under(event)));
    for (const button of byId("pad").children) {
      button.onpointerdown = () => this.#hold(button.dataset.key, true);
      button.onpointerup = button.onpointerleave = () => this.#hold(button.dataset.key, false);
      button.onmousedown = button.oncontextmenu = (event) => event.preventDefault();
    }
    addEventListener("blur", () => this.#held.forEach((key) => this.#hold(key, false)));
    setInterval(() => this.#held.size && this.#steer(), REPEAT_MILLISECONDS);
    byId("show").onclick = () => this.show(!this.isShowing);
    this.#allowDragging(byId("robot"));
  }

  set scene(scene) {
    this.#scene = this.guiding.scene = scene;
  }

  /** Showing is meant for one trick. It is on while a route waits to be shown, and off in a routine. */
  set cues(cues) {
    const { cued, unshown } = this.#cues;
    this.#cues = cues;
    byId("show").disabled = Boolean(routineOf(cues));
    const isOwnRoute = this.#hasSteered && !cues.unshown;
    if (cues.cued !== cued || (cues.unshown !== unshown && !isOwnRoute)) this.show(cues.unshown);
  }

  /** The name of the other body that is being carried, if one is. */
  get carriedName() {
    return this.#stage.carried?.other?.name;
  }

  /** Say whether what follows is meant to teach. */
  show(isShowing) {
    clearTimeout(this.#showingTimer);
    this.isShowing = isShowing;
    this.#hasSteered = false;
    byId("show").setAttribute("aria-pressed", isShowing);
  }

  /** Take a key if it is one of ours. */
  keyDown(key) {
    if (this.guiding.keyDown(key, DIRECTIONS[key], this.signals)) return true;
    if (key === "o" && this.#movable.length) this.#pickUp("keyboard", this.#nextOther());
    else if (this.#stage.carried) return this.#carryBy(key);
    else if (key === "m" && this.#scene.arena) this.#pickUp("keyboard");
    else if (key in DIRECTIONS) this.#hold(key, true);
    else return false;
    return true;
  }

  keyUp(key) {
    this.#hold(key, false);
  }

  #hold(key, down) {
    if (this.#held.has(key) === down) return;
    this.#held[down ? "add" : "delete"](key);
    byId("pad").querySelector(`[data-key="${key}"]`).classList.toggle("held", down);
    clearTimeout(this.#showingTimer);
    if (this.#held.size) return this.#steer();
    this.#link.send("release");
    this.#showingTimer = setTimeout(() => this.show(false), SHOWING_MILLISECONDS);
  }

  #steer() {
    this.#hasSteered = true;
    const total = (axis) => [...this.#held].reduce((sum, key) => sum + DIRECTIONS[key][axis], 0);
    this.#link.send("lead", { forward: total(1), left: -total(0), teach: this.isShowing });
  }

  get #movable() {
    return this.#scene.others.filter((other) => !other.follows_mouse);
  }

  #nextOther() {
    const movable = this.#movable;
    return movable[(movable.indexOf(this.#stage.carried?.other) + 1) % movable.length];
  }

  #poseOf(other) {
    const { x, y, heading } = other ? poseOf(other, this.signals) : this.signals;
    return { x, y, heading, other };
  }

  /** The pose of the nearest body that a pointer is on, with its `other` unless it is the robot. */
  #under(event) {
    if (!this.#scene?.arena || this.#scene.mode === "replay" || !this.signals) return undefined;
    const { x, y } = this.#stage.pointAt(event);
    const gap = (pose) => Math.hypot(x - pose.x, y - pose.y) - radiusOf(pose.other ?? this.#scene);
    const poses = [undefined, ...this.#movable].map((other) => this.#poseOf(other));
    const nearest = poses.reduce((best, pose) => (gap(pose) < gap(best) ? pose : best));
    return gap(nearest) < 1.5 * this.#stage.remInMeters ? nearest : undefined;
  }

  #pickUp(by, other) {
    clearTimeout(this.#showingTimer);
    this.carriedBy = by;
    this.#stage.carried = this.#poseOf(other);
  }

  #carryTo(x, y) {
    const [left, bottom, right, top] = this.#scene.arena.bounds;
    const margin = Math.max(radiusOf(this.#stage.carried.other ?? this.#scene), 0.01) * 1.02;
    this.#stage.carried.x = clamp(x, left + margin, right - margin);
    this.#stage.carried.y = clamp(y, bottom + margin, top - margin);
  }

  /** Like a toy on a string, a robot turns to follow the pull. */
  #pullTo(x, y) {
    const pose = this.#stage.carried;
    const [string, angle] = [0.8 * this.#stage.remInMeters, radians(pose.heading)];
    const tail = { x: pose.x - string * Math.cos(angle), y: pose.y - string * Math.sin(angle) };
    this.#carryTo(x, y);
    if (pose.other?.is_robot !== false) pose.heading = (Math.atan2(pose.y - tail.y, pose.x - tail.x) * 180) / Math.PI;
  }

  #carryBy(key) {
    const pose = this.#stage.carried;
    const stride = 1.5 * this.#stage.remInMeters;
    if (key in DIRECTIONS) this.#carryTo(pose.x + stride * DIRECTIONS[key][0], pose.y + stride * DIRECTIONS[key][1]);
    else if (key in TURNS) pose.heading += TURNS[key];
    else if (key === "Enter" || key === "m") this.#setDown();
    else if (key === "Escape") this.#letGo();
    else return false;
    return true;
  }

  #setDown() {
    const { other, ...pose } = this.#stage.carried;
    this.#link.send("place", other ? { ...pose, body: other.name } : { ...pose, teach: this.isShowing });
    this.#letGo();
    const isRouteStart = this.#cues.route && !this.#hasSteered;
    if (!other && !isRouteStart) this.show(false);
  }

  #letGo() {
    this.#stage.carried = this.carriedBy = null;
  }

  #allowDragging(canvas) {
    let grip;
    const isDragging = (event) => this.#stage.carried && canvas.hasPointerCapture(event.pointerId);
    // A finger on a body drags it; anywhere else it scrolls the page, unless something follows it.
    canvas.addEventListener("touchstart", (event) => this.#under(event.touches[0]) && event.preventDefault());
    canvas.onpointerdown = (event) => {
      const pose = this.#under(event);
      if (event.button !== 0 || !pose) return;
      canvas.setPointerCapture(event.pointerId);
      this.#pickUp("pointer", pose.other);
      const { x, y } = this.#stage.pointAt(event);
      grip = { x: pose.x - x, y: pose.y - y };
    };
    canvas.onpointermove = (event) => {
      canvas.style.cursor = isDragging(event) ? "grabbing" : this.#under(event) ? "grab" : "";
      const { x, y } = this.#stage.pointAt(event);
      if (isDragging(event)) this.#pullTo(x + grip.x, y + grip.y);
    };
    canvas.onpointerup = (event) => isDragging(event) && this.#setDown();
    canvas.onpointercancel = () => this.#letGo();
    canvas.onwheel = (event) => {
      if (!this.#stage.carried) return;
      event.preventDefault();
      this.#stage.carried.heading -= 15 * Math.sign(event.deltaY);
    };
  }
}
