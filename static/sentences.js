// The page's sentences, which the server writes into it.

export const sentences = JSON.parse(document.getElementById("sentences").textContent);

export const filled = (sentence, words) => sentence.split("{}").join(words);

export function percent(chance) {
  if (chance > 0.99) return sentences.nearly_all;
  return chance < 0.01 ? sentences.under_one_percent : `${Math.round(100 * chance)}%`;
}
