// "Was this right?", under each answer.

import * as api from "./api.js";
import * as receipts from "./receipts.js";
import { sentences } from "./sentences.js";
import { aside } from "./turn.js";

export function feedback(entry) {
  const details = document.getElementById("feedback").content.cloneNode(true);
  const form = details.querySelector("form");
  let donation;

  function offerWithdrawal(receipt) {
    donation = entry.donation = receipt;
    form.withdraw.hidden = !donation;
  }
  offerWithdrawal(receipts.receipts().find(({ questionId }) => questionId === entry.id)?.id);

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    aside(async () => {
      const correction = form.correction.value.trim();
      if (!form.right.value && !correction) throw new Error(sentences.pick_one);
      const mark = { right: form.right.value === "right", correction };
      // Kept first, so that the photo can be withdrawn even if the reply is lost.
      const [donate, earlier, receipt] = [form.donate.checked, donation, donation ?? receipts.made()];
      const kept = donate && receipts.add(receipt, entry.question, entry.id);
      if (donate) offerWithdrawal(receipt);
      await api.mark(entry.id, { ...mark, donate, receipt }).catch((error) => {
        if (error.code && !earlier) receipts.forget(receipt), offerWithdrawal(null);
        throw error;
      });
      entry.mark = mark;
      dispatchEvent(new CustomEvent("marked", { detail: entry.photo }));
      if (donate) return kept ? sentences.donated : sentences.donated_unkept;
      return donation ? sentences.marked_again : sentences.marked;
    });
  });

  form.withdraw.addEventListener("click", () => aside(async () => {
    await receipts.withdraw(donation);
    form.donate.checked = false;
    form.donate.focus();
    offerWithdrawal(null);
    return sentences.withdrawn;
  }));
  return details;
}
