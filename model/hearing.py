"""Turns a recorded question into text, with Whisper."""

import io
from typing import Any

import av
import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from transformers import AutoProcessor, WhisperForConditionalGeneration

from model import hub
from model.device import fastest_dtype
from model.limits import QUESTION_CHARACTERS, RECORDING_SECONDS
from model.sentences import Refusal
from model.steps import step

RATE = 16_000
FRAME = RATE // 50
# Chrome records WebM, Safari MP4 and Firefox Ogg. Playlists, which FFmpeg also knows, open addresses.
OPTIONS = {"format_whitelist": "matroska,webm,mov,mp4,ogg,wav", "protocol_whitelist": "none"}
QUIET = 0.002
NO_SPEECH = 0.5

Sound = NDArray[np.float32]


class Hearing:
    def __init__(self, name: str, device: torch.device) -> None:
        transformers.logging.disable_progress_bar()
        transformers.logging.set_verbosity_error()
        folder = hub.fetch_model(name)
        with hub.loading(folder, "Whisper"):
            self.processor: Any = AutoProcessor.from_pretrained(folder)
            # For any other dtype, transformers would change torch's default under the other threads.
            self.network: Any = WhisperForConditionalGeneration.from_pretrained(
                folder, dtype=torch.float32, use_safetensors=True
            )
        self.network.get_decoder().register_forward_pre_hook(lambda *_: step())
        self.network.to(device, fastest_dtype(device))

    @torch.inference_mode()
    def transcribe(self, recording: bytes) -> str:
        """Whisper writes "Thank you." for silence, so two checks come before it is believed."""
        sound = decode_sound(recording)
        if not _rises_and_falls(sound):
            raise Refusal("silence")
        features = self.processor(sound, sampling_rate=RATE, return_tensors="pt").input_features
        heard = self.network.get_encoder()(features.to(self.network.device, self.network.dtype))
        settings = self.network.generation_config
        start = torch.tensor([[settings.decoder_start_token_id]], device=self.network.device)
        first = self.network(encoder_outputs=heard, decoder_input_ids=start).logits[0, 0].float().softmax(0)
        if first[settings.no_timestamps_token_id - 1] > NO_SPEECH:
            raise Refusal("silence")
        english = {"language": "en", "task": "transcribe"} if settings.is_multilingual else {}
        tokens = self.network.generate(encoder_outputs=heard, max_new_tokens=96, **english)
        text = str(self.processor.decode(tokens[0], skip_special_tokens=True)).strip()
        if not any(map(str.isalpha, text)) or text.startswith(("[", "(")):  # As in "[Music]".
            raise Refusal("silence")
        return text[:QUESTION_CHARACTERS]


def decode_sound(recording: bytes) -> Sound:
    resampler, pieces, length = av.AudioResampler("flt", "mono", RATE), [np.zeros(0, np.float32)], 0
    try:
        with av.open(io.BytesIO(recording), "r", options=OPTIONS) as container:
            for frame in container.decode(audio=0):
                for piece in resampler.resample(frame):
                    pieces.append(piece.to_ndarray()[0].astype(np.float32))
                    length += piece.samples
                if length > RECORDING_SECONDS * RATE:
                    raise Refusal("recording_too_long")
    except (av.FFmpegError, IndexError, ValueError):
        raise Refusal("bad_recording") from None
    return np.nan_to_num(np.concatenate(pieces))


def _rises_and_falls(sound: Sound) -> bool:
    """Speech has a fifth of a second that is well above the quietest part. A hum or a hiss does not."""
    levels = np.sort(sound[: len(sound) // FRAME * FRAME].reshape(-1, FRAME).std(1))
    return len(levels) > 10 and bool(levels[-10] > max(QUIET, 2 * levels[len(levels) // 10]))
