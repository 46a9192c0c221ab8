// The card of tricks, and the window in which a trick gets its name or a routine its tricks.

import { namesOf, routineOf, showCues } from "./cues.js";
import { addButton, byId, say, toast } from "./dom.js";

export class Tricks {
  #link;
  #cues;
  #chain = [];

  constructor(link) {
    this.#link = link;
    byId("rename").onclick = () => this.#rename();
    byId("new-trick").onclick = () => this.newTrick();
    byId("new-routine").onclick = () => this.newRoutine();
    byId("delete").onclick = (event) => event.detail > 1 || this.#delete(); // A double click deletes one.
    byId("unchain").onclick = () => this.#setChain(this.#chain.slice(0, -1));
    byId("cancel").onclick = () => byId("naming").close();
    // The keys go back to the robot, not to the button that opened the window.
    // A click leaves the focus where it is, so that Enter means OK and not that trick again.
    byId("chain-choice").onmousedown = (event) => event.preventDefault();
    byId("naming").onclose = () => document.activeElement.blur();
  }

  show(cues, mode) {
    this.#cues = cues;
    byId("tricks-card").hidden = mode !== "teach" && !cues.tricks.length;
    showCues(cues, mode === "replay" ? null : (name) => this.#link.send("cue", { name }), true);
    say(byId("tricks-note"), cues.tricks.length ? "" : "name one to call for it later");
    say(byId("rename"), cues.cued ? "Rename" : "Name this one");
    byId("rename").disabled = Boolean(this.#routine);
    byId("delete").hidden = !cues.cued;
    byId("delete").title = `Delete “${cues.cued}”`;
    byId("new-routine").disabled = cues.tricks.length < 2;
    say(byId("new-routine").firstChild, this.#routine ? "Change routine" : "Routine");
  }

  /** Call for the trick or routine with this number, counting from 1. */
  call(number) {
    const name = namesOf(this.#cues)[number - 1];
    if (name) this.#link.send("cue", { name });
  }

  newTrick() {
    this.#ask("A new trick", { route: true }, (name) => ["begin", { name, route: byId("route").checked }]);
  }

  /** With a routine in force, it begins from that one. Under another name it is a new one. */
  newRoutine() {
    if (byId("new-routine").disabled) return;
    byId("links").replaceChildren();
    for (const name of this.#cues.tricks) addButton(byId("links"), name, () => this.#setChain([...this.#chain, name]));
    this.#setChain(this.#routine?.tricks ?? []);
    this.#ask("A routine", { name: this.#routine?.name, chain: true }, (name) => ["chain", { name, tricks: this.#chain }]);
  }

  #rename() {
    this.#ask("Name this trick", { name: this.#cues.cued }, (name) => ["rename", { name }]);
  }

  async #delete() {
    const name = this.#cues.cued;
    byId("delete").blur(); // Or a stray Enter would delete the next one too.
    if (await this.#link.send("delete", { name })) toast(`Deleted “${name}”. Undo brings it back.`, { seconds: 5 });
  }

  get #routine() {
    return routineOf(this.#cues);
  }

  #setChain(chain) {
    this.#chain = chain;
    say(byId("chain"), chain.join(", then "));
    byId("unchain").disabled = !chain.length;
  }

  /** `command(name)` gives what to send. The window stays open until the lesson accepts that. */
  #ask(title, { name, route = false, chain = false }, command) {
    const onError = (why) => say(byId("naming-error"), why);
    onError("");
    say(byId("naming-title"), title);
    byId("naming-form").reset();
    byId("name").value = name ?? "";
    byId("route-choice").hidden = !route;
    byId("chain-choice").hidden = !chain;
    byId("naming-form").onsubmit = async (event) => {
      event.preventDefault();
      // The page shows two spaces as one, so such names would look alike.
      const name = byId("name").value.trim().replace(/\s+/g, " ");
      if (!name) onError("Give it a name.");
      else if (chain && !this.#chain.length) onError("Choose at least one trick.");
      else if (await this.#link.send(...command(name), { onError })) byId("naming").close();
    };
    byId("naming").showModal();
    byId("name").select();
  }
}
