// The photos of the conversation: one, or the pages of a letter.
//
// Opening the camera can kill the tab, so their ids and the unsent question are kept on the device.
// The questions and answers themselves are fetched again, and so last just as long as the photo.

import * as barcodes from "./barcodes.js";
import * as conversation from "./conversation.js";
import { element } from "./elements.js";
import { keep, recall } from "./kept.js";
import { redrawn } from "./shrink.js";

const form = document.getElementById("asking");
const preview = document.getElementById("preview");
const suggestions = document.getElementById("suggestions");
const tools = document.querySelectorAll(".tools");
const KEEP_MS = 1000 * form.dataset.keepSeconds;
const SHARED_PIXELS = 4e6;

export const album = { photos: [], awaited: false, pending: null, sent: null, usedAt: Date.now(), forSharing: null };

export const current = () => album.photos.at(-1);
export const hasExpired = ({ usedAt } = album) => Date.now() - usedAt > KEEP_MS;
export const saved = recall("album");

export function save({ used = false } = {}) {
  if (used || !current()) album.usedAt = Date.now();
  const ids = album.photos.map(({ id }) => id).filter(Boolean);
  const awaited = album.awaited || Boolean(current() && !current().id);
  const { pending, sent, usedAt } = album;
  const question = pending && form.question.value === sent ? "" : form.question.value;
  keep("album", ids.length || awaited || question ? { ids, awaited, question, pending, usedAt } : null);
}

export function add(photo) {
  album.photos.push(photo);
  for (const node of tools) node.hidden = false;
  barcodes.offer([]);
  suggest([]);
  show(photo);
}

// From the page only. The server's copies are the caller's to delete.
export function drop(photos) {
  conversation.remove((entry) => photos.includes(entry.photo));
  album.photos = album.photos.filter((photo) => !photos.includes(photo));
  for (const node of document.querySelectorAll(".served")) node.remove();
}

export function empty() {
  drop(album.photos);
  for (const node of tools) conversation.withdraw(node);
  show(null);
  suggest([]);
  dispatchEvent(new Event("emptied"));
}

export function suggest(questions) {
  const buttons = questions.map((question) => Object.assign(element("button", question), { type: "button" }));
  conversation.withdraw(suggestions);
  suggestions.querySelector(".row").replaceChildren(...buttons);
  suggestions.hidden = !questions.length;
}

export const forget = () => keep("album", null);

export async function show(photo) {
  URL.revokeObjectURL(preview.src);
  preview.hidden = true;
  preview.removeAttribute("src");
  album.forSharing = null;
  if (!photo?.file) return;
  preview.src = URL.createObjectURL(photo.file);
  if (!navigator.canShare) return;
  // Made ahead, as Safari shares only at the moment of a tap. The copy has no location in it.
  const copy = await redrawn(photo.file, SHARED_PIXELS);
  if (copy && photo === current()) album.forSharing = new File([copy], "photo.jpg", { type: copy.type });
}

// There is one conversation on a device. If another tab has replaced or deleted it, it goes here too.
addEventListener("storage", ({ key }) => {
  if (key === "seesay:album" && current()?.id && !recall("album").ids?.includes(current().id)) empty();
});

preview.addEventListener("load", () => (preview.hidden = false));
form.question.addEventListener("input", () => save());
