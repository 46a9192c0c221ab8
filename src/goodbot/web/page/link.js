// The socket to the lesson. It notices when the lesson falls silent, and reconnects by itself.
//
// Every command says when it was made, on the lesson's own clock. A press that had no reply is
// sent again over the next socket, and the lesson counts it once. Nothing else is sent twice.

import { remembered, withQuery } from "./ask.js";
import { toast } from "./dom.js";

const SILENCE_MILLISECONDS = 3000; // The lesson speaks at least once a second.
const RETRY_MILLISECONDS = 1000;

/** A random name for this browser, so that Undo takes back its own presses, also after a reload. */
function ownName() {
  const fresh = crypto.getRandomValues(new Uint32Array(2)).join("");
  return remembered("name") ?? remembered("name", fresh) ?? fresh;
}

export class Link {
  /** Whether the lesson has been heard from lately. */
  isUp = false;
  #address = new URL(withQuery("socket", { owner: ownName() }), location.href.replace(/^http/, "ws"));
  #socket;
  #timer;
  #waiting = new Map();
  #count = 0;
  /** The lesson's clock less this page's, in seconds, from the message that came quickest. */
  #offset;
  #onUpdate;
  #onLost;
  #onAway;

  /**
   * `onUpdate` gets the parts of the lesson's state that changed; `onLost` words for a lost link.
   * In a class, `onAway` hears what the lesson is `waiting` for, or why it has `ended` here.
   */
  constructor(onUpdate, onLost, onAway) {
    this.#onAway = onAway;
    this.#onUpdate = onUpdate;
    this.#onLost = onLost;
    this.#open();
  }

  /**
   * Send a command that was made at the page's millisecond `at`.
   * The promise gives the reply, or null after `onError` has been told why it was refused.
   */
  send(type, fields = {}, { at = performance.now(), onError = (why) => toast(why, { error: true }) } = {}) {
    return new Promise((resolve) => {
      const id = ++this.#count;
      const text = JSON.stringify({ type, id, made: at / 1000 + this.#offset, ...fields });
      this.#waiting.set(id, { type, text, resolve, onError });
      if (this.isUp) this.#socket.send(text);
      else this.#settle({ reply: id, error: "Not connected, so that did not count." });
    });
  }

  #open() {
    this.#socket = new WebSocket(this.#address);
    this.#socket.onmessage = (event) => this.#hear(JSON.parse(event.data));
    this.#socket.onclose = () => this.#drop();
    // A slow network gets longer to connect than to stay silent.
    this.#after(2 * SILENCE_MILLISECONDS, () => this.#drop());
  }

  #hear(message) {
    this.#after(SILENCE_MILLISECONDS, () => this.#drop());
    if ("reply" in message) return this.#settle(message);
    if (message.ended) {
      this.#close();
      clearTimeout(this.#timer);
    }
    if (message.waiting || message.ended) return this.#onAway(message);
    const offset = message.sent - performance.now() / 1000;
    this.#offset = this.isUp ? Math.max(this.#offset, offset) : offset;
    if (!this.isUp) this.#waiting.forEach(({ text }) => this.#socket.send(text));
    this.#setUp(true);
    this.#onUpdate(message);
  }

  #close() {
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#setUp(false);
  }

  #drop() {
    this.#close();
    for (const [reply, { type }] of this.#waiting) {
      if (type !== "press") this.#settle({ reply, error: "Not connected." });
    }
    const { size } = this.#waiting;
    this.#onLost(size ? `${size} ${size > 1 ? "presses are" : "press is"} waiting to be counted.` : "");
    this.#after(RETRY_MILLISECONDS, () => this.#open());
  }

  #setUp(isUp) {
    this.isUp = isUp;
    document.body.classList.toggle("offline", !isUp);
  }

  #after(milliseconds, action) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, milliseconds);
  }

  #settle(message) {
    const asked = this.#waiting.get(message.reply);
    this.#waiting.delete(message.reply);
    if (message.error) asked?.onError(message.error);
    asked?.resolve(message.error ? null : message);
  }
}
