// A contest on the teacher's screen: its replay, and its results as they come about.

import { ask } from "./ask.js";
import { add, addButton, byId, say } from "./dom.js";
import { turned } from "./playback.js";
import { Stage } from "./stage.js";

const COUNTDOWN = 3;
const BREAK = 1; // Seconds after a bout, and before the next.

/** Each turn of the golden angle gives a color far from those before it. */
const paintOf = (index) => `hsl(${(45 + 137.5 * index) % 360} 90% 65%)`;

/** Where a robot is at a second of its recording. After the end, it stays where it ended. */
function poseAt({ poses, period }, seconds) {
  const place = Math.min(Math.max(seconds / period, 0), poses.length - 1);
  const [from, to, share] = [poses[Math.floor(place)], poses[Math.ceil(place)], place % 1];
  return { x: from[0] + share * (to[0] - from[0]), y: from[1] + share * (to[1] - from[1]), heading: turned(from[2], to[2], share) };
}

const lengthOf = (robots) => Math.max(...robots.map(({ poses, period }) => (poses.length - 1) * period));

/** Add a line to the results. */
function addResult(name, result, paint = "") {
  const row = add(byId("results"), "li");
  add(row, "i").style.background = paint;
  add(row, "b", { textContent: name });
  add(row, "span", { textContent: result });
  return row;
}

// A race and a tournament each have `parts` to replay in turn. `showAt` lists what is known by then.

class Race {
  constructor({ robots, out }) {
    this.parts = [{ title: "The race", robots: robots.map((robot, index) => ({ ...robot, paint: paintOf(index) })) }];
    this.out = out;
  }

  showAt(_, seconds, isOver) {
    const [{ robots }] = this.parts;
    const known = isOver ? [...robots, ...this.out] : robots.filter((robot) => robot.seconds && robot.seconds <= seconds);
    for (const { name, result, paint } of known.slice(byId("results").children.length)) addResult(name, result, paint);
  }
}

class Tournament {
  /** `watch(index)` replays one meeting. */
  constructor({ names, meetings, out }, watch) {
    const painted = (robot) => ({ ...robot, paint: paintOf(names.indexOf(robot.name)) });
    this.parts = meetings.map((meeting) => ({ ...meeting, title: meeting.round, robots: meeting.robots.map(painted) }));
    Object.assign(this, { out, watch });
  }

  showAt(index, _, isOver) {
    const known = this.parts.slice(0, isOver ? index + 1 : index);
    for (let next = byId("results").children.length; next < known.length; next++) {
      const { round, winner, loser, result, robots } = known[next];
      const row = addResult(`${winner} beat ${loser}`, result, robots.find(({ name }) => name === winner).paint);
      addButton(row, round, () => this.watch(next)).title = "Watch it again";
      byId("results").prepend(row);
      if (next < this.parts.length - 1) continue;
      say(byId("champion"), `${winner} wins`);
      for (const { name, result } of this.out) addResult(name, result);
    }
  }
}

export class Contest {
  #number;
  #stage = new Stage(byId("field"), () => `contests/${this.#number}.png`);
  #contest;
  #index;
  #began;
  #goesOn;

  constructor() {
    byId("again").onclick = () => this.#start();
    byId("skip").onclick = () => this.#play(this.#contest.parts.length - 1, -Infinity);
    byId("close-contest").onclick = () => this.#setShown(false);
  }

  async open(number) {
    this.#number = number;
    const result = await ask(`contests/${number}.json`);
    this.#contest = result.kind === "race" ? new Race(result) : new Tournament(result, (index) => this.#play(index, 0, false));
    byId("contest").dataset.kind = result.kind;
    this.#setShown(true);
    this.#stage.scene = { arena: result.arena };
    this.#start();
    byId("close-contest").focus();
  }

  #setShown(isShown) {
    byId("contest").hidden = !isShown;
    byId("tiles").hidden = isShown;
  }

  #start() {
    byId("results").replaceChildren();
    say(byId("champion"), "");
    this.#play(0, COUNTDOWN);
  }

  /** Replay a part in so many seconds from now. Unless it `goesOn`, the next does not follow. */
  #play(index, wait, goesOn = true) {
    [this.#index, this.#began, this.#goesOn] = [index, performance.now() + 1000 * wait, goesOn];
    say(byId("contest-title"), this.#contest.parts[index].title);
  }

  draw(milliseconds) {
    if (byId("contest").hidden) return;
    const { parts } = this.#contest;
    const { robots } = parts[this.#index];
    const [seconds, end] = [(milliseconds - this.#began) / 1000, lengthOf(robots)];
    say(byId("contest-clock"), seconds < 0 ? `in ${Math.ceil(-seconds)}` : seconds < end ? `${seconds.toFixed(1)} s` : "");
    this.#stage.drawField(robots.map((robot) => ({ ...robot, pose: poseAt(robot, seconds) })).reverse());
    this.#contest.showAt(this.#index, seconds, seconds >= end);
    if (this.#goesOn && seconds > end + BREAK && parts[this.#index + 1]) this.#play(this.#index + 1, BREAK);
  }
}
