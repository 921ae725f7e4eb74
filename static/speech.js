// All that the page announces goes through one live region, whole and in order.

import { sentences } from "./sentences.js";
import { settings } from "./settings.js";
import { cue } from "./sounds.js";

const region = document.getElementById("spoken");

// Screen readers drop a change that leaves the same words, so the region is empty for a moment
// first. They also drop words that are gone before they have looked.
const GAP_MS = 100;
const STAY_MS = 400;

let queue = [];
let timer = null;

// `kind` is "news", "problem" or a verdict. An answer is on the page already, so it is not shown twice.
export function say(text, kind = "news") {
  if (text) queue.push({ text, kind });
  if (timer === null) next();
}

export function hush() {
  queue = [];
  clearTimeout(timer);
  timer = null;
  region.replaceChildren();
  window.speechSynthesis?.cancel();
}

function next() {
  timer = null;
  // A page in the background is not heard, so what matters waits for the person's return.
  if (document.hidden) queue = queue.filter(({ kind }) => kind !== "news");
  if (!queue.length || document.hidden) return;
  const { text, kind } = queue.shift();
  region.replaceChildren();
  timer = setTimeout(() => {
    const shown = kind === "news" || kind === "problem";
    const line = Object.assign(document.createElement("p"), { textContent: text });
    line.className = shown ? `card ${kind}` : "unseen";
    region.append(line);
    if (kind === "problem") line.scrollIntoView({ block: "nearest" });
    cue(kind);
    if (settings.speak) speak(text);
    timer = setTimeout(next, STAY_MS);
  }, GAP_MS);
}

// Some of a browser's voices send their text to a server, so only the device's own are used.
function ownVoice() {
  const voices = window.speechSynthesis?.getVoices().filter((v) => v.localService && v.lang.startsWith("en")) ?? [];
  return voices.find((voice) => voice.default) ?? voices.find((v) => v.lang === navigator.language) ?? voices[0];
}

function speak(text) {
  const voice = ownVoice();
  if (voice) speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(text), { voice, rate: Number(settings.speed) }));
}

document.addEventListener("visibilitychange", () => timer === null && next());

ownVoice(); // Chrome lists its voices only some time after it is first asked.

// Safari speaks later only if it has once spoken from a tap.
document.addEventListener("click", () => settings.speak && speak(""), { capture: true, once: true });

document.getElementById("settings")?.addEventListener("change", ({ target }) => {
  if (!["speak", "speed"].includes(target.name)) return;
  hush();
  if (settings.speak) ownVoice() ? speak(sentences.voice_sample) : say(sentences.no_voice_here, "problem");
});
