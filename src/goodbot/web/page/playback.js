// Turns the steps that arrive in bursts into smooth motion, a little behind the lesson's clock.

const CATCH_UP = 4; // The share of the gap to the lesson's clock that is closed in a second.

/** The heading that is a share of the short way round from one to another, in degrees. */
export const turned = (from, to, share) => from + share * (((to - from + 540) % 360) - 180);

export class Playback {
  /** The lesson's second that is on the screen. */
  time = 0;
  /** Recent steps, oldest first, each with `time` and its signals by name. */
  samples = [];
  #scene;
  /** The names of the signals that glide from step to step. */
  #amounts;
  #angles;
  #now = { clock: 0, paused: true, pace: 1 };
  #heardAt = 0;
  #drawnAt = 0;

  constructor(scene) {
    this.#scene = scene;
    const poses = [["x", "y", "heading"], ...scene.others.map(({ pose }) => pose)];
    this.#amounts = [...poses.flatMap(([x, y]) => [x, y]), ...Object.keys(scene.sensors)];
    this.#angles = poses.map((pose) => pose[2]);
  }

  receive(now, rows, jumped) {
    this.#now = now;
    this.#heardAt = performance.now();
    if (jumped) {
      this.samples = [];
      this.time = now.clock;
    }
    for (const [time, ...values] of rows) {
      const signals = Object.fromEntries(this.#scene.columns.map((name, i) => [name, values[i]]));
      this.samples.push({ time, signals });
    }
    const kept = this.samples.findIndex((sample) => sample.time > now.clock - this.#scene.trail);
    if (kept > 1) this.samples.splice(0, kept - 1);
  }

  /** Move on to the frame drawn at `milliseconds`, and give the signals to show in it. */
  advance(milliseconds) {
    const elapsed = Math.min((milliseconds - this.#drawnAt) / 1000, 0.25);
    this.#drawnAt = milliseconds;
    const { clock, paused, pace } = this.#now;
    const rate = paused ? 0 : pace;
    const target = clock + rate * ((milliseconds - this.#heardAt) / 1000 - this.#scene.lag);
    const coasted = this.time + rate * elapsed;
    const eased = coasted + (target - coasted) * CATCH_UP * elapsed;
    this.time = Math.min(Math.max(this.time, eased), this.samples.at(-1).time);
    return this.at(this.time);
  }

  at(time) {
    const index = this.samples.findLastIndex((sample) => sample.time <= time);
    const from = this.samples[Math.max(index, 0)];
    const to = this.samples[index + 1] ?? from;
    if (to === from) return from.signals;
    const share = (time - from.time) / (to.time - from.time);
    const signals = { ...to.signals };
    for (const name of this.#amounts) {
      signals[name] = from.signals[name] + share * (to.signals[name] - from.signals[name]);
    }
    for (const name of this.#angles) signals[name] = turned(from.signals[name], to.signals[name], share);
    return signals;
  }
}
