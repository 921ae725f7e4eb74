import io

import av
import numpy as np
import pytest

from benchmarks.voices import as_wav, spoken
from tests.pictures import saved, scene


def recoded(wav, container, codec, **options):
    with av.open(io.BytesIO(wav)) as source, av.open(file := io.BytesIO(), "w", container, options) as target:
        stream = target.add_stream(codec, 48_000)
        for frame in [*source.decode(audio=0), None]:
            target.mux(stream.encode(frame))
    return file.getvalue()


def hear(client, recording):
    reply = client.post("/api/v1/recordings", files={"audio": ("audio", recording)})
    return reply.status_code, reply.json().get("text") or reply.json()["error"]["code"]


@pytest.mark.parametrize(
    ("container", "codec", "options"),
    [
        ("webm", "libopus", {"live": "1"}),
        ("mp4", "aac", {"movflags": "frag_keyframe+empty_moov"}),
        ("ogg", "libopus", {}),
    ],
    ids=["chrome", "safari", "firefox"],
)
def test_each_browsers_recording_is_heard(client, container, codec, options):
    status, words = hear(client, recoded(spoken("What color is this shirt?"), container, codec, **options))
    assert (status, words.lower().strip("?.")) == (200, "what color is this shirt")


STEPS = np.arange(48_000)
HISS = np.random.default_rng(0).normal(0, 600, 48_000)


@pytest.mark.parametrize(
    "sound",
    [0 * STEPS, STEPS[:0], HISS, 4000 * np.sin(STEPS / 20), 8 * HISS * (STEPS % 16_000 < 2000)],
    ids=["nothing", "no length", "hiss", "hum", "knocks"],
)
def test_silence_is_reported_as_silence(client, sound):
    assert hear(client, as_wav(sound.astype(np.int16).tobytes())) == (422, "silence")


def test_a_bad_recording_is_refused_in_words(client):
    for bad in (b"", b"words", saved(scene()), b"ffconcat version 1.0\nfile 'other.wav'\n"):
        assert hear(client, bad) == (415, "bad_recording")
    for seconds in (31, 200):
        assert hear(client, as_wav(bytes(32_000 * seconds))) == (413, "recording_too_long")


@pytest.mark.parametrize(("study", "code"), [(False, "no_voice"), (True, "not_heard")])
def test_with_nobody_listening_that_is_said_and_no_recording_stays(make_app, redis, study, code):
    client = make_app(study=study, answer_seconds=1).test_client()
    assert (
        client.post("/api/v1/recordings", data={"audio": (io.BytesIO(b"x"), "a")}).json["error"]["code"]
        == code
    )
    assert redis.keys("seesay:errand:*") == []
