// The window that ends a lesson: the program for the robot, and the steps to put it on.

import { ask, withQuery } from "./ask.js";
import { add, addButton, byId, choose, say } from "./dom.js";

export class Download {
  #isLesson = false;

  constructor() {
    byId("download").onclick = () => this.open();
    byId("program").onclose = () => document.activeElement.blur();
  }

  set scene({ mode, has_brain }) {
    this.#isLesson = mode === "teach";
    byId("download").hidden = mode === "replay" || !has_brain;
    if (location.hash !== "#download") return;
    history.replaceState(null, "", location.search);
    this.open();
  }

  async open() {
    byId("targets").replaceChildren();
    byId("program").showModal();
    await this.#show({});
    byId("program-file").focus();
  }

  async #show(choice) {
    const about = await ask(withQuery("program", choice)).catch(({ message }) => ({ problem: message }));
    const { targets = [], to, kept, left_out = [], problem = "", file, steps = [] } = about;
    const which = kept ? "This is as you last kept it. To include later teaching, Keep again." : "This is its best brain so far.";
    const without = left_out.length ? ` Not taught yet, and so left out: ${left_out.map((name) => `“${name}”`).join(", ")}.` : "";
    say(byId("program-note"), this.#isLesson && file ? which + without : "");
    if (!byId("targets").children.length && targets.length > 1) {
      for (const { name, title } of targets) addButton(byId("targets"), title, () => this.#show({ to: name }));
    }
    choose(byId("targets").children, (_, index) => index in targets && targets[index].name === to);
    say(byId("program-problem"), problem);
    byId("steps").replaceChildren();
    for (const step of steps) add(byId("steps"), "li", { textContent: step });
    Object.assign(byId("program-file"), { hidden: !file, href: withQuery("download", { to }), textContent: `Download ${file}` });
  }
}
