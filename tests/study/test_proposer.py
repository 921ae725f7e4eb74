import pytest
import torch
from transformers import LlamaConfig, LlamaForCausalLM

from benchmarks.cards import label, photographed
from model.photo import as_picture
from model.settings import Settings
from model.study.study import Study
from model.study.tree import Tree


@torch.no_grad()
def test_a_tree_gives_each_ending_the_chance_it_would_have_alone():
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    network = LlamaForCausalLM(LlamaConfig(vocab_size=9, initializer_range=0.5, **sizes)).eval()
    roots = [[1, 2, 3], [4, 5]]
    caches = (network(torch.tensor([root]), use_cache=True).cache for root in roots)
    tree = Tree(network, [torch.stack([torch.stack(layer[:2]) for layer in cache]) for cache in caches])

    def alone(prompt, tail):
        tokens = [*roots[prompt[0]], *prompt[1:], *tail]
        steps = network(torch.tensor([tokens])).logits[0].log_softmax(1)
        return float(sum(steps[at - 1, tokens[at]] for at in range(len(tokens) - len(tail), len(tokens))))

    for endings in ([((0, 6), (7, 8)), ((0, 6), (7, 1, 2)), ((1, 6), (7, 8))], [((1, 6), (7, 8, 3, 3))]):
        assert tree.chances(endings).tolist() == pytest.approx([alone(*each) for each in endings], abs=1e-4)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_and_the_cpu_agree():
    picture = as_picture(photographed(label(["Tomato Soup"])))
    studies = (Study(Settings(device=device)) for device in ("cpu", "cuda"))
    cpu, cuda = (study.answer(study.scene(picture, None), "What is this?", (), ()) for study in studies)
    assert (cuda.spoken, cuda.confidence) == (cpu.spoken, pytest.approx(cpu.confidence, abs=0.03))
