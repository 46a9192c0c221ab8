// The teacher's screen.

import { ask } from "./ask.js";
import { Contest } from "./contest.js";
import { byId, complain, keyOf, say, tell, toast } from "./dom.js";
import { Link } from "./link.js";
import { Shelf } from "./shelf.js";
import { Tiles } from "./tiles.js";

/** What the server last said of the class. */
let school;
/** Whether all should be paused, from when that is asked until the server says so too. */
let wantsHold;

const tiles = new Tiles(byId("tiles"), showStudent);
const contest = new Contest();
const shelf = new Shelf(byId("shelf"), "mine/");
new Link(update, () => say(byId("note"), "Not connected. Trying again."));

const post = (path, body = {}) => ask(path, body).catch(complain);

function update(news) {
  // The next period's class is served at the same address, and has other students under the same numbers.
  if (school && school.invitation !== news.class.invitation) return location.reload();
  const isFirst = !school;
  school = news.class;
  const { address, invitation, code, is_open, is_held, students } = school;
  if (is_held === wantsHold) wantsHold = undefined;
  const { host, hostname } = new URL(address);
  for (const id of ["address", "long-address"]) say(byId(id), host);
  for (const id of ["short-code", "long-code"]) say(byId(id), `${code.slice(0, 3)} ${code.slice(3)}`);
  say(byId("invitation-link"), (byId("invitation-link").href = invitation));
  byId("only-here").hidden = !["127.0.0.1", "localhost", "[::1]"].includes(hostname);
  const joined = `${students.length} joined${is_open ? "" : ", closed to more"}`;
  say(byId("joined"), joined);
  say(byId("note"), is_held ? "Everyone is paused" : `${joined}. Choose one to see it large.`);
  say(byId("hold").firstChild, is_held ? "Let all go on" : "Pause all");
  tiles.show(students, news.robots);
  if (isFirst && !students.length) invite();
}

function invite() {
  byId("qr").src = "qr.svg";
  byId("is-open").checked = school.is_open;
  byId("inviting").showModal();
}

function showStudent({ number, name }) {
  say(byId("about-name"), name);
  const reveal = (isShown) => {
    byId("own-link").hidden = !isShown;
    byId("reveal").hidden = isShown;
  };
  reveal(false);
  byId("reveal").onclick = async () => {
    const link = await ask(`students/${number}/link`).catch(complain);
    if (!link) return;
    byId("own-link").querySelector("img").src = `students/${number}/qr.svg`;
    Object.assign(byId("own-link").querySelector("a"), { href: link, textContent: link });
    reveal(true);
  };
  byId("remove").onclick = () => {
    if (!confirm(`Remove ${name}? Their link stops working. Their files stay in the class’s folder.`)) return;
    post(`students/${number}/remove`);
    byId("about").close();
  };
  byId("about").showModal();
}

/** Choose a room. `verb(room)` names the button, `act(room)` is what it does, and `takeBack(room)` undoes that. */
async function pickRoom({ title, note, verb, act, takeBack, wanted }) {
  const { rooms } = await ask("mine/state");
  const showStatus = (words, isError) => tell(byId("picking-status"), words, isError);
  say(byId("picking-title"), title);
  say(byId("picking-note"), note);
  showStatus("");
  shelf.show(rooms, rooms[0].handed_out ? rooms[0].id : wanted);
  (byId("shelf").onchange = () => {
    say(byId("pick"), verb(shelf.chosen));
    byId("take-back").hidden = !(takeBack && shelf.chosen.handed_out);
  })();
  const carryOut = async (action) => {
    byId("pick").disabled = true;
    showStatus("One moment.");
    try {
      await action(shelf.chosen);
      byId("picking").close();
    } catch ({ message }) {
      showStatus(message, true);
    }
    byId("pick").disabled = false;
  };
  byId("pick").onclick = () => carryOut(act);
  byId("take-back").onclick = () => carryOut(takeBack);
  byId("picking").showModal();
}

async function handOut({ id, name }, on) {
  await ask(`hand-out/${id}`, { on });
  toast(`${on ? "Handed out" : "Took back"} “${name}”.`);
}

const HANDING_OUT = {
  title: "Hand out a room",
  note: "It comes first in every workspace, already chosen. Draw rooms of your own under My workspace.",
  verb: ({ handed_out }) => (handed_out ? "Hand it out again" : "Hand it out"),
  act: (room) => handOut(room, true),
  takeBack: (room) => handOut(room, false),
};
const RACING = {
  title: "Choose the track",
  note: "Each student’s line follower drives one lap of it, from the same start.",
  wanted: "ready-oval",
  verb: () => "Race",
  act: async ({ id }) => contest.open(await ask("contests", { job: "line", room: id })),
};

function toggleHold() {
  if (!school) return;
  wantsHold = !(wantsHold ?? school.is_held);
  ask("hold", { on: wantsHold }).catch((error) => {
    wantsHold = undefined;
    complain(error);
  });
}

byId("hold").onclick = toggleHold;
byId("invite").onclick = invite;
byId("is-open").onchange = () => post("open", { on: byId("is-open").checked });
byId("hand-out").onclick = () => pickRoom(HANDING_OUT).catch(complain);
byId("race").onclick = () => pickRoom(RACING).catch(complain);
byId("tournament").onclick = async () => {
  byId("tournament").disabled = true;
  toast("The robots are playing their bouts.", { seconds: 180 });
  await ask("contests", { job: "sumo" }).then((number) => contest.open(number)).then(() => toast(""), complain);
  byId("tournament").disabled = false;
};
addEventListener("keydown", (event) => {
  const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat);
  if (keyOf(event) === "p" && isPlain && !event.target.closest("dialog[open]")) toggleHold();
});

function drawFrame(milliseconds) {
  requestAnimationFrame(drawFrame);
  tiles.draw(milliseconds);
  contest.draw(milliseconds);
}
requestAnimationFrame(drawFrame);
