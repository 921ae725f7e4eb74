// The page of kept and donated photos. A search is done here, so the photos never leave the device for it.

import * as api from "./api.js";
import { element } from "./elements.js";
import { erase } from "./erasing.js";
import * as receipts from "./receipts.js";
import { filled, sentences } from "./sentences.js";
import * as shelf from "./shelf.js";
import { act, aside } from "./turn.js";

const control = (id) => document.getElementById(id);
const copyOf = (id) => control(id).content.firstElementChild.cloneNode(true);
const dated = (time) => new Date(time).toLocaleString([], { dateStyle: "long", timeStyle: "short" });
const wordsOf = (text) => (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => word.replace(/(?<=...)s$/, ""));
const ARTICLES = ["a", "an", "the"];

let model = null;
const isStale = ({ index }) => !index || (model && index.model !== model);

// It may be the only copy, so the browser asks first, and names it.
function whenPressed(article, work) {
  const [button, title] = [article.querySelector("button"), article.querySelector("h3").textContent];
  button.setAttribute("aria-label", `${button.textContent}. ${title}`);
  button.addEventListener("click", () => confirm(`${button.textContent}? ${title}`) && aside(async () => {
    const words = await work();
    control("kept-heading").focus();
    article.remove();
    return words;
  }));
}

function shown(photo) {
  const article = copyOf("photo");
  const named = photo.answers.map(({ correction, answer }) => correction || answer).find((words) => words?.length < 50);
  article.querySelector("h3").textContent = filled(sentences.kept_on, dated(photo.keptAt)) + (named ? `: ${named}` : "");
  Object.assign(article.querySelector("img"), { loading: "lazy", src: URL.createObjectURL(shelf.pictureOf(photo)) });
  const list = article.querySelector("dl");
  for (const { question, spoken, wrong, correction } of photo.answers) {
    const notes = [wrong && sentences.marked_wrong, spoken, correction && filled(sentences.corrected, correction)];
    list.append(element("dt", question), element("dd", notes.filter(Boolean).join(" ")));
  }
  if (!photo.answers.length) list.replaceWith(element("p", sentences.no_answers));
  whenPressed(article, async () => (await shelf.remove(photo.id), sentences.removed));
  return article;
}

function list(photos) {
  for (const { src } of control("kept").querySelectorAll("img")) URL.revokeObjectURL(src);
  control("kept").replaceChildren(...(photos.length ? photos.map(shown) : [element("p", sentences.nothing_kept)]));
  control("stale").hidden = !photos.some(isStale);
}

// Two if the question asked was the same too. A yes, a no or a count means nothing without that.
function wordMatch({ answers }, question, answer) {
  const wanted = wordsOf(answer).filter((word) => !ARTICLES.includes(word));
  const matches = answers.filter(({ correction, findable }) => {
    const words = wordsOf(`${correction} ${findable}`);
    return wanted.length && wanted.every((word) => words.includes(word));
  });
  if (matches.some((each) => `${wordsOf(each.question)}` === `${wordsOf(question)}`)) return 2;
  return /^(yes|no|none|\d\d?)$/.test(wanted.join(" ")) ? 0 : Math.sign(matches.length);
}

control("finding").addEventListener("submit", (event) => {
  event.preventDefault();
  act(async ({ signal, tell, remind }) => {
    const [question, answer, photos] = [control("question").value, control("answer").value, await shelf.all()];
    if (!photos.length) return tell(sentences.nothing_kept);
    remind(sentences.waiting);
    const query = await api.search(question, answer).catch((error) => (error.code === "bad_answer" ? Promise.reject(error) : null));
    signal.throwIfAborted();
    model = query?.model ?? model;
    const look = (photo) => (query && !isStale(photo) ? query.vector.reduce((sum, x, at) => sum + x * photo.index.vector[at], 0) : -2);
    const ranked = photos.map((photo) => ({ photo, words: wordMatch(photo, question, answer), look: look(photo) }));
    ranked.sort((a, b) => b.words - a.words || b.look - a.look);
    list(ranked.map(({ photo }) => photo));
    const [byWords, unseen] = [ranked.filter(({ words }) => words).length, ranked.filter(({ look }) => look === -2).length];
    if (byWords) tell(filled(sentences.found_by_words, byWords));
    else if (unseen === ranked.length) tell(sentences.not_found, "problem");
    else tell(`${sentences.found_by_look} ${unseen ? filled(sentences.not_compared, unseen) : ""}`.trim());
  });
});

async function reindex(photo) {
  const id = await api.sendPhoto(shelf.pictureOf(photo));
  const index = await api.vectorOf(id).finally(() => erase(id));
  if (await shelf.find(photo.id)) await shelf.put({ ...photo, index });
}

control("refresh").addEventListener("click", () => act(async ({ signal, tell, remind }) => {
  remind(sentences.waiting);
  let failure = null;
  for (const photo of (await shelf.all()).filter(isStale)) {
    signal.throwIfAborted();
    await reindex(photo).catch((error) => (failure = error));
  }
  control("answer").focus();
  list(await shelf.all());
  failure ? tell(`${sentences.not_refreshed} ${failure.message}`, "problem") : tell(sentences.refreshed);
}));

for (const { id, question, givenAt } of receipts.receipts()) {
  const article = copyOf("donation");
  article.querySelector("h3").textContent = `${filled(sentences.donated_on, dated(givenAt))}: ${question}`;
  whenPressed(article, async () => (await receipts.withdraw(id), sentences.withdrawn));
  control("donated").lastElementChild.prepend(article);
  control("donated").hidden = false;
}

act(async () => list(await shelf.all()));
