"""Pretrained word vectors: from a file in GloVe's text format, or from a hub model."""

import math
import re
from collections.abc import Collection, Mapping
from pathlib import Path

import torch
from torch import Tensor
from tqdm import tqdm

from model import hub
from model.problem import Problem
from model.vocabulary import RESERVED

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 300
ANCHORS = 2000
NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")

COMMON_WORDS = 10_000
"""This many of the source's commonest words join the vocabulary, so that a word that training
never saw still means something."""
FEWER_WORDS = 4000
"""For all but the default answerer, to fit the bundles into the package."""


def word_table(
    used: Mapping[str, int], glove: Path | None, device: torch.device, common: int = COMMON_WORDS
) -> tuple[tuple[str, ...], Tensor]:
    """Words, starting with RESERVED, and their vectors. `used` counts the training words."""
    found = read_glove(glove, used, common) if glove else encode_words(used, device, common)
    vectors = torch.stack(list(found.values()))
    # A repeated word that the source lacks gets a random vector, which at least tells it apart.
    lacking = [word for word, count in used.items() if count > 1 and word not in found]
    width = vectors.shape[1]
    rows = [torch.zeros(len(RESERVED), width), vectors / vectors.std(), torch.randn(len(lacking), width)]
    return (*RESERVED, *found, *lacking), torch.cat(rows)


def with_new_words(
    words: tuple[str, ...], vectors: Tensor, used: Mapping[str, int], glove: Path | None, device: torch.device
) -> tuple[tuple[str, ...], Tensor]:
    """A bundle's table with the words that it lacks. Their vectors are carried into its space by the
    linear map that best carries the words that it has."""
    places = {word: place for place, word in enumerate(words)}
    if places.keys() >= used.keys():
        return words, vectors
    anchors = words[len(RESERVED) :: math.ceil(len(words) / ANCHORS)]
    source, theirs = word_table(dict.fromkeys(anchors, 1) | dict(used), glove, device, 0)
    shared = [row for row, word in enumerate(source) if word in places]
    new = [row for row, word in enumerate(source) if word not in places]
    ours = vectors[[places[source[row]] for row in shared]]
    carry = torch.linalg.lstsq(theirs[shared], ours, rcond=1e-3, driver="gelsd").solution
    return (*words, *(source[row] for row in new)), torch.cat([vectors, theirs[new] @ carry])


def read_glove(path: Path, wanted: Collection[str], common: int = COMMON_WORDS) -> dict[str, Tensor]:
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
                if word not in vectors and (word in wanted or (number <= common and word.isalpha())):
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
def encode_words(
    wanted: Collection[str], device: torch.device, common: int = COMMON_WORDS
) -> dict[str, Tensor]:
    """Vectors made by putting each word through a sentence encoder alone."""
    from transformers import AutoModel, AutoTokenizer

    for name in ("config.json", "tokenizer.json", "tokenizer_config.json"):
        hub.fetch(ENCODER, name)
    folder = hub.fetch(ENCODER).parent
    tokenizer = AutoTokenizer.from_pretrained(folder)
    encoder = AutoModel.from_pretrained(folder).to(device)
    # The encoder's vocabulary is in order of frequency.
    pieces = sorted(tokenizer.get_vocab().items(), key=lambda piece: piece[1])
    commonest = [piece for piece, _ in pieces if piece.isascii() and piece.isalpha()][:common]
    words = sorted({*wanted, *commonest}, key=lambda word: (len(word), word))
    batches = []
    for start in tqdm(range(0, len(words), 512), "Word vectors", unit=" batches"):
        inputs = tokenizer(words[start : start + 512], padding=True, truncation=True, return_tensors="pt")
        states = encoder(**inputs.to(device)).last_hidden_state
        batches.append((states * inputs["attention_mask"].unsqueeze(2)).sum(1).cpu())
    vectors = torch.nn.functional.normalize(torch.cat(batches))
    vectors -= vectors.mean(0)
    directions = torch.linalg.svd(vectors, full_matrices=False).Vh[:WIDTH]
    return dict(zip(words, vectors @ directions.T, strict=True))
