// The lesson page: joins the socket, the keyboard and the drawings.

import { withQuery } from "./ask.js";
import { showSides } from "./bouts.js";
import { Buttons } from "./buttons.js";
import { drawChart } from "./chart.js";
import { byId, choose, keyOf, minutes, say, toast } from "./dom.js";
import { Download } from "./download.js";
import { Inside } from "./inside.js";
import { Leading } from "./leading.js";
import { Link } from "./link.js";
import { setUp, showAway, showBadge, showCover, showHeadline, showOffline } from "./panels.js";
import { Playback } from "./playback.js";
import { showSeat, showTraining } from "./seat.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";
import { Tricks } from "./tricks.js";

const PANEL_MILLISECONDS = 100;

/** The latest of each part that the lesson has sent: `scene`, `now`, `cues`, `chart` and so on. */
const state = {};
let playback;
let panelsDrawnAt = 0;
let ownPressAt = null;

const stage = new Stage(byId("robot"), () => withQuery("floor.png", { at: Date.now() }));
const inside = new Inside();
const link = new Link(update, showOffline, showAway);
const download = new Download();
const leading = new Leading(link, stage);
const tricks = new Tricks(link);
const timeline = new Timeline(link);
const buttons = new Buttons(link, {
  second: () => playback?.time ?? null,
  pressed(value, second) {
    stage.burst(value);
    ownPressAt = second;
  },
});

function update(parts) {
  const before = parts.scene ? null : state.now;
  Object.assign(state, parts);
  const { scene, now, cues, marks } = state;
  if (parts.scene) {
    playback = new Playback(scene);
    setUp(scene, (number) => link.send("arena", { number }));
    stage.scene = leading.scene = inside.scene = scene;
    if (scene.replay) timeline.replay = scene.replay;
    download.scene = scene;
    // Someone who has come to watch a training has nothing to get ready for.
    if (state.training && !now.begun && !now.held && !state.seat.spectator) link.send("pause", { paused: false });
  }
  if (state.seat && (parts.seat || parts.scene)) showSeat(state.seat);
  if ("training" in parts) showTraining(parts.training);
  playback.receive(now, parts.samples ?? [], parts.jumped);
  stage.marks = marks;
  // Presses from a phone, another tab or a simulated trainer show on the robot too.
  const isNewPress = before && !parts.jumped && now.rewards + now.punishments > before.rewards + before.punishments;
  if (isNewPress && marks.at(-1)[0] !== ownPressAt) stage.burst(marks.at(-1)[1]);
  if (parts.brain) inside.diagram = parts.brain;
  if (parts.chart) showChart();
  if (parts.cues) tricks.show(cues, scene.mode);
  if (parts.cues && scene.mode === "teach") leading.cues = cues;
  if (now.pace !== before?.pace) choose(byId("pace").children, (choice) => Number(choice.value) === now.pace);
  buttons.show(now);
  showSides(scene, now.bouts, link);
  say(byId("status"), now.status);
  showCover(state);
}

function showChart() {
  if (state.chart && !byId("chart-card").hidden) drawChart(state.chart);
}

function drawFrame(milliseconds) {
  requestAnimationFrame(drawFrame);
  if (!playback) return;
  const signals = (leading.signals = playback.advance(milliseconds));
  stage.trying = state.now.trying && !signals.led;
  stage.draw(playback, signals);
  if (milliseconds - panelsDrawnAt < PANEL_MILLISECONDS) return;
  panelsDrawnAt = milliseconds;
  say(byId("clock"), minutes(playback.time));
  if (state.scene.replay) timeline.time = playback.time;
  inside.show({ ...signals, ...state.activity });
  showHeadline(state, signals);
  showBadge(state, signals, leading);
}

async function keep() {
  const reply = await link.send("keep");
  if (reply) toast(state.folder ? `Kept as ${state.folder}${reply.file}` : "Kept what it has learned.", { seconds: 4 });
}

const TEACHING_KEYS = {
  g: () => buttons.press(1),
  "+": () => buttons.press(1),
  "=": () => buttons.press(1),
  b: () => buttons.press(-1),
  "-": () => buttons.press(-1),
  y: () => buttons.answer(true),
  n: () => buttons.answer(false),
  u: () => buttons.undo(),
  s: () => byId("show").click(),
  t: () => tricks.newTrick(),
  r: () => tricks.newRoutine(),
  k: keep,
};

function actionFor(key) {
  const { mode } = state.scene;
  if (key === " ") return () => buttons.pauseByKey();
  if (key === "d" && !byId("download").hidden) return () => download.open();
  if (mode !== "replay" && /^[1-9]$/.test(key)) return () => tricks.call(Number(key));
  return mode === "teach" ? TEACHING_KEYS[key] : undefined;
}

// Outside a window, a key means the same wherever the focus is. Enter works the focused button.
const isForThePage = (event) => playback && !state.seat?.spectator && !event.target.closest("dialog[open]");
addEventListener("keydown", (event) => {
  if (!isForThePage(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = keyOf(event);
  const action = actionFor(key);
  if (action && !event.repeat) action();
  if (action || (state.scene.replay ? timeline : leading).keyDown(key)) event.preventDefault();
});
addEventListener("keyup", (event) => {
  leading.keyUp(keyOf(event));
  // Firefox clicks the focused button as the space bar comes up.
  if (event.key === " " && isForThePage(event)) event.preventDefault();
});

byId("keep").onclick = keep;
byId("cover-button").onclick = () => (link.isUp ? link.send("pause", { paused: false }) : location.reload());
for (const choice of byId("pace").children) choice.onclick = () => link.send("pace", { pace: Number(choice.value) });
new ResizeObserver(showChart).observe(byId("chart"));
requestAnimationFrame(drawFrame);
