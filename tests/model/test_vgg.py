import os
import subprocess
import sys

import pytest
import torch

from benchmarks.speed.plain import plain_vgg
from model import hub
from model.photo import decode
from model.vgg import Vgg, normalised
from tests.pictures import quarters, saved, scene

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize(
    ("device", "known_weights", "least"),
    [("cpu", True, 0.98), ("cpu", False, 0.9999), pytest.param("cuda", True, 0.999, marks=needs_gpu)],
)
def test_fast_features_agree_with_plain_torchvision(device, known_weights, least):
    weights = hub.fetch(hub.VGG)
    photos = [decode(saved(picture)).pixels for picture in (scene("red"), quarters(), scene("blue", 1))]
    expected = plain_vgg()(normalised(torch.stack(list(map(torch.from_numpy, photos)))))

    vgg = Vgg(weights, hub.digest(weights) if known_weights else "other", torch.device(device))
    features = torch.stack([torch.from_numpy(look.features) for look in vgg(photos)]).float()
    assert torch.cosine_similarity(features, expected).min() > least
    assert (features.norm(dim=1) / expected.norm(dim=1)).tolist() == pytest.approx([1] * 3, abs=0.1)


def test_they_agree_on_a_cpu_without_vnni():
    test = f"{__file__}::test_fast_features_agree_with_plain_torchvision[cpu-True-0.98]"
    subprocess.run(
        [sys.executable, "-m", "pytest", test], env=os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}, check=True
    )
