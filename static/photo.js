// One photo: its file, and its id once the server has it.

import * as api from "./api.js";
import { erase } from "./erasing.js";
import { sentences } from "./sentences.js";
import { forUpload } from "./shrink.js";
import { pause } from "./turn.js";

const RETRY_MS = [1000, 2000, 4000];
const CHECKING_MS = 20_000;
const { uploadBytes } = document.getElementById("asking").dataset;

export class Photo {
  #upload = null;
  #dropped = false;

  constructor({ file = null, id = null }) {
    Object.assign(this, { file, id });
  }

  // Its id. An upload that has failed gets another try, as the connection may be back.
  async sent(tell) {
    this.tell = tell;
    return this.id ?? (this.#upload ??= this.#send().finally(() => (this.#upload = null)));
  }

  async ask(question, options, { signal, tell }) {
    const asked = async () => {
      const id = await this.sent(tell);
      signal.throwIfAborted();
      return api.ask(id, question, options);
    };
    try {
      return await asked();
    } catch (error) {
      // One that has expired is sent again, but never one that was deleted.
      if (error.code !== "photo_gone" || !this.file || this.#dropped) throw error;
      this.id = null;
      return asked();
    }
  }

  // What the server has found in it, once that is final or there is something to say at once.
  async checked(signal) {
    for (let wait = 50, start = Date.now(); Date.now() - start < CHECKING_MS; wait = Math.min(1.2 * wait, 1000)) {
      await pause(wait);
      signal.throwIfAborted();
      const found = await api.checkPhoto(this.id);
      // A dark photo is known long before the study ends. One that looks empty may hold small print.
      if (found.advice[0]?.fault === "dark" || found.state === "done") return found;
      if (found.state === "failed") break;
    }
    throw new Error(`${sentences.not_checked} ${sentences.ask_anyway}`);
  }

  async delete() {
    this.#dropped = true;
    const id = this.id ?? (await this.#upload?.catch(() => null));
    if (!id) return;
    await erase(id);
  }

  async #send() {
    const file = await forUpload(this.file);
    // A browser hears nothing of a refusal that comes while it is still sending.
    if (file.size > Number(uploadBytes)) throw new Error(sentences.file_too_large);
    for (const wait of [...RETRY_MS, null]) {
      try {
        return (this.id = await api.sendPhoto(file));
      } catch (error) {
        if (!error.passing || !wait || this.#dropped || !navigator.onLine) throw error;
        if (wait === RETRY_MS[0]) this.tell(sentences.trying_again);
        await pause(wait);
      }
    }
  }
}
