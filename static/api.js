// The HTTP API. Every failure is an Error whose message can be read aloud.

import { sentences } from "./sentences.js";

const UPLOAD_SECONDS = 120;
const CHECK_MS = 3000;
const MISSED_CHECKS = 3;

async function call(path, options, seconds = 15) {
  let response, body;
  try {
    response = await fetch(`/api/v1/${path}`, { ...options, signal: AbortSignal.timeout(1000 * seconds) });
    body = response.status === 204 ? null : await response.json();
  } catch {
    // A proxy's own refusal of a large file is not JSON.
    if (response?.status === 413) throw new Error(sentences.file_too_large);
    throw Object.assign(new Error(sentences.offline), { passing: true });
  }
  if (response.ok) return body;
  throw Object.assign(new Error(sentences.offline), body.error, { passing: response.status === 503 });
}

function sendFile(path, field, file) {
  const body = new FormData();
  body.append(field, file, field);
  return call(path, { method: "POST", body }, UPLOAD_SECONDS);
}

export const sendPhoto = async (file) => (await sendFile("photos", "photo", file)).id;
export const checkPhoto = (photo) => call(`photos/${photo}`);
export const deletePhoto = (photo) => call(`photos/${photo}`, { method: "DELETE", keepalive: true });
export const listQuestions = async (photo) => (await call(`photos/${photo}/questions`)).questions;
export const stopQuestion = (question) => call(`questions/${question}`, { method: "DELETE" });
export const transcribe = async (recording) => (await sendFile("recordings", "audio", recording)).text;
export const isDown = () => fetch("/readyz", { signal: AbortSignal.timeout(1000) }).then(({ ok }) => !ok, () => false);

export async function fetchPicture(photo) {
  const response = await fetch(`/api/v1/photos/${photo}/picture`).catch(() => null);
  return response?.ok ? response.blob() : null;
}

function post(path, body = {}) {
  return call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
}

export const ask = async (photo, question, options) => (await post(`photos/${photo}/questions`, { question, options })).id;
export const jeopardy = async (photo, answer) => (await post(`photos/${photo}/jeopardy`, { answer })).questions;
export const vectorOf = (photo) => post(`photos/${photo}/vector`);
export const search = (question, answer) => post("searches", { question, answer });
export const mark = (question, feedback) => post(`questions/${question}/feedback`, feedback);
export const withdraw = (donation) => call(`donations/${donation}`, { method: "DELETE" });

// A stream can end with no sign, as iOS ends those of a page in the background. So the result is
// also fetched on return, and every few seconds.
export function finalResult(question, signal, onWords, onPlace) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const events = new EventSource(`/api/v1/questions/${question}/events`);
    const timer = setInterval(check, CHECK_MS);
    let missed = 0;

    function end(settle, value) {
      events.close();
      clearInterval(timer);
      document.removeEventListener("visibilitychange", check);
      settle(value);
    }

    async function check() {
      if (document.hidden) return;
      try {
        const result = await call(`questions/${question}`, {}, 5);
        missed = 0;
        onPlace(result.place);
        if (result.spoken) end(resolve, result);
      } catch (error) {
        if (!error.passing || ++missed >= MISSED_CHECKS) end(reject, error);
      }
    }

    for (const name of ["done", "failed"]) {
      events.addEventListener(name, ({ data }) => end(resolve, JSON.parse(data)));
    }
    events.addEventListener("token", ({ data }) => onWords(JSON.parse(data).text));
    events.addEventListener("place", ({ data }) => onPlace(JSON.parse(data).place));
    document.addEventListener("visibilitychange", check);
    signal.addEventListener("abort", () => end(reject, signal.reason));
  });
}
