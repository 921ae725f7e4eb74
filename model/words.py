"""Pretrained word vectors: from a file in GloVe's text format, or from a hub model."""

import re
from collections.abc import Collection
from pathlib import Path

import torch
from torch import Tensor
from tqdm import tqdm

from model import hub
from model.problem import Problem

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 300
NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")

COMMON_WORDS = 10_000
"""This many of the source's commonest words join the vocabulary, so that a word that training
never saw still means something."""


def read_glove(path: Path, wanted: Collection[str]) -> dict[str, Tensor]:
    """Vectors of the wanted words that the file has, and of its first (commonest) words."""
    vectors: dict[str, Tensor] = {}
    width = 0
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(tqdm(file, "Word vectors", unit=" words", delay=2), 1):
            fields = line.rstrip().replace("\t", " ").split(" ")
            # word2vec and fastText start the same format with a line of two counts.
            if fields == [""] or (not width and len(fields) == 2 and all(map(str.isdigit, fields))):
                continue
            width = width or len(fields) - 1
            try:
                # A few of GloVe's own words hold spaces, so the numbers are counted from the right.
                if not 0 < width < len(fields) or (
                    len(fields) > width + 1 and NUMBER.fullmatch(fields[-width - 1])
                ):
                    raise ValueError
                word = " ".join(fields[:-width]).lower()
                if word not in vectors and (word in wanted or (number <= COMMON_WORDS and word.isalpha())):
                    vectors[word] = torch.tensor([float(field) for field in fields[-width:]])
                    if not vectors[word].isfinite().all():
                        raise ValueError
            except ValueError:
                raise Problem(
                    f"Line {number} of {path} is not a word and {width or 'its'} numbers, parted by spaces."
                ) from None
    if not any(word in vectors for word in wanted):
        raise Problem(f"{path} has none of the questions' words. Is it GloVe's text format, in UTF-8?")
    return vectors


@torch.inference_mode()
def encode_words(wanted: Collection[str], device: torch.device) -> dict[str, Tensor]:
    """Vectors made by putting each word through a sentence encoder alone."""
    from transformers import AutoModel, AutoTokenizer

    for name in ("config.json", "tokenizer.json", "tokenizer_config.json"):
        hub.fetch(ENCODER, name)
    folder = hub.fetch(ENCODER).parent
    tokenizer = AutoTokenizer.from_pretrained(folder)
    encoder = AutoModel.from_pretrained(folder).to(device)
    # The encoder's vocabulary is in order of frequency.
    pieces = sorted(tokenizer.get_vocab().items(), key=lambda piece: piece[1])
    common = [piece for piece, _ in pieces if piece.isascii() and piece.isalpha()][:COMMON_WORDS]
    words = sorted({*wanted, *common}, key=lambda word: (len(word), word))
    batches = []
    for start in tqdm(range(0, len(words), 512), "Word vectors", unit=" batches"):
        inputs = tokenizer(words[start : start + 512], padding=True, truncation=True, return_tensors="pt")
        states = encoder(**inputs.to(device)).last_hidden_state
        batches.append((states * inputs["attention_mask"].unsqueeze(2)).sum(1).cpu())
    vectors = torch.nn.functional.normalize(torch.cat(batches))
    vectors -= vectors.mean(0)
    directions = torch.linalg.svd(vectors, full_matrices=False).Vh[:WIDTH]
    return dict(zip(words, vectors @ directions.T, strict=True))
