// The names that the person gives to barcodes, kept on this device.

import { withdraw } from "./conversation.js";
import { keep, recall } from "./kept.js";
import { filled, sentences } from "./sentences.js";
import { aside } from "./turn.js";

const form = document.getElementById("naming");
const field = document.getElementById("name");
let code = null;

const names = () => new Map(recall("barcodes").names);

// Offers to name the photo's barcode. Returns what to say of it, if it has one.
export function offer(barcodes) {
  const known = names();
  code = (barcodes.find(({ text }) => known.has(text)) ?? barcodes[0])?.text ?? null;
  if (code === null) return withdraw(form), "";
  form.hidden = false;
  field.value = known.get(code) ?? "";
  return field.value ? filled(sentences.barcode_named, field.value) : sentences.barcode;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  aside(() => {
    const [known, name] = [names(), field.value.trim()];
    name ? known.set(code, name) : known.delete(code);
    if (!keep("barcodes", { format: 1, names: [...known] })) throw new Error(sentences.not_saved);
    return name ? filled(sentences.name_saved, name) : sentences.name_removed;
  });
});
