// The page on which a student joins. A link or QR code brings its invitation after the "#".

import { ask, remembered } from "./ask.js";
import { byId, say } from "./dom.js";

let invitation = location.hash.slice(1);

function askForCode() {
  byId("code-label").hidden = byId("code").disabled = Boolean(invitation);
  byId(invitation ? "student" : "code").focus();
}

/** Of the links that this browser remembers, only one of this class gets an answer. */
async function offerTheWayBack(link) {
  const state = await ask(`${link}state`).catch(() => null);
  if (state) Object.assign(byId("back"), { hidden: false, href: link, textContent: `Carry on as ${state.student}` });
}

byId("join").onsubmit = async (event) => {
  event.preventDefault();
  byId("enter").disabled = true;
  try {
    const link = await ask("join", { code: invitation || byId("code").value, name: byId("student").value });
    location.replace(link);
  } catch ({ message }) {
    say(byId("problem"), message);
    byId("enter").disabled = false;
    // The link may be that of an earlier class.
    if (invitation && message.includes("code")) {
      invitation = "";
      say(byId("problem"), "That link is not this class’s. Type the code instead.");
      askForCode();
    }
  }
};
askForCode();
Object.values(remembered("workspaces") ?? {}).forEach(offerTheWayBack);
