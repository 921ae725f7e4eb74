// What the page says and shows. Text only ever goes in as text.

import { sentences } from "./api.js";

const asked = document.getElementById("asked");
const spoken = document.getElementById("spoken");
const others = document.getElementById("others");

// Screen readers drop a change that leaves the same words, so the region is empty for a moment
// first. News that is overtaken within that moment is never spoken.
const GAP_MS = 100;
let emptiedAt = 0;
let pending;

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function empty() {
  clearTimeout(pending);
  if (spoken.firstChild) emptiedAt = performance.now();
  spoken.replaceChildren();
}

export function say(text, kind = "news") {
  empty();
  const wait = emptiedAt + GAP_MS - performance.now();
  pending = setTimeout(() => spoken.append(element("p", text, kind)), wait);
}

export function clear() {
  empty();
  asked.hidden = others.hidden = true;
}

export function showResult(question, result) {
  asked.textContent = question;
  asked.hidden = false;
  others.querySelector("ol").replaceChildren(...result.candidates.map(candidate));
  others.open = false;
  others.hidden = !result.candidates.length;
  say(result.spoken, result.verdict);
}

function candidate({ answer, probability }) {
  const name = answer === "unanswerable" ? sentences.unanswerable : answer;
  const share = probability < 0.01 ? sentences.under_one_percent : `${Math.round(100 * probability)}%`;
  return element("li", `${name}: ${share}`);
}
