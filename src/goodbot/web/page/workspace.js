// A student's own page: pick a robot, a room and a job; draw rooms; find what was made before.

import { ask, describePlace, remembered } from "./ask.js";
import { add, addButton, byId, complain, same, say, tell, toast } from "./dom.js";
import { mountEditor } from "./editor.js";
import { addChoice, chosenIn, Shelf } from "./shelf.js";
import { Works } from "./works.js";

const POLL_MILLISECONDS = 1000;

let state;
let editor = null;
let isBeginning = false;

const shelf = new Shelf(byId("shelf"));
const works = new Works(byId("works"), { test, act: ({ number }, what) => change(`works/${number}/${what}`) });

/** `room` is the id of one to choose. */
async function refresh(room) {
  const before = state;
  state = await ask("state");
  // The teacher's workspace has the same address in every class.
  if (before && before.class_id !== state.class_id) return location.reload();
  if (!before) setUp();
  // A room that has just been handed out is what the teacher wants everyone in.
  const [first] = state.rooms;
  const isNews = first.handed_out && state.hand_outs !== before?.hand_outs;
  shelf.show(state.rooms, room ?? (isNews ? first.id : (shelf.chosen?.id ?? remembered("room"))));
  showRoomButtons();
  works.show(state);
  byId("no-works").hidden = state.works.length > 0;
  if (isBeginning) showStatus(`Getting the room ready. ${describePlace(state.place)}`);
  else if (editor && state.place) toast(describePlace(state.place));
}

async function poll() {
  if (!document.hidden || !state) await refresh().catch(({ message }) => toast(message, { error: true, seconds: 1.5 }));
  setTimeout(poll, POLL_MILLISECONDS);
}

const change = (path) => ask(path, {}).then(() => refresh()).catch(complain);
const showStatus = (words, isError) => tell(byId("beginning"), words, isError);

/** For the way back. Classes share devices, so there is one link for each class. */
const rememberLink = (link) => remembered("workspaces", { ...remembered("workspaces"), [state.class_id]: link });

function setUp() {
  const { student, is_teacher, robots, jobs } = state;
  document.title = `${student} · goodbot`;
  say(byId("whose"), student);
  if (!is_teacher) rememberLink(location.pathname);
  const robot = robots.find((name) => name === remembered("robot")) ?? robots[0];
  for (const name of robots) addChoice(byId("robots"), name, name === "playground" ? "playground (on screen only)" : name, name === robot);
  for (const { id, title } of jobs) addButton(byId("jobs"), title, () => begin(id)).classList.add("primary");
  showEditor(false);
}

async function begin(job) {
  if (isBeginning) return;
  isBeginning = true;
  showStatus("Getting the room ready.");
  const [robot, room] = [chosenIn(byId("robots")), shelf.chosen.id];
  remembered("robot", robot);
  remembered("room", room);
  try {
    location.href = `lesson?work=${await ask("works", { job, robot, room })}`;
    showStatus("");
  } catch ({ message }) {
    showStatus(message, true);
  }
  isBeginning = false;
}

function test({ number, job, kept = 0, room_name }) {
  if (job === "sumo") return location.assign(`lesson?work=${number}&test=0`);
  const fill = (list, options) => {
    list.replaceChildren();
    for (const [value, textContent] of options) add(list, "option", { value, textContent });
  };
  const keeps = Array.from({ length: kept }, (_, index) => [kept - index, `Keep ${kept - index}`]);
  fill(byId("test-brain"), [[0, "The latest"], ...keeps]);
  byId("test-brain-label").hidden = kept < 2;
  fill(byId("test-room"), [["", `Where it learned: ${room_name}`], ...state.rooms.map(({ id, name }) => [id, name])]);
  byId("test").onclick = () => {
    const room = byId("test-room").value;
    byId("testing").close();
    location.href = `lesson?${new URLSearchParams({ work: number, test: byId("test-brain").value, ...(room && { room }) })}`;
  };
  byId("testing").showModal();
}

// Rooms

function showRoomButtons() {
  say(byId("change"), shelf.chosen.own ? "Change this room" : "Change a copy");
  byId("delete-room").hidden = !shelf.chosen.own;
}

function showEditor(isShown) {
  byId("editor").hidden = byId("close-editor").hidden = !isShown;
  byId("choosing").hidden = byId("brains").hidden = isShown;
  byId("leave").hidden = isShown || state.is_teacher;
  byId("to-class").hidden = isShown || !state.is_teacher;
  say(byId("task"), isShown ? "Draw a room" : "Workspace");
}

/** Draw a new room, or begin from one of the list. */
async function draw(listed) {
  const room = listed ? await shelf.drawingOf(listed) : null;
  let id = listed?.id;
  showEditor(true);
  editor = mountEditor(byId("editor"), {
    room,
    async save(room) {
      id = await ask("rooms", { room, id });
      await refresh(id);
      // On a slow network, more may have been drawn meanwhile.
      if (same(editor?.room, room)) closeEditor();
    },
    uploadPhoto: (file) => ask("photos", file),
    photoUrl: shelf.photoUrl,
    findLine: (room) => ask("line", room),
  });
  byId("close-editor").focus();
}

function closeEditor() {
  editor.destroy();
  editor = null;
  showEditor(false);
  byId("shelf").querySelector(":checked").focus();
}

byId("shelf").onchange = showRoomButtons;
byId("draw").onclick = () => draw(null);
byId("change").onclick = () => draw(shelf.chosen).catch(complain);
byId("delete-room").onclick = () => confirm(`Delete the room “${shelf.chosen.name}”?`) && change(`rooms/${shelf.chosen.id}/delete`);
byId("close-editor").onclick = () => (!editor.unsaved || confirm("Go back without saving this room?")) && closeEditor();
byId("leave").onclick = () => {
  if (!confirm("Leave this workspace? Your teacher can give you its link again.")) return;
  rememberLink(undefined);
  location.replace("/");
};
addEventListener("beforeunload", (event) => editor?.unsaved && event.preventDefault());
poll();
