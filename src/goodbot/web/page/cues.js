// A button for each trick and routine, on the lesson page and on the remote.

import { add, addButton, byId, choose } from "./dom.js";

export const namesOf = ({ tricks, routines }) => [...tricks, ...routines.map(({ name }) => name)];
/** The routine in force, if one is. */
export const routineOf = ({ routines, cued }) => routines.find(({ name }) => name === cued);

let shown;
let shownCued;

/** `call(name)` calls for one. Without it, the buttons only show which is in force. */
export function showCues(cues, call, numbered = false) {
  const names = namesOf(cues);
  if (shown !== (shown = JSON.stringify(names))) {
    byId("cues").replaceChildren();
    names.forEach((name, index) => {
      const button = addButton(byId("cues"), name, () => call(name));
      button.disabled = !call;
      if (call && numbered && index < 9) add(button, "kbd", { textContent: index + 1 });
    });
  }
  choose(byId("cues").children, (_, index) => names[index] === cues.cued);
  if (shownCued !== (shownCued = cues.cued)) reveal(byId("cues").children[names.indexOf(cues.cued)]);
}

/** Scroll a long list to this button. `scrollIntoView` would also move the page from under a finger. */
function reveal(button) {
  if (!button) return;
  const [own, list] = [button, button.parentElement].map((part) => part.getBoundingClientRect());
  const beyond = (start, end) => Math.min(0, own[start] - list[start]) || Math.max(0, own[end] - list[end]);
  button.parentElement.scrollBy(beyond("left", "right"), beyond("top", "bottom"));
}
