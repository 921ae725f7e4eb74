import json
from contextlib import suppress

import pytest

from model.result import Result
from model.sentences import REFUSALS, Refusal
from model.settings import Settings
from worker.line import Line
from worker.presence import Presence
from worker.store import Client, Store

GLANCED = Result("done", "box", 0.4, "unsure", "Not sure. Maybe box.", "glance")


def for_study(line, questions=1, address=None):
    photo = line.store.add_photo(
        Client(str(len(line.busy())), address or str(len(line.busy()))), b"pixels", b"picture"
    )
    line.store.learn(photo, {"state": "done"})
    asked = [line.store.add_question(photo, "What?") for _ in range(questions)]
    for question in asked:
        line.store.hand_over(question, GLANCED)
    line.advance(photo)
    return asked[0] if asked else photo


def take(line):
    """As a study worker does."""
    job, _, photo = line.queues.waiting("study")[0].partition("-")
    line.redis.lpop("rq:queue:study")
    return line.hold(job, photo)


def test_photos_take_turns_however_many_questions_they_have(line):
    ahead, many, one = for_study(line, 0), for_study(line, 50), for_study(line)
    hold = take(line)
    assert (hold.photo, line.hold(hold.job, hold.photo)) == (many.photo, None)
    line.store.give_up(many)
    line.release(hold)
    line.advance(many.photo), line.sweep()
    assert line.queues.waiting("study") == [
        f"study_question-{one.photo}",
        f"study_question-{many.photo}",
        f"study_photo-{ahead}",
    ]


def test_a_client_with_much_waiting_lets_others_go_first(line):
    greedy, polite = [for_study(line, address="a") for _ in range(5)], for_study(line)
    assert line.queues.waiting("study") == [
        f"study_question-{each.photo}" for each in (*greedy[:2], polite, *greedy[2:])
    ]


def test_a_job_lost_on_its_way_is_enqueued_again(line):
    question = for_study(line)
    line.redis.delete("rq:queue:study")
    line.sweep()
    assert take(line).photo == question.photo


def test_a_photo_leaves_the_line_when_nothing_is_left_to_do(line):
    question = for_study(line)
    line.store.give_up(question)
    line.store.learn(question.photo, {"described": "{}"})
    line.sweep()
    assert line.busy() == []


def test_those_who_wait_are_told_their_place(line):
    first, _, third = (for_study(line) for _ in range(3))
    for _ in range(3):
        line.sweep(), line.sweep()
        take(line)
    told = [
        json.loads(event.data)["place"] for event in line.store.events(third, "0")[0] if event.name == "place"
    ]
    assert (told, line.store.result(third).place) == ([3, 2, 1], None)
    assert [event.name for event in line.store.events(first, "0")[0]] == ["queued", "candidates"]


def test_a_second_try_repeats_no_words(line):
    question = for_study(line)
    for so_far in ("Caf\u00e9.", "Caf\u00e9.", "Something else, and longer.", 'Caf\u00e9. "Two".'):
        assert line.store.say(question, so_far)
    tokens = [
        json.loads(event.data) for event in line.store.events(question, "0")[0] if event.name == "token"
    ]
    assert tokens == [{"text": "Caf\u00e9."}, {"text": ' "Two".'}]


@pytest.mark.parametrize(
    ("late", "loading", "waits"), [(1, True, True), (1, False, False), (91, True, False)]
)
def test_a_question_waits_longer_for_a_worker_that_is_on_its_way(line, late, loading, waits):
    question = for_study(line)
    line.store.learn(question.photo, {"deadline:1": str(line.redis.time()[0] - late)})
    if loading:
        Presence(line.redis, Settings()).beat("study", "new", {})
    line.sweep()
    assert (line.store.events(question, "0")[0][-1].name == "done") != waits
    assert line.store.say(question, "") == waits


def test_crashes_count_only_in_a_row_and_apart(line):
    question = for_study(line, 3)
    for lapsed, crashes in zip((10, 20, 30, 31, 40), (True, False, True, True, True), strict=True):
        assert line.store.result(question).spoken is None
        hold = take(line)
        line.store.learn(hold.photo, {f"until:{hold.job}": str(lapsed)}) if crashes else line.release(hold)
        line.sweep()
    assert line.store.result(question).spoken == REFUSALS["bad_photo"]


def test_a_crashed_job_keeps_its_place(line):
    first, _ = for_study(line), for_study(line)
    line.store.learn(take(line).photo, {"until:study_question": "0"})
    line.sweep()
    assert take(line).photo == first.photo


def admitted(store, clients):
    count = 0
    for client in clients:
        with suppress(Refusal):
            count += bool(store.add_photo(client, b"pixels", b"picture"))
    return count


def test_no_client_can_take_the_whole_line(redis):
    store = Store(redis, Settings())
    assert admitted(store, [Client("greedy", "a")] * 99) == 6
    assert admitted(store, [Client(f"cookie{number}", "a") for number in range(99)]) == 6
    assert admitted(store, [Client(f"person{number}", str(number)) for number in range(99)]) == 12


def test_no_address_can_fill_the_store(redis):
    store = Store(redis, Settings(max_photos=10))
    photos = [store.add_photo(Client(f"cookie{number}", "a"), b"pixels") for number in range(5)]
    assert [admitted(store, [Client("next", address)]) for address in "ab"] == [0, 1]
    store.delete(photos[0])
    assert admitted(store, [Client("next", "a")]) == 1


def test_uploads_stop_well_short_of_redis_own_limit(redis):
    store = Store(redis, Settings(rate_limit="off"))
    redis.config_set("maxmemory", "20mb")
    with pytest.raises(Refusal, match="as many photos"):  # noqa: PT012
        while True:
            photo = store.add_photo(Client("me"), bytes(10**6))
    assert store.add_question(photo, "What?")


def test_a_full_line_still_takes_a_question_on_a_stored_photo(redis):
    line = Line(redis, Settings(rate_limit="off"))
    photo = line.store.add_photo(Client("me"), b"pixels", b"picture")
    line.store.learn(photo, {"state": "done", "described": "{}"})
    line.sweep()
    assert admitted(line.store, [Client("greedy")] * 99) == 24
    assert line.store.add_question(photo, "What?").number == 1


def test_unless_told_the_web_part_expects_a_study_once_it_has_heard_from_one(redis):
    presence, ready = Presence(redis, Settings()), {"device": "cpu"}
    presence.beat("glance", "one", ready)
    presence.beat("study", "other", {})
    assert (presence.has_study(), presence.are_ready()) == (False, True)
    assert not Presence(redis, Settings(study=True)).are_ready()
    presence.beat("study", "other", ready)
    redis.delete("seesay:ready:study")
    assert (presence.has_study(), presence.are_ready()) == (True, False)
    assert Presence(redis, Settings(study=False)).are_ready()
    redis.flushall()
    assert presence.has_study()
