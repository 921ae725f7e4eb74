import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.decoders import Decoders
from model.sentences import Refusal
from tests.pictures import saved, scene

BALL = saved(scene())


@pytest.mark.parametrize(("crashes", "code"), [(True, "damaged_photo"), (False, "slow_photo")])
def test_a_decoder_that_crashes_or_hangs_fails_its_own_request_alone(eventually, crashes, code):
    decoders = Decoders(seconds=4)
    (stuck,) = decoders.idle.queue
    stuck.process.send_signal(signal.SIGSTOP)
    with ThreadPoolExecutor() as requests:
        unlucky = requests.submit(decoders.decode, BALL)
        eventually(decoders.idle.empty)
        assert decoders.decode(BALL).width == 320
        if crashes:
            stuck.process.kill()
        with pytest.raises(Refusal) as refusal:
            unlucky.result()
    assert refusal.value.code == code
    assert stuck.process.poll() is not None
    assert decoders.decode(BALL).width == 320
    decoders.close()
