import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.text import normalise, tokenize


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("  The Red\tApple. ", "red apple"),
        ("Two", "2"),
        ("none", "0"),
        ("1,000", "1000"),
        ("2.5", "2.5"),
        ("10:30", "10:30"),
        ("black/white", "black white"),
        ("red, white", "red white"),
        ("t-shirt", "t shirt"),
        ("dont know", "don't know"),
        ("5 oclock", "5 o'clock"),
        ("well", "well"),
        ("shed", "shed"),
    ],
)
def test_answers_are_normalised_as_the_official_metric_does(answer, expected):
    assert normalise(answer) == expected


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("WHAT\N{RIGHT SINGLE QUOTATION MARK}S that?", "what 's that"),
        ("Hi, can you tell me what this is, please? Thank you.", "what is this"),
        ("Could you tell me if this is a dog", "is this a dog"),
        ("A shirt. What colour is it?", "a shirt what color is it"),
        ("Is it 2.5 or black/white?", "is it 2.5 or black white"),
        ("???", "what is this"),
    ],
)
def test_a_question_is_its_words_without_courtesies(question, expected):
    assert tokenize(question) == expected.split()


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.text(max_size=1000))
def test_any_text_gives_words(question):
    words = tokenize(question)
    assert words
    assert all(words)
