import pytest
import torch

from model.problem import Problem
from model.words import encode_words, read_glove

GLOVE = "the 0.5 -1\n. . . 9 9\ncat 1e-1 2\nCat 7 7\n"


@pytest.mark.parametrize(
    "text",
    [GLOVE, "\ufeff" + GLOVE.replace("\n", "\r\n"), "4 2\n" + GLOVE.replace("\n", " \n"), GLOVE + "\n\n"],
)
def test_glove_as_it_is_saved(tmp_path, text):
    (path := tmp_path / "vectors.txt").write_bytes(text.encode())
    vectors = {word: vector.tolist() for word, vector in read_glove(path, {"cat", "dog"}).items()}
    assert vectors == {"the": [0.5, -1], "cat": [pytest.approx(0.1), 2]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("the 1 2\ncat 1\n", "Line 2"),
        ("the 1 2\ncat 1 2 3\n", "Line 2"),
        ("cat 0,5 1\n", "Line 1"),
        ("cat nan 1\n", "Line 1"),
        ("cat,1,2\n", "Line 1"),
        ("", "none of the questions' words"),
    ],
)
def test_a_faulty_file_is_explained(tmp_path, text, message):
    (path := tmp_path / "vectors.txt").write_text(text)
    with pytest.raises(Problem, match=message):
        read_glove(path, {"cat"})


def test_the_default_vectors_put_like_words_together(monkeypatch):
    monkeypatch.setattr("model.words.COMMON_WORDS", 400)
    vectors = encode_words({"sofa", "couch", "banana"}, torch.device("cpu"))
    alike, unlike = (
        torch.cosine_similarity(vectors["sofa"], vectors[word], 0) for word in ("couch", "banana")
    )
    assert alike > unlike + 0.3
    assert vectors["house"].shape == (300,)
