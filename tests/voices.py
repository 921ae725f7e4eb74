"""Spoken questions, made with a text-to-speech voice."""

import io
import wave
from functools import cache

import av
from piper import PiperVoice

from model import hub

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


@cache
def spoken(words):
    """A WAV file, with a little quiet before the words and three seconds after."""
    voice = PiperVoice.load(*(hub.fetch("rhasspy/piper-voices", name) for name in (VOICE, f"{VOICE}.json")))
    rate = voice.config.sample_rate
    sound = b"".join(chunk.audio_int16_bytes for chunk in voice.synthesize(words))
    return as_wav(bytes(2 * rate) + sound + bytes(6 * rate), rate)


def as_wav(samples, rate=16_000):
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, rate, 0, "NONE", ""))
        sound.writeframes(samples)
    return file.getvalue()


def recoded(wav, container, codec, **options):
    with av.open(io.BytesIO(wav)) as source, av.open(file := io.BytesIO(), "w", container, options) as target:
        stream = target.add_stream(codec, 48_000)
        for frame in [*source.decode(audio=0), None]:
            target.mux(stream.encode(frame))
    return file.getvalue()
