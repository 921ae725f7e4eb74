// The photos that the person has chosen to keep, in this browser's IndexedDB. docs/page.md has the format.

import { sentences } from "./sentences.js";

const FORMAT = 1;

const settled = (request, event) =>
  new Promise((resolve, reject) => Object.assign(request, { [event]: resolve, onerror: reject, onabort: reject }));

async function transact(mode, work) {
  try {
    const opening = indexedDB.open("seesay", FORMAT);
    opening.onupgradeneeded = () => opening.result.createObjectStore("photos", { keyPath: "id" });
    await settled(opening, "onsuccess");
    const transaction = opening.result.transaction("photos", mode);
    const request = work(transaction.objectStore("photos"));
    // A full disk shows only when the transaction ends.
    await settled(transaction, "oncomplete").finally(() => opening.result.close());
    return request.result;
  } catch {
    throw new Error(sentences.not_saved);
  }
}

export const all = async () => (await transact("readonly", (store) => store.getAll())).sort((a, b) => b.keptAt - a.keptAt);
export const find = (id) => transact("readonly", (store) => store.get(id));
export const put = (photo) => transact("readwrite", (store) => store.put(photo));
export const remove = (id) => transact("readwrite", (store) => store.delete(id));

// Safari cannot store a Blob in every mode, so the picture is kept as its bytes.
export const pictureOf = ({ bytes, type }) => new Blob([bytes], { type });
