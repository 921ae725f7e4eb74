import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.study.asking import Turn, understand


@pytest.mark.parametrize(
    ("said", "asked"),
    [
        ("", ["what is this"]),
        ("Hello there. Thanks!", ["what is this"]),
        ("Hi, can you tell me what this is please? Thank you.", ["what is this"]),
        ("WHAT COLOUR IS THIS", ["what color is this"]),
        ("Could someone tell me if this is a lemon", ["is this a lemon"]),
        ("What is this? What is this?", ["what is this"]),
        ("What color, what color is it?", ["what color is it"]),
        ("I found it in the shed. What's this?", ["what's this"]),
        ("Can you see it? What does it say?", ["what does it say"]),
        ("what is this and what colour is it", ["what is this", "what color is it"]),
        ("what is this what colour is it", ["what is this", "what color is it"]),
        ("Is it salt and pepper?", ["is it salt and pepper"]),
    ],
)
def test_the_questions_are_picked_out_of_speech(said, asked):
    assert [ask.text for ask in understand(said)] == asked


@pytest.mark.parametrize(
    ("question", "closed"),
    [
        ("Can you tell me what brand this is?", False),
        ("Can you see what this is?", False),
        ("Is it tea or coffee?", False),
        ("Is it on or not?", True),
        ("Is this a cup?", True),
    ],
)
def test_only_a_true_yes_or_no_question_is_closed(question, closed):
    assert understand(question)[0].closed is closed


KINDS = {
    "dose": [
        "What's the dose?",
        "How many should I take?",
        "how many mg is this",
        "How often do I take these?",
    ],
    "warning": [
        "Does this contain nuts?",
        "Is there any milk in this?",
        "Is this gluten free?",
        "Any warnings?",
        "Is it safe to cross?",
        "Is the stove off?",
        "I have a nut allergy. Can I have this?",
    ],
    "figure": [
        "When does it expire?",
        "How much is it?",
        "How many calories?",
        "Is this a 20?",
        "What is the number of this bus?",
    ],
    "count": ["How many apples are there?", "How many pills are in my hand?"],
    "read": ["Read this", "Can you read the label?", "What does it say?", "What are the ingredients?"],
    "describe": ["Describe this", "Tell me more"],
    "match": ["Do these match?", "Are these the same colour?"],
    "colour": ["What colour is the label?"],
    "barcode": ["Read the barcode"],
    "open": ["Is this sugar or salt?", "What kind of nuts are these?", "Is there a dog in this picture?"],
}


@pytest.mark.parametrize(
    ("question", "kind"), [(q, kind) for kind, questions in KINDS.items() for q in questions]
)
def test_each_question_gets_the_rules_of_its_kind(question, kind):
    assert [ask.kind for ask in understand(question)] == [kind]


@pytest.mark.parametrize(
    ("first", "answer", "then", "text", "kind"),
    [
        (
            "What colour is the left sock?",
            "red",
            "And the other one?",
            "what color is the right sock",
            "colour",
        ),
        ("What colour is the shirt?", "red", "what about the hat", "what color is the hat", "colour"),
        ("What is on the left?", "cup", "What colour is it?", "what color is the cup", "colour"),
        ("What is on the left?", None, "What colour is it?", "what color is it", "colour"),
        ("What is on the left?", "cup", "and on the right?", "what is on the right", "open"),
        ("What is the dose?", None, "and for children?", "what is the dose for children", "dose"),
        ("Does it contain nuts?", None, "And milk?", "does it contain milk", "warning"),
        ("What is the price?", "$5", "and the expiry date?", "what is the expiry date", "figure"),
    ],
)
def test_a_follow_up_is_made_to_stand_alone(first, answer, then, text, kind):
    (ask,) = understand(then, [Turn(first, answer)])
    assert (ask.text, ask.kind) == (text, kind)


WORDS = st.lists(st.sampled_from("and the other one what is it on ? . \\1 ( for left about é 5".split())).map(
    " ".join
)


@settings(derandomize=True, deadline=None)
@given(WORDS | st.text(), WORDS, WORDS)
def test_any_words_make_at_least_one_question(question, before, answer):
    asks = understand(question, [Turn(before, answer)])
    assert asks
    assert all(ask.text for ask in asks)
