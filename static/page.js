// What each control does.

import * as photos from "./album.js";
import * as api from "./api.js";
import * as barcodes from "./barcodes.js";
import * as conversation from "./conversation.js";
import * as more from "./more.js";
import { Photo } from "./photo.js";
import { filled, sentences } from "./sentences.js";
import { settings } from "./settings.js";
import * as sources from "./sources.js";
import { hush, say } from "./speech.js";
import { act, aside, interrupt, isBusy } from "./turn.js";
import { aim, isAiming } from "./viewfinder.js";
import { endRecording, isRecording, record } from "./voice.js";

const { album, current, saved } = photos;
const form = document.getElementById("asking");
const box = form.question;
const control = (id) => document.getElementById(id);
const on = (id, action) => control(id).addEventListener("click", action);

let lastQuestion = "";
let lastOptions = [];
let place = null;
let unrestored = false;

function take(file, from) {
  album.awaited = false;
  more.leave();
  if (!file) return act(() => Promise.reject(new Error(sentences.not_a_picture)));
  const again = { retaken: box.value || lastQuestion, added: lastQuestion || sentences.read_question }[from];
  const replaced = { retaken: album.photos.slice(-1), added: [] }[from] ?? album.photos;
  photos.drop(replaced);
  for (const old of replaced) old.delete().catch(() => {}); // If this fails, it is tried again.
  photos.add(new Photo({ file }));
  photos.save({ used: true });
  const options = again === lastQuestion ? lastOptions : [];
  [lastQuestion, unrestored] = [again ?? "", false];
  if (again) {
    control(from).focus();
    return act((turn) => answer(again, turn, album.photos.length > 1 ? album.photos.length : 0, options));
  }
  control(box.value ? "ask" : "what").focus({ preventScroll: true });
  act(check);
}

async function check({ signal, tell, remind }) {
  const photo = current();
  remind(sentences.sending);
  await photo.sent(tell);
  photos.save({ used: true });
  remind(waiting);
  const found = await photo.checked(signal);
  signal.throwIfAborted();
  const [advice] = found.advice;
  photo.looked = true;
  photos.suggest(found.suggestions);
  const words = [barcodes.offer(found.barcodes), advice ? `${advice.message} ${sentences.ask_anyway}` : sentences.photo_ready];
  tell(words.join(" ").trim());
}

async function answer(question, turn, page = 0, options = []) {
  const photo = current();
  const asked = question.trim() || sentences.default_question;
  const fuller = settings.detail === "detailed" && asked === sentences.default_question && !options.length;
  const typed = box.value;
  try {
    if (!photo) throw new Error(sentences.no_photo);
    [lastQuestion, lastOptions, album.sent] = [asked, options, question];
    turn.remind(waiting);
    const id = await photo.ask(fuller ? sentences.detailed_question : asked, options, turn);
    await follow(photo, conversation.titled(asked, options), id, turn, page);
    if (box.value === typed && typed === question) box.value = "";
  } catch (error) {
    failed(error, question, options, turn);
  } finally {
    if (photo === current()) photos.save({ used: true });
  }
}

// However it was asked, it can now be asked again with one press.
function failed(error, question, options, { signal }) {
  if (!signal.aborted && !box.value && !options.length) box.value = question;
  throw error;
}

async function waiting() {
  if (await api.isDown()) return sentences.restarting;
  return album.pending && place ? filled(sentences.place, place) : sentences.waiting;
}

async function follow(photo, question, id, { signal, tell, remind }, page) {
  [album.pending, place] = [id, null];
  if (!signal.aborted) photos.save({ used: true });
  const entry = conversation.begin(photo, id, question, page);
  let barcode = "";
  try {
    const result = await api.finalResult(id, signal, (words) => entry.words.append(words), (number) => (place = number));
    if (result.state === "failed") throw new Error(result.spoken);
    // The person may have asked before the photo had been checked.
    const found = photo.looked ? null : await api.checkPhoto(photo.id).catch(() => null);
    signal.throwIfAborted();
    if (found) [barcode, photo.looked] = [barcodes.offer(found.barcodes), true];
    if (found) photos.suggest(found.suggestions);
    conversation.finish(entry, result);
  } catch (error) {
    conversation.remove((other) => other === entry);
    if (signal.aborted) api.stopQuestion(id).catch(() => {});
    throw error;
  } finally {
    if (album.pending === id) album.pending = null;
  }
  remind(null);
  entry.words.scrollIntoView({ block: "nearest" });
  tell(`${conversation.announcement(entry)} ${barcode}`.trim(), entry.result.verdict);
}

// Fetches the conversation of the photos that were here before a reload.
async function restore(turn) {
  unrestored = true;
  turn.remind(sentences.waiting);
  const kept = album.photos;
  const lists = await Promise.all(kept.map(({ id }) => api.listQuestions(id).catch((error) => error)));
  if (kept !== album.photos) return;
  const failure = lists.find((list) => list instanceof Error && list.code !== "photo_gone");
  if (failure) throw failure;
  unrestored = false;
  if (lists.at(-1) instanceof Error) throw (photos.empty(), photos.save(), lists.at(-1));
  showRestored(current());
  conversation.remove(({ result }) => result);
  for (const [number, list] of lists.entries()) {
    for (const [at, { id, question, options, mark, result }] of (list instanceof Error ? [] : list).entries()) {
      const page = number && !at ? number + 1 : 0;
      const title = conversation.titled(question, options);
      [lastQuestion, lastOptions] = [question, options];
      if (id === saved.pending && !turn.signal.aborted) {
        return follow(kept[number], title, id, turn, page)
          .catch((error) => failed(error, question, options, turn))
          .finally(() => photos.save());
      }
      if (result.state === "done") conversation.finish(Object.assign(conversation.begin(kept[number], id, title, page), { mark }), result);
    }
  }
  saved.awaited ? turn.tell(sentences.photo_lost, "problem") : turn.tell(sentences.restored);
}

async function showRestored(photo) {
  const [file, found] = await Promise.all([api.fetchPicture(photo.id), api.checkPhoto(photo.id).catch(() => null)]);
  if (photo !== current()) return;
  photos.show(Object.assign(photo, { file, looked: true }));
  barcodes.offer(found?.barcodes ?? []);
  photos.suggest(found?.suggestions ?? []);
}

// The camera and the microphone are let go when the person turns to something else.
function closeDevices() {
  if (isAiming() || isRecording()) interrupt();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  act((turn) => answer(box.value, turn));
});

for (const id of ["quick", "suggestions"]) {
  on(id, ({ target }) => target.matches("button") && act((turn) => answer(target.textContent, turn)));
}

more.onOptions((question, options) => act((turn) => answer(question, turn, 0, options)));

on("voice", () => {
  if (isRecording()) return endRecording();
  act(async (turn) => {
    if (!current()) throw new Error(sentences.no_photo);
    const recording = await record(turn);
    turn.remind(sentences.transcribing);
    const words = await api.transcribe(recording);
    turn.signal.throwIfAborted();
    turn.tell(filled(sentences.heard, words));
    await answer(words, turn);
  });
});

on("aim", () => act(isAiming() ? ({ tell }) => tell(sentences.viewfinder_off) : async (turn) => void take(await aim(turn))));

on("repeat", () => {
  const entry = conversation.last();
  hush();
  // The answer before would pass for the one that is awaited.
  if (album.pending || !entry) say(album.pending ? sentences.waiting : sentences.no_answer_yet);
  else say(conversation.announcement(entry), entry.result.verdict);
});

on("copy", () => aside(async () => {
  if (!conversation.last()) return sentences.no_answer_yet;
  try {
    await navigator.clipboard.writeText(conversation.lastText());
  } catch {
    throw new Error(sentences.not_copied);
  }
  return sentences.copied;
}));

on("stop", () => act(({ tell }) => tell(sentences.stopped)));

on("share", () => aside(async () => {
  const message = {
    files: [album.forSharing],
    text: filled(sentences.for_a_person, box.value.trim() || lastQuestion || sentences.default_question),
  };
  if (!album.forSharing || !navigator.canShare(message)) throw new Error(sentences.cannot_share);
  await navigator.share(message).catch(({ name }) => {
    if (name !== "AbortError") throw new Error(sentences.cannot_share);
  });
}));

on("delete", () => act(async ({ tell, remind }) => {
  const doomed = album.photos;
  remind(sentences.waiting);
  await Promise.all(doomed.map((photo) => photo.delete())).catch(() => Promise.reject(new Error(sentences.not_deleted)));
  const kept = await Promise.all(doomed.map(more.keptCopy));
  if (album.photos !== doomed) return;
  const copies = [kept.some(Boolean) && sentences.kept_stays, conversation.hasDonation() && sentences.donation_stays];
  box.value = "";
  photos.empty();
  photos.forget();
  tell([sentences.deleted, ...copies.filter(Boolean)].join(" "));
}));

function expire() {
  if (!current() || !photos.hasExpired()) return;
  interrupt();
  photos.empty();
  photos.forget();
  say(sentences.photo_gone, "problem");
}
setInterval(expire, 1000);

document.addEventListener("visibilitychange", () => document.hidden && closeDevices());

addEventListener("online", () => {
  if (isBusy() || !current()) return;
  if (unrestored) act(restore);
  else if (!current().id) act(check);
});

// Picks up from before the page was loaded. The photos come first, so that whatever the person
// does next finds them there.
const isShared = new URLSearchParams(location.search).has("shared");
if (isShared || location.hash) history.replaceState(null, "", "/");
const isFresh = !photos.hasExpired(saved);
const ids = form.photo.value ? [form.photo.value] : isFresh ? (saved.ids ?? []) : [];
for (const id of ids) photos.add(new Photo({ id }));
if (isFresh) box.value ||= saved.question ?? "";
photos.save();

// With a photo in the form, the server has just answered, and its answer is on the page.
if (isShared) sources.sharedPhoto().then(take);
else if (ids.length) form.photo.value || act(restore);
else if (saved.ids?.length) say(sentences.photo_gone, "problem");
else if (saved.awaited && isFresh) say(sentences.photo_lost, "problem");

sources.listen({
  onPhoto: take,
  onOpen: () => (closeDevices(), (album.awaited = true), photos.save()),
  onCancel: () => ((album.awaited = false), photos.save()),
});
sources.install();
