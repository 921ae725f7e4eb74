// Sends the photo the moment it is picked, and asks without leaving the page.

import * as api from "./api.js";
import { clear, say, showResult } from "./speech.js";

const { sentences } = api;
const form = document.querySelector("form");
const pickers = [form.taken, form.chosen];
const preview = document.getElementById("preview");

const FIRST_REMINDER_MS = 2000;
const REMINDER_MS = 6000;
const LONGEST_PAUSE_MS = 3000; // Between checks on a photo, which then have taken about 18 seconds.

// `upload` resolves to the photo's id. `file` is kept so that a failed or expired one can be sent again.
let photo = form.photo.value ? { upload: Promise.resolve(form.photo.value) } : null;
let turn = new AbortController();

// Runs one thing that the person did. A newer one silences it, so that an answer is never
// heard after the photo or question that it belongs to has been replaced.
async function act(waiting, work) {
  turn.abort();
  const { signal } = (turn = new AbortController());
  clear();
  let reminder = setTimeout(function remind() {
    if (signal.aborted) return;
    say(waiting);
    reminder = setTimeout(remind, REMINDER_MS);
  }, FIRST_REMINDER_MS);
  try {
    const announce = await work(signal);
    if (!signal.aborted) announce();
  } catch (error) {
    if (!signal.aborted) say(error.message, "problem");
  } finally {
    clearTimeout(reminder);
  }
}

async function send(file) {
  // A browser hears nothing of a refusal that comes while it is still sending.
  if (file.size > Number(form.dataset.uploadBytes)) throw new Error(sentences.file_too_large);
  return api.sendPhoto(file);
}

async function advice(id, signal) {
  for (let pause = 50; !signal.aborted && pause < LONGEST_PAUSE_MS; pause *= 1.2) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    const checked = await api.checkPhoto(id).catch(() => ({})); // The question may still work.
    // A dark photo is known long before the study ends. One that looks empty may hold small print.
    const [first] = checked.advice ?? [];
    if (first?.fault === "dark" || checked.state === "done" || checked.state === "failed") {
      return first && `${first.message} ${sentences.ask_anyway}`;
    }
  }
}

function pick(input) {
  const [file] = input.files;
  if (!file) return;
  // A screen reader reads out each input's file, so only the current one keeps its own.
  for (const other of pickers) if (other !== input) other.value = "";
  photo?.upload.then(api.deletePhoto).catch(() => {});
  const { upload } = (photo = { file, upload: send(file) });
  document.getElementById("kept")?.remove();
  URL.revokeObjectURL(preview.src);
  preview.hidden = true;
  preview.src = URL.createObjectURL(file);
  act(sentences.sending, async (signal) => {
    const message = await advice(await upload, signal);
    return () => say(message ?? sentences.photo_ready);
  });
}

async function answer(current, question, signal) {
  // An upload that failed gets another try, as the connection may be back.
  current.upload = current.upload.catch(() => send(current.file));
  try {
    return await api.ask(await current.upload, question, signal);
  } catch (error) {
    if (error.code !== "photo_gone" || !current.file || signal.aborted) throw error;
    current.upload = send(current.file);
    return api.ask(await current.upload, question, signal);
  }
}

for (const input of pickers) {
  input.addEventListener("click", () => (input.value = "")); // So that the same file can be picked again.
  input.addEventListener("change", () => pick(input));
  pick(input); // A photo may have been picked before this script ran.
}

preview.addEventListener("load", () => (preview.hidden = false));

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const question = form.question.value;
  act(sentences.waiting, async (signal) => {
    if (!photo) throw new Error(sentences.no_photo);
    const result = await answer(photo, question, signal);
    return () => showResult(question.trim() || sentences.default_question, result);
  });
});
