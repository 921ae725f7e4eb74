// One thing that the person did. A newer one silences it, so that an answer is never heard after
// the photo or question that it belongs to has been replaced.

import { hush, say } from "./speech.js";

const FIRST_REMINDER_MS = 2500;
const REMINDER_MS = 4000;

let current = new AbortController();
let working = null;

export const isBusy = () => working === current.signal;

// Something quick, such as copying, which leaves a waiting question to go on.
export async function aside(work) {
  hush();
  try {
    say(await work());
  } catch (error) {
    say(error.message, "problem");
  }
}

export function interrupt() {
  current.abort();
  current = new AbortController();
  hush();
  return current.signal;
}

// `work` gets the turn's signal, a `tell` that is silent once the turn is over, and `remind`,
// which sets what is said every few seconds: a sentence, a function that gives one, or null.
export async function act(work) {
  const signal = (working = interrupt());
  const tell = (...words) => signal.aborted || say(...words);
  let timer;

  function remind(reminder, wait = FIRST_REMINDER_MS) {
    clearTimeout(timer);
    if (!reminder || signal.aborted) return;
    const mine = (timer = setTimeout(async () => {
      const words = typeof reminder === "function" ? await reminder() : reminder;
      if (timer !== mine) return;
      tell(words);
      remind(reminder, REMINDER_MS);
    }, wait));
  }

  try {
    await work({ signal, tell, remind });
  } catch (error) {
    tell(error.message, "problem");
  } finally {
    clearTimeout(timer);
    timer = null;
    if (working === signal) working = null;
  }
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
