// The page for a phone: Good and Bad, and a button for each trick.

import { Buttons } from "./buttons.js";
import { routineOf, showCues } from "./cues.js";
import { byId, say } from "./dom.js";
import { Link } from "./link.js";

const link = new Link(update, (waiting) => {
  byId("question").hidden = true;
  say(byId("headline"), `Not connected. ${waiting || "Trying again…"}`);
});
const buttons = new Buttons(link);
let routine;

function update({ scene, cues, now }) {
  if (scene) say(byId("task"), scene.name);
  if (cues) showCues(cues, (name) => link.send("cue", { name }));
  if (cues) routine = routineOf(cues);
  buttons.show(now);
  say(byId("headline"), headline(now));
}

function headline({ fault, paused, nothing_fits, trying, belief }) {
  if (fault) return fault;
  if (paused) return "Paused";
  if (routine) return `It is doing the routine “${routine.name}”. Call for a trick to teach it.`;
  if (nothing_fits) return "Nothing that it can do fits the presses.";
  if (!belief) return "Watch the robot and say what you think.";
  return `It thinks you want: ${belief.words}.${trying ? " Now it is only trying something." : ""}`;
}
