// The view for what is done less often with a photo: choosing among options, Jeopardy, and keeping it.

import { album, current } from "./album.js";
import * as api from "./api.js";
import * as conversation from "./conversation.js";
import { element } from "./elements.js";
import { filled, sentences } from "./sentences.js";
import * as shelf from "./shelf.js";
import { redrawn } from "./shrink.js";
import { act, aside } from "./turn.js";

const control = (id) => document.getElementById(id);

function show(more) {
  if (more === !control("more").hidden) return;
  control("more").hidden = !more;
  for (const node of document.querySelectorAll(".home")) node.hidden = more;
  control("found").replaceChildren();
  control(more ? "more-heading" : current() ? "to-more" : "taken").focus();
}

export function leave() {
  if (location.hash) history.replaceState(null, "", "/");
  show(false);
}

addEventListener("hashchange", () => show(location.hash === "#more" && Boolean(current())));
addEventListener("emptied", () => {
  leave();
  for (const form of control("more").querySelectorAll("form")) form.reset();
});

function onSubmit(id, action) {
  control(id).addEventListener("submit", (event) => (event.preventDefault(), action()));
}

// Where anything else parts them, a bare comma between digits is part of a number.
function parted(text) {
  const between = /,\s|;|\sor\s/i.test(text) ? /(?:,(?!\d)|;|\sor(?=\s))+/i : ",";
  return text.split(between).map((option) => option.trim()).filter(Boolean);
}

export function onOptions(ask) {
  onSubmit("choosing", () => {
    const options = parted(control("options").value);
    if (options.length < 2) return aside(() => Promise.reject(new Error(sentences.bad_options)));
    leave();
    ask(control("about").value, options);
  });
}

onSubmit("jeopardy", () => act(async ({ signal, tell, remind }) => {
  remind(sentences.waiting);
  const questions = await api.jeopardy(await current().sent(tell), control("given").value);
  signal.throwIfAborted();
  control("found").replaceChildren(...questions.map((question) => element("li", question)));
  questions.length ? tell(filled(sentences.jeopardy, questions[0])) : tell(sentences.no_jeopardy, "problem");
}));

async function keep(photo) {
  const file = photo.file ?? (await api.fetchPicture(photo.id));
  if (!file) throw new Error(sentences.cannot_keep);
  const picture = (await redrawn(file)) ?? file;
  // With no connection it is kept all the same, and can be found by its answers.
  const index = photo.id && (await api.vectorOf(photo.id).catch(() => null));
  const id = (photo.keptAs ??= photo.id ?? String(Date.now()));
  const [bytes, answers] = [await picture.arrayBuffer(), conversation.answersOn(photo)];
  await shelf.put({ id, keptAt: Date.now(), bytes, type: picture.type, answers, index });
}

export const keptCopy = (photo) => shelf.find(photo.keptAs ?? photo.id).catch(() => null);

addEventListener("marked", async ({ detail: photo }) => {
  const copy = await keptCopy(photo);
  if (copy) await shelf.put({ ...copy, answers: conversation.answersOn(photo) });
});

control("keep").addEventListener("click", () => aside(async () => {
  for (const photo of album.photos) await keep(photo);
  navigator.storage?.persist?.();
  return sentences.kept;
}));
