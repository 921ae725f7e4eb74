"""Whether a guess is the kind of answer that the question asks for."""

from collections.abc import Sequence

from model.text import YES_OR_NO

OPEN_WORDS = frozenset("what which who whose where when why how describe identify".split())


def makes_sense(words: Sequence[str], answer: str, all_known: bool) -> bool:
    is_open = not OPEN_WORDS.isdisjoint(words)
    if "or" in words and "not" not in words and not is_open:
        return answer not in YES_OR_NO and set(answer.split()) <= set(words)
    if answer in YES_OR_NO:
        # "Is this warfarin?" turns on the one word that the network has never seen.
        return all_known and not is_open
    # VGG's last layer keeps next to nothing of where things are, so a side is a toss of a coin.
    return answer not in ("left", "right")
