import numpy as np
import pytest
import torch

from model.calibrating import fit_sure_from, fit_temperature, fit_weights, lowered
from model.calibration import Calibration, Guess


def test_the_temperature_undoes_overconfidence():
    torch.manual_seed(0)
    logits = torch.randn(4000, 10) * 2
    answers = torch.distributions.Categorical(logits=logits).sample()
    assert fit_temperature(logits * 3, logits.argmax(1) == answers) == pytest.approx(3, rel=0.05)


def test_confidence_becomes_the_share_right_for_each_kind_of_answer():
    yes, cat = Guess("yes", 0.9, 0, 0), Guess("cat", 0.9, 0, 0)
    right = [True] * 600 + [False] * 400 + [True] * 800 + [False] * 200
    calibration = Calibration(weights=fit_weights([yes] * 1000 + [cat] * 1000, right))
    assert [calibration.confidence(guess) for guess in (yes, cat)] == pytest.approx([0.6, 0.8], abs=0.01)


def test_confidence_is_lowered_for_a_small_data_set_beside_a_large_one():
    cat, right = Guess("cat", 0.9, 0, 0), [True] * 3600 + [False] * 400 + [True] * 25 + [False] * 25
    weights = lowered([cat] * 4050, right, [0] * 4000 + [1] * 50, Calibration.weights)
    assert Calibration(weights=weights).confidence(cat) == pytest.approx(0.57, abs=0.02)


def sure_from(*groups):
    """Each group is a confidence, how many were right, how many wrong, and the data set."""
    rows = [(c, at < right, source) for c, right, wrong, source in groups for at in range(right + wrong)]
    return fit_sure_from(*map(np.array, zip(*rows, strict=True)))


def test_sure_starts_above_the_answers_that_are_often_wrong():
    assert sure_from((0.99, 100, 1, 0)) == 0.9
    assert sure_from((0.99, 100, 1, 0), (0.925, 30, 30, 0)) == 0.93


def test_a_large_easy_data_set_cannot_hide_a_small_hard_one():
    assert sure_from((0.99, 1000, 0, 0), (0.945, 3, 2, 1)) == 0.95


def test_a_lucky_handful_earns_no_sure():
    assert sure_from((0.99, 5, 0, 0)) is None
