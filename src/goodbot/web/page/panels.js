// The words around the stage.

import { describePlace, isInClass } from "./ask.js";
import { headlineOfBouts } from "./bouts.js";
import { routineOf } from "./cues.js";
import { add, addButton, byId, choose, minutes, say, spaced } from "./dom.js";

const CERTAINTY = [[0.9, "Sure"], [0.6, "Fairly sure"], [0.25, "Not sure yet"], [0, "Just a guess"]];
const WELCOME = {
  teach: ["Teach it a trick", "Think of something for the robot to do. Press Good when it does that or comes closer, and Bad when it does not."],
  play: ["Watch, or take the wheel", "Steer with the arrows, and see what the robot senses."],
  bouts: ["Take on the opponent", "Steer with the arrows. “Who drives” shows your robot's color."],
  replay: ["Watch the lesson again", "Every press comes at the moment that it did."],
};

const capitalized = (words) => words[0].toUpperCase() + words.slice(1);
/** Such as "+10" or "−0.5". A formula stays as it is. */
const signed = (reward) =>
  typeof reward === "string" ? reward : reward.toLocaleString("en", { maximumFractionDigits: 2, signDisplay: "exceptZero" }).replace("-", "−");

/** Fit the page to a scene. `chooseArena(number)` goes to another of its arenas. */
export function setUp(scene, chooseArena) {
  document.title = `${scene.name} · goodbot`;
  say(byId("task"), scene.name);
  say(byId("note"), scene.note);
  for (const part of document.querySelectorAll("[data-mode]")) part.hidden = !part.dataset.mode.split(" ").includes(scene.mode);
  for (const part of document.querySelectorAll("[data-simulated]")) part.hidden = !scene.arena;
  const follower = scene.others.find((other) => other.follows_mouse);
  for (const part of document.querySelectorAll("[data-others]")) part.hidden = scene.others.every((other) => other.follows_mouse);
  for (const part of document.querySelectorAll("[data-follower]")) say(part, spaced(follower?.name ?? ""));
  byId("follower-help").hidden = !follower;
  byId("pace").hidden = !scene.arena && scene.mode !== "replay";
  say(byId("chart-title"), scene.mode === "play" ? "Rewards" : "Presses");
  byId("chart-card").hidden = scene.mode === "play" && !scene.rules.length;
  byId("remote").hidden = !scene.remote;
  if (scene.remote) {
    Object.assign(byId("invitation").querySelector("a"), { href: scene.remote, textContent: scene.remote });
    for (const image of document.images) image.src = "qr.svg";
  }
  listRules(scene.rules);
  byId("rooms-card").hidden = scene.arena_count < 2;
  if (!byId("rooms").children.length) {
    for (let number = 0; number < scene.arena_count; number++) addButton(byId("rooms"), number + 1, () => chooseArena(number));
  }
  choose(byId("rooms").children, (_, number) => number === scene.arena_number);
}

function listRules(rules) {
  byId("rules-card").hidden = !rules.length;
  byId("rules").replaceChildren();
  for (const { name, when, reward, ends } of rules) {
    const item = add(byId("rules"), "li");
    add(item, "b", { textContent: `${spaced(name)}: ${signed(reward)}` });
    add(item, "span", { textContent: (when ? `when ${when}` : "otherwise") + (ends ? "; ends the run" : "") });
  }
}

export function showHeadline({ scene, now, cues, training }, signals) {
  // Before the first step, and just after a jump, no rule has been applied yet.
  const rule = now.judged ? scene.rules[signals.rule] : undefined;
  [...byId("rules").children].forEach((item, index) => (item.ariaCurrent = scene.rules[index] === rule));
  const routine = routineOf(cues);
  const belief = routine || now.nothing_fits ? null : now.belief;
  const [label, words] = routine
    ? [`The routine “${routine.name}”`, routine.tricks.join(", then ")]
    : training && !now.bouts?.verdict
      ? headlineOfTraining(training)
      : scene.mode === "play"
        ? headlineOfPlay(scene, now, cues, rule, signals)
        : headlineOfLesson(scene, now, cues);
  say(byId("headline-label"), label);
  say(byId("headline"), words);
  byId("headline").classList.toggle("long", words.length > 40);
  byId("headline").classList.toggle("guess", belief?.certainty < 0.25);
  byId("certainty").hidden = !belief;
  if (!belief) return;
  say(byId("certainty-words"), CERTAINTY.find(([least]) => belief.certainty >= least)[1]);
  byId("certainty").title = `${Math.round(belief.certainty * 100)}%`;
  byId("certainty").style.setProperty("--share", belief.certainty);
}

function headlineOfLesson(scene, now, { cued, route, unshown }) {
  if (now.nothing_fits) return ["Nothing that it can do fits your presses", "Try a simpler trick, or show it"];
  if (now.belief) return [cued ? `It thinks “${cued}” means` : "It thinks you want", now.belief.words];
  if (scene.mode === "replay") return ["The lesson again", "Each press comes at the moment that it did"];
  if (route) return [`The route “${cued}”`, unshown ? "Show it the way once, by steering" : "It repeats the way that it was shown"];
  return [cued ? `Teaching “${cued}”` : "Watch the robot", "Press Good for more of that, Bad for less"];
}

function headlineOfTraining({ result, problem, is_training, share }) {
  if (result) return ["It has finished training", result];
  if (problem) return ["Its training has stopped", problem];
  if (!is_training) return ["Its training was stopped", "This is its best brain so far"];
  return ["It is training", share ? "This is its best brain so far" : "It has learned nothing yet"];
}

function headlineOfPlay(scene, now, { cued }, rule, signals) {
  if (now.bouts) return headlineOfBouts(now.bouts);
  if (scene.taught !== null) return ["It was taught", cued ?? (scene.taught || "by a trainer, not by rules")];
  if (!scene.rules.length) return ["No lesson is going on", "Steer it, or set it down somewhere"];
  const goal = scene.goals[signals.goal];
  const verdict = rule ? `${spaced(rule.name)}: ${signed(signals.reward)}` : now.judged ? "No reward" : "Nothing yet";
  return [goal ? `Its goal: ${spaced(goal)}` : "The task says", verdict];
}

/** The card over the stage, for whatever keeps the robot from moving. */
export function showCover({ scene, now, seat }) {
  if (seat?.spectator) byId("cover").hidden = true;
  else if (now.held) cover("Eyes up", "Your teacher has paused everyone.");
  else if (now.fault) cover("The lesson has stopped", now.fault, "Try again");
  else if (now.paused && !now.begun) cover(...WELCOME[now.bouts?.by_hand ? "bouts" : scene.mode], "Start");
  else byId("cover").hidden = true;
}

/** `waiting` says how many presses have had no reply, if any. */
export function showOffline(waiting) {
  byId("question").hidden = true;
  const remedy = isInClass ? "Your work is saved." : "If a lesson was stopped, “goodbot resume” and its folder brings it back here.";
  cover("Not connected", `${waiting} Trying again. ${remedy}`);
}

/** In a class: what the lesson is `waiting` for, or why it has `ended` on this page. */
export function showAway({ waiting, ended }) {
  if (ended) cover("This is closed", ended, "Open it here");
  else if (waiting.student) cover(waiting.student, "Nothing is open in this workspace yet.");
  else cover("Getting ready", describePlace(waiting.place));
}

function cover(title, text, button = "") {
  const appears = byId("cover").hidden;
  byId("cover").hidden = false;
  say(byId("cover-title"), title);
  say(byId("cover-text"), text);
  say(byId("cover-button"), button);
  byId("cover-button").hidden = !button;
  if (appears) byId("cover-button").focus({ preventScroll: true });
}

/** The sign that says why the robot is doing what it does. */
export function showBadge(state, signals, leading) {
  const [words, look = ""] = badge(state, signals, leading);
  say(byId("badge"), words);
  byId("badge").dataset.look = look;
  say(byId("outcome"), state.now.outcome ? describeOutcome(state.now.outcome) : "");
}

/** Such as "Arrived: +10 at 0:42, and back to the start". It stays until the next one. */
function describeOutcome({ words, reward, time, ended }) {
  const what = capitalized(spaced(words)) + (reward === null ? "" : `: ${signed(reward)}`);
  return `${what} at ${minutes(time)}${ended ? ", and back to the start" : ""}`;
}

function badge({ scene, now, cues }, signals, { carriedBy, carriedName, isShowing, guiding }) {
  const showing = isShowing ? "showing" : "";
  if (guiding.isByKeys) return ["Arrows lead it, and F lets it wander again"];
  if (carriedName && carriedBy === "keyboard") return [`Arrows move the ${spaced(carriedName)}, Enter sets it down, O picks another`];
  if (carriedName) return [`Moving the ${spaced(carriedName)}`];
  if (carriedBy === "keyboard") return ["Arrows move it, comma and period turn it, Enter sets it down", showing];
  if (carriedBy) return [isShowing ? "Set it down where it should be" : "It faces the way that you pull it", showing];
  if (isShowing && signals.led) return ["Showing it what to do", showing];
  if (isShowing) return [cues.route ? "Steer it along the route" : "Steer it or move it to show what you want", showing];
  if (now.paused && now.begun) return [now.over ? "The end" : "Paused"];
  if (signals.led) return [{ play: "You are driving", teach: "Only a test: this teaches nothing", replay: "Being led" }[scene.mode]];
  if (cues.running) return [cues.done ? "The routine is done" : `Now: ${cues.running}`];
  if (scene.mode === "play" || !now.begun) return [""];
  return now.trying ? ["Only trying something", "trying"] : ["Doing its best so far"];
}
