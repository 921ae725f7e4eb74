// The answers on the page, newest first, each under its question.

import { element } from "./elements.js";
import { feedback } from "./feedback.js";
import { filled, percent, sentences } from "./sentences.js";
import { settings } from "./settings.js";

const list = document.getElementById("conversation");
let entries = [];

// Its number stands beside it as text.
function bar(share) {
  const [outer, inner] = [element("span", "", "bar"), element("span")];
  inner.style.width = `${100 * share}%`;
  outer.append(inner);
  return outer;
}

const hasChance = (result) => result.confidence !== null && result.verdict !== "cannot_tell";
const chanceOf = (result) => filled(sentences.confidence, percent(result.confidence));

function rank({ answer, probability }) {
  const item = element("li", `${answer === "unanswerable" ? sentences.unanswerable : answer}: ${percent(probability)}`);
  item.append(bar(probability));
  return item;
}

function ranking(template, chances, note) {
  const node = document.getElementById(template).content.cloneNode(true);
  node.querySelector("ol").append(...chances.map(rank));
  if (note) node.querySelector("ol").after(element("p", note, "hint"));
  return node;
}

export const titled = (question, options = []) => (options.length ? `${question} ${filled(sentences.which, options.join(", "))}` : question);

// A place for an answer. With a `page` number, it goes on from the last answer.
export function begin(photo, id, question, page = 0) {
  const continued = page && entries.at(-1)?.node.closest("article");
  const node = element(continued ? "div" : "article");
  const words = element("p", "", "card");
  node.append(continued ? element("h3", filled(sentences.page, page)) : element("h2", question), words);
  continued ? continued.append(node) : list.prepend(node);
  const entry = { photo, id, question, page: continued ? page : 0, node, words, result: null };
  entries.push(entry);
  return entry;
}

export function finish(entry, result) {
  entry.result = result;
  entry.words.textContent = result.summary ?? result.spoken;
  entry.words.className = `card ${result.verdict}${entry.words.textContent.length < 90 ? " short" : ""}`;
  entry.node.append(...result.paragraphs.map((text) => element("p", text)));
  if (hasChance(result)) {
    const chance = element("p", chanceOf(result), "chance");
    chance.append(bar(result.confidence));
    entry.node.append(chance);
  }
  if (result.options.length) entry.node.append(ranking("ranked", result.options));
  const looked = result.looked && filled(sentences.looked, result.looked);
  if (result.candidates.length) entry.node.append(ranking("others", result.candidates, looked));
  entry.node.append(feedback(entry));
}

// Aloud there is no moving through paragraphs, so a long reading is then said whole.
export function announcement({ result, page }) {
  const detailed = settings.detail === "detailed";
  const words = detailed || settings.speak ? result.spoken : (result.summary ?? result.spoken);
  const parts = [page && `${filled(sentences.page, page)}.`, words, detailed && hasChance(result) && chanceOf(result)];
  return parts.filter(Boolean).join(" ");
}

// As they are kept. A guess that was never said, or was marked wrong, must not name or find the photo.
export function answersOn(photo) {
  return entries.filter((entry) => entry.photo === photo && entry.result).map(({ question, result, mark }) => {
    const [wrong, { verdict, spoken }] = [mark?.right === false, result];
    const stands = !wrong && verdict !== "cannot_tell";
    const findable = wrong ? "" : [stands ? result.answer : "", ...result.paragraphs, spoken.match(/: "[^]*"/)].join(" ");
    const answer = stands && result.answer ? (verdict === "sure" ? result.answer : filled(sentences.maybe, result.answer)) : null;
    return { question, spoken, answer, findable, wrong, correction: mark?.correction ?? "" };
  });
}

export const hasDonation = () => entries.some((entry) => entry.donation);

export const last = () => entries.findLast((entry) => entry.result);

// The last answer, with the pages before it that it goes on from.
export function lastText() {
  const article = last().node.closest("article");
  const pages = entries.filter(({ node, result }) => result && article.contains(node));
  return pages.map(({ result }) => (result.summary ? result.paragraphs.join("\n\n") : result.spoken)).join("\n\n");
}

export function remove(unwanted) {
  for (const { node } of entries.filter(unwanted)) withdraw(node, () => node.remove());
  entries = entries.filter(({ node }) => node.isConnected);
}

// Focus that is left on something gone falls back to the top of the page, unannounced.
export function withdraw(node, takeAway = () => (node.hidden = true)) {
  if (node.contains(document.activeElement)) document.getElementById("taken").focus();
  takeAway();
}
