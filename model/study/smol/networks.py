"""SmolVLM as two functions of plain tensors, so that one definition can be trained, compiled for
a CPU and replayed on a GPU. Both are assembled from the layers that transformers loads."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

RANK, STRENGTH = 8, 2
"""The adapter's."""

Run = Callable[..., Sequence[Tensor]]
"""A Network, however it is run. Its tensors have no dimension for the batch."""


class Network(nn.Module):
    """`takes` and `gives` spell each tensor's dimensions after the batch: a dot for a fixed size, and
    a letter for one that varies. Padding an input with zeros changes no output."""

    takes: tuple[str, ...]
    gives: tuple[str, ...]

    def alone(self, *inputs: Tensor) -> list[Tensor]:
        device = next(self.parameters()).device
        return [output[0] for output in self(*(each[None].to(device) for each in inputs))]


class Eye(Network):
    """[y, x, colour] bytes to the photo's [token, width] for the decoder, and its gist."""

    takes, gives = ("...",), ("..", ".")

    def __init__(self, network: Any) -> None:
        super().__init__()
        self.vision, self.connector = network.model.vision_model, network.model.connector

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        places = self.vision.embeddings.position_embedding.weight
        levels = pixels.permute(0, 3, 1, 2).to(places.dtype) / 127.5 - 1
        patches = self.vision.embeddings.patch_embedding(levels).flatten(2).transpose(1, 2) + places
        for layer in self.vision.encoder.layers:
            patches = layer(patches, None)
        patches = self.vision.post_layernorm(patches)
        return self.connector(patches), patches.float().mean(1)


class Decoder(Network):
    """One pass of the language model over new tokens. Unlike transformers' own, it keeps no cache,
    and takes as an input whether the adapter acts."""

    takes, gives = ("n", "n", "np", "nn", "..p.", "w", ".", "n."), ("w.", "..n.")

    def __init__(self, network: Any) -> None:
        super().__init__()
        text = network.get_decoder()
        self.words, self.turns, self.norm = text.embed_tokens, text.rotary_emb, text.norm
        self.words.weight.data[network.config.image_token_id] = 0
        self.group = text.config.num_attention_heads // text.config.num_key_value_heads
        self.layers: Any = nn.ModuleList(Layer(layer, self.group) for layer in text.layers)
        self.head = network.get_output_embeddings()

    @property
    def adapter(self) -> dict[str, nn.Parameter]:
        """By the names that a bundle stores them under."""
        return {
            f"layers.{number}.{name}.lora_{half}.default.weight": weight
            for number, layer in enumerate(self.layers)
            for detour in (layer.qv, layer.o, layer.down)
            for half, weights in (("A", detour.narrow), ("B", detour.widen))
            for name, weight in zip(detour.names, weights, strict=True)
        }

    def adapt(self, adapter: dict[str, Tensor]) -> None:
        for name, weight in self.adapter.items():
            weight.data = adapter[name].to(weight, copy=True)

    def forward(
        self,
        tokens: Tensor,
        places: Tensor,
        sees_past: Tensor,
        sees_new: Tensor,
        past: Tensor,
        wanted: Tensor,
        adapted: Tensor,
        seen: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """The log probabilities of what follows the `wanted` ones of the new tokens, and their Memory.

        `seen` is the eye's output at the photo's tokens, and zero elsewhere."""
        states = self.words(tokens)
        states, past = states + seen.to(states.dtype), past.to(states.dtype)
        cos, sin = (each[:, None] for each in self.turns(states, places))
        sees = torch.cat([sees_past, sees_new], 2).repeat(1, self.group, 1)[:, None]
        mask, strength = (sees.to(past.dtype) - 1) * 1e4, adapted[:, None].to(past.dtype) * STRENGTH
        memories, fresh = past.flatten(1, 2).split(self.layers[0].heads, 1), []
        for layer, keys, values in zip(self.layers, memories[::2], memories[1::2], strict=True):
            states, *memory = layer(states, cos, sin, mask, strength, keys, values)
            fresh += memory
        chosen = states.gather(1, wanted[..., None].expand(-1, -1, states.shape[2]))
        return self.head(self.norm(chosen)).float().log_softmax(2), torch.stack(fresh, 1)


class Layer(nn.Module):
    def __init__(self, layer: Any, group: int) -> None:
        """`group` query heads share each head of keys and values."""
        super().__init__()
        attention, mlp = layer.self_attn, layer.mlp
        self.group, self.width, self.wide = group, attention.head_dim, mlp.down_proj.in_features
        self.heads = attention.k_proj.out_features // self.width
        self.first_norm, self.second_norm = layer.input_layernorm, layer.post_attention_layernorm
        self.asking = _joined(attention.q_proj, attention.k_proj, attention.v_proj)
        self.merging, self.widening = attention.o_proj, _joined(mlp.gate_proj, mlp.up_proj)
        self.narrowing = mlp.down_proj
        self.qv = Detour(layer, "self_attn.q_proj", "self_attn.v_proj", gap=attention.k_proj.out_features)
        self.o, self.down = Detour(layer, "self_attn.o_proj"), Detour(layer, "mlp.down_proj")

    def forward(
        self, states: Tensor, cos: Tensor, sin: Tensor, mask: Tensor, strength: Tensor, *past: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        batch, heads, group, width = states.shape[0], self.heads, self.group, self.width
        normed = self.first_norm(states)
        asked = (self.asking(normed) + self.qv(normed, strength)).view(batch, -1, (group + 2) * heads, width)
        turning, values = asked.transpose(1, 2).split([(group + 1) * heads, heads], 1)
        queries, keys = _turned(turning, cos, sin, width).split([group * heads, heads], 1)
        # Queries that share keys are laid end to end, which spares a copy of the keys for each.
        queries = queries.reshape(batch, heads, -1, width) * width**-0.5
        scores = queries @ torch.cat([past[0], keys], 2).transpose(2, 3) + mask
        attended = scores.softmax(3) @ torch.cat([past[1], values], 2)
        attended = attended.reshape(batch, heads * group, -1, width).transpose(1, 2)
        attended = attended.reshape(batch, -1, heads * group * width)
        states = states + self.merging(attended) + self.o(attended, strength)
        gates, wide = self.widening(self.second_norm(states)).split(self.wide, 2)
        wide = functional.silu(gates) * wide
        return states + self.narrowing(wide) + self.down(wide, strength), keys, values


class Detour(nn.Module):
    """The low-rank adapter (LoRA) of dense layers that share an input, with `gap` outputs between theirs."""

    def __init__(self, layer: nn.Module, *names: str, gap: int = 0) -> None:
        super().__init__()
        self.names, self.gap = names, gap
        weights = [layer.get_parameter(f"{name}.weight") for name in names]
        self.narrow = nn.ParameterList(weight.new_zeros(RANK, weight.shape[1]) for weight in weights)
        self.widen = nn.ParameterList(weight.new_zeros(len(weight), RANK) for weight in weights)

    def forward(self, inputs: Tensor, strength: Tensor) -> Tensor:
        narrow, widen = torch.cat(list(self.narrow)), self.widen[0]
        for block in list(self.widen)[1:]:
            above = functional.pad(widen, (0, RANK, 0, self.gap))
            widen = torch.cat([above, functional.pad(block, (widen.shape[1], 0))])
        narrowed = functional.linear(inputs.to(narrow.dtype), narrow) * strength
        return functional.linear(narrowed, widen).to(inputs.dtype)


def _joined(*layers: nn.Linear) -> nn.Linear:
    joined = nn.Linear(layers[0].in_features, sum(layer.out_features for layer in layers), False, "meta")
    joined.weight = nn.Parameter(torch.cat([layer.weight for layer in layers]))
    return joined


def _turned(vectors: Tensor, cos: Tensor, sin: Tensor, width: int) -> Tensor:
    """Rotary position encoding."""
    return vectors * cos + torch.cat([-vectors[..., width // 2 :], vectors[..., : width // 2]], dim=-1) * sin
