// Deletes a photo from the server, and goes on trying if the connection is down.

import * as api from "./api.js";
import { keep, recall } from "./kept.js";

const RETRY_MS = 10_000;

let unkept = []; // For a browser that refuses storage.
const owed = () => recall("erasing").ids ?? unkept;
const owe = (ids) => (unkept = keep("erasing", ids.length ? { ids } : null) ? [] : ids);

export async function erase(id) {
  owe([...new Set([...owed(), id])]);
  await api.deletePhoto(id).catch((error) => {
    if (error.code !== "photo_gone") throw error;
  });
  owe(owed().filter((other) => other !== id));
}

const retry = () => Promise.allSettled(owed().map(erase));
addEventListener("online", retry);
setInterval(retry, RETRY_MS);
retry();
