import pytest

from model.scoring import accuracy, calibration_error, is_right


@pytest.mark.parametrize(("matches", "expected"), [(0, 0), (1, 0.3), (2, 0.6), (3, 0.9), (4, 1), (10, 1)])
def test_the_official_metric(matches, expected):
    assert accuracy("cat", ["cat"] * matches + ["dog"] * (10 - matches)) == pytest.approx(expected)


def test_a_single_answer_needs_an_exact_match():
    assert (accuracy("cat", ["cat"]), accuracy("cat", ["dog"])) == (1, 0)


def test_right_means_someone_gave_it_but_yes_must_beat_no():
    given = ["yes"] * 4 + ["no"] * 5 + ["maybe"]
    assert [is_right(answer, given) for answer in ("maybe", "no", "yes", "cat")] == [True, True, False, False]
    assert not is_right("yes", ["cat"])


def test_calibration_error_weighs_each_bin_by_its_size():
    assert calibration_error([0.95, 0.95, 0.95, 0.25], [1, 1, 0, 1]) == pytest.approx((0.85 + 0.75) / 4)
    assert calibration_error([1.0, 0.0], [1, 0]) == 0
