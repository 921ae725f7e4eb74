// The receipts for the person's donations, which are all that it takes to withdraw one.

import * as api from "./api.js";
import { keep, recall } from "./kept.js";

export const receipts = () => recall("donations").receipts ?? [];

const keepAll = (list) => keep("donations", list.length ? { format: 1, receipts: list } : null);
const without = (id) => receipts().filter((receipt) => receipt.id !== id);

export const add = (id, question, questionId) => keepAll([...without(id), { id, question, questionId, givenAt: Date.now() }]);

export const forget = (id) => keepAll(without(id));
export const made = () => Array.from(crypto.getRandomValues(new Uint8Array(32)), (byte) => (byte % 16).toString(16)).join("");

export async function withdraw(id) {
  await api.withdraw(id).catch((error) => {
    if (error.code !== "donation_gone") throw error;
  });
  forget(id);
}
