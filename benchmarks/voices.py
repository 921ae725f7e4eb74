"""Spoken questions, made with a text-to-speech voice."""

import io
import wave
from functools import cache

from piper import PiperVoice

from model import hub

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


@cache
def samples(words: str) -> tuple[bytes, int]:
    """In 16 bits, and how many there are to a second."""
    network, config = (hub.fetch("rhasspy/piper-voices", name) for name in (VOICE, f"{VOICE}.json"))
    voice = PiperVoice.load(network, config)
    return b"".join(chunk.audio_int16_bytes for chunk in voice.synthesize(words)), voice.config.sample_rate


def spoken(words: str) -> bytes:
    """A WAV file, with a little quiet before the words and three seconds after."""
    sound, rate = samples(words)
    return as_wav(bytes(2 * rate) + sound + bytes(6 * rate), rate)


def as_wav(samples: bytes, rate: int = 16_000) -> bytes:
    with wave.open(file := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, rate, 0, "NONE", ""))
        sound.writeframes(samples)
    return file.getvalue()
