"""SmolVLM's fast forms, against transformers' own."""

import copy
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer
from tokenizers.models import WordLevel
from transformers import Idefics3Config, Idefics3ForConditionalGeneration

from benchmarks.cards import label, photographed
from model import hub
from model.photo import as_picture
from model.settings import Settings
from model.study.local import LocalChat
from model.study.proposer import Proposer
from model.study.smol.batches import Shared
from model.study.smol.loading import trainable
from model.study.smol.networks import STRENGTH, Decoder, Eye
from model.study.smol.phrases import fit_phrases
from model.study.smol.reasoner import Reasoner, Script, Sight
from model.study.smol.tree import Tree
from model.study.study import Study

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
DEVICES = ["cpu", pytest.param("cuda", marks=needs_gpu)]
PHOTO = 9
SCRIPT = Script((1, PHOTO, 2), "", PHOTO, 0, 8, 32, (4, 2, 0, 8))
SOUP = photographed(label(["Tomato Soup"]))


@pytest.fixture
def tiny():
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 24, "num_hidden_layers": 2, "num_attention_heads": 4}
    sizes["initializer_range"] = 0.3
    config = Idefics3Config(
        text_config={"model_type": "llama", "vocab_size": 10, "num_key_value_heads": 2, **sizes},
        vision_config={"image_size": 8, "patch_size": 4, **sizes},
        image_token_id=PHOTO,
        pad_token_id=0,
        scale_factor=2,
    )
    with torch.no_grad():
        yield Idefics3ForConditionalGeneration(config).eval()


@pytest.fixture
def decoder(tiny):
    made = Decoder(copy.deepcopy(tiny))
    made.adapt({name: torch.randn_like(weight) / 5 for name, weight in made.adapter.items()})
    return made


@pytest.mark.parametrize("adapted", [False, True])
def test_a_tree_gives_each_ending_the_chance_that_transformers_gives_it_alone(tiny, decoder, adapted):
    photos = torch.randint(256, (2, 8, 8, 3), dtype=torch.uint8)
    reasoner = Reasoner(SCRIPT, None, None, decoder.alone)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Reasoner, "encode", lambda *_: ())
        roots = [reasoner.remember(Sight(*Eye(tiny).alone(photo))) for photo in photos]
    untouched, tree = roots[0].clone(), Tree(reasoner.decode, roots, adapted)
    merged = copy.deepcopy(tiny)
    for name, narrow in decoder.adapter.items():
        if adapted and "lora_A" in name:
            weight = merged.get_decoder().get_parameter(name.replace("lora_A.default.", ""))
            weight += STRENGTH * decoder.adapter[name.replace("lora_A", "lora_B")] @ narrow

    def alone(prompt, tail):
        pixels = photos[prompt[0]].permute(2, 0, 1)[None, None] / 127.5 - 1
        cache = tiny(torch.tensor([SCRIPT.opening]), pixel_values=pixels, use_cache=True).cache
        tokens = [*prompt[1:], *tail]
        steps = merged(torch.tensor([tokens]), cache=cache).logits[0].log_softmax(1)
        return float(sum(steps[at - 1, tokens[at]] for at in range(len(tokens) - len(tail), len(tokens))))

    for endings in (
        [((0, 6, 5), (7, 8)), ((0, 6, 5), (7, 1, 2)), ((1, 6), (7, 8))],
        [((1, 6), (7, 8, *[3] * 40))],
        [((1, 6), (7, 8, *[3] * 41, 4)), ((0, 6), (4,))],
    ):
        assert tree.chances(endings).tolist() == pytest.approx([alone(*each) for each in endings], abs=2e-3)
    assert roots[0].equal(untouched)


def a_call(new, past, adapted):
    return (
        torch.randint(PHOTO, (new,)),
        torch.arange(new) + past,
        torch.rand(new, past) < 0.7,
        torch.ones(new, new, dtype=torch.bool).tril(),
        torch.randn(4, 2, past, 8),
        torch.randint(new, (1 + new // 2,)),
        torch.tensor([adapted]),
        torch.randn(new, 32),
    )


@pytest.mark.parametrize("device", DEVICES)
def test_calls_that_share_a_batch_get_what_each_would_get_alone(decoder, device, eventually):
    calls = [a_call(*shape) for shape in [(1, 70, True), (20, 0, False), (3, 5, True)]]
    expected, batches = [decoder.alone(*call) for call in calls], []
    shared = Shared(decoder.to(device))
    run, shared.run = shared.run, lambda batch: batches.append(len(batch)) or run(batch)
    for _ in range(2):  # On a GPU the first records a graph, and the second only replays it.
        with ThreadPoolExecutor(3) as threads, shared.turn:
            found = [threads.submit(shared, *call) for call in calls]
            eventually(lambda: len(shared.waiting) == 3)
        for outputs, wanted in zip(found, expected, strict=True):
            torch.testing.assert_close(outputs.result(), wanted, atol=1e-3, rtol=0, check_device=False)
    assert batches == [3, 3]


def test_a_batch_that_fails_tells_its_callers_and_the_next_runs(decoder):
    shared, (tokens, *rest) = Shared(decoder), a_call(2, 2, False)
    with pytest.raises(IndexError):
        shared(tokens + 100, *rest)
    torch.testing.assert_close(shared(tokens, *rest), decoder.alone(tokens, *rest))


def test_the_served_reasoner_agrees_with_transformers(study):
    plain = LocalChat(hub.fetch_model(Settings().reasoner), torch.device("cpu"))
    request = "What does the label say? Give a very brief answer."
    ours, theirs = ("".join(chat.reply(SOUP, request, 12)) for chat in (study.chat, plain))
    assert ours.strip() == theirs.strip()
    assert "tomato soup" in ours.lower()

    pixels = plain.processor(text="<image>", images=[SOUP], return_tensors="pt")["pixel_values"][0]
    patches = plain.network.float().model.vision_model(pixel_values=pixels).last_hidden_state
    sight = study.chat.see(SOUP)
    assert torch.cosine_similarity(sight.gist, patches[0].mean(0), 0) > 0.99
    assert torch.cosine_similarity(sight.tokens, plain.network.model.connector(patches)[0]).mean() > 0.95


def test_a_description_owes_nothing_to_the_print_that_was_remembered(study):
    sight = study.chat.see(SOUP)
    memories = (study.chat.remember(sight, words) for words in ("Say pear.\n", "Say plum.\n"))
    first, second = ("".join(study.chat.write(memory, "Describe this.", 12)) for memory in memories)
    assert first == second != ""


@needs_gpu
def test_cuda_and_the_cpu_agree():
    studies = (Study(Settings(device=device)) for device in ("cpu", "cuda"))
    cpu, cuda = (
        study.answer(study.scene(as_picture(SOUP), None), "What is this?", (), ()) for study in studies
    )
    assert (cuda.spoken, cuda.confidence) == (cpu.spoken, pytest.approx(cpu.confidence, abs=0.03))


def test_fitting_and_serving_have_the_same_model(study):
    reasoner, decoder = trainable(hub.fetch_model(Settings().reasoner), torch.device("cpu"))
    assert decoder.turns.inv_freq.dtype == torch.float32
    decoder.adapt(study.fitted.adapter)
    fitted, served = (
        each.weigh(
            each.remember(study.chat.see(SOUP), ["Tomato Soup"]), "What is this?", ["tomato soup", "soup"]
        )
        for each in (Proposer(reasoner), study.proposer)
    )
    assert np.exp(served) == pytest.approx(np.exp(fitted), abs=0.05)


def test_guessing_ahead_changes_how_many_passes_it_takes_and_not_the_words(decoder):
    passes = []
    tokenizer = Tokenizer(WordLevel({str(token): token for token in range(10)}, "0"))
    script = replace(SCRIPT, closing="5", end=-1)
    plain = Reasoner(script, tokenizer, None, lambda *inputs: passes.append(1) or decoder.alone(*inputs))
    memory, expected = plain.remember(Sight(torch.randn(1, 32), None)), ()
    for _ in range(50):
        expected += (int(Tree(plain.decode, [memory]).after([(0, 5, *expected)]).argmax()),)
    for phrases in ({}, {(token,): 7 for token in range(10)}, fit_phrases([expected] * 2)):
        passes.clear()
        written = "".join(replace(plain, phrases=phrases).write(memory, "", 50))
        assert tuple(map(int, written.split())) == expected
    assert len(set(expected)) > 2
    assert len(passes) < 30


def test_a_phrase_must_come_from_two_descriptions():
    assert fit_phrases([(1, 2, 3, 4, 3, 4), (1, 2, 5)]) == {(1,): 2}


def test_the_cpu_runtime_keeps_nothing_of_its_last_call(study):
    if study.device.type != "cpu":
        pytest.skip("needs the CPU's runtime")
    reasoner = study.proposer.reasoner
    assert reasoner.remember(reasoner.see(SOUP), "A secret").any()
    for network in (reasoner.eye, reasoner.decoder):
        assert not any(each.data.any() for each in network.request.output_tensors)
        for held, example in zip(network.request.input_tensors, network.example, strict=True):
            assert np.array_equal(held.data[0], example)
