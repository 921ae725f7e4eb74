// The page's sentences, which the server writes into it.

export const sentences = JSON.parse(document.getElementById("sentences").textContent);

export const filled = (sentence, words) => sentence.split("{}").join(words);

export const percent = (chance) => (chance < 0.01 ? sentences.under_one_percent : `${Math.round(100 * chance)}%`);
