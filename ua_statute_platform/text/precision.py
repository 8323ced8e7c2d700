"""Running a transformer in the cheapest arithmetic that keeps its output. Imports torch."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor, nn

LEAST_COSINE = 0.995

Reduction = Callable[[nn.Module], None]


class Int8Linear(nn.Module):
    """A linear layer in 8-bit integers, with a scale for each token and each output.

    The usual single scale for all tokens is ruined by a few huge activations: multilingual MiniLM keeps a cosine
    of only 0.7 with it. A token's own scale also makes its result independent of the rest of the batch.
    """

    # Without VNNI, x86 adds two products in 16 bits, which 7-bit weights cannot overflow.
    WEIGHT_LEVELS = 63
    LEVELS = 127

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight = layer.weight.detach()
        self.scales = weight.abs().amax(1).clamp_min(1e-12) / self.WEIGHT_LEVELS
        self.zeros = torch.zeros(len(weight), dtype=torch.int64)
        self.packed = torch.ops.onednn.qlinear_prepack((weight / self.scales[:, None]).round().to(torch.int8), None)
        self.bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias.detach()

    def forward(self, hidden: Tensor) -> Tensor:
        step = hidden.abs().amax(-1, keepdim=True).clamp_min_(1e-12).div_(self.LEVELS)
        zero = self.LEVELS + 1
        levels = (hidden / step).add_(zero + 0.5).to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, zero, self.packed, self.scales, self.zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self.bias, products, step, out=products)


def to_int8(backbone: nn.Module) -> None:
    for parent in list(backbone.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.Linear:
                setattr(parent, name, Int8Linear(child))


def to_bfloat16(backbone: nn.Module) -> None:
    backbone.to(torch.bfloat16)
    backbone.register_forward_hook(_widen)


def to_float16(backbone: nn.Module) -> None:
    """For a GPU."""
    backbone.to(torch.float16)
    backbone.register_forward_hook(_widen)


def _widen(backbone: nn.Module, inputs: object, output: dict[str, Any]) -> None:
    """Pooling and scoring heads stay in float32, since 8 significant bits would tie their scores."""
    for name, value in list(output.items()):
        if isinstance(value, Tensor) and value.is_floating_point():
            output[name] = value.float()


def native_reduction() -> Reduction | None:
    """What this CPU does faster than float32. Elsewhere bfloat16 is emulated, and many times slower."""
    has = torch.cpu.get_capabilities()
    if has.get("avx512_bf16") or has.get("amx_bf16"):
        return to_bfloat16
    return to_int8 if has.get("avx2") else None


@torch.no_grad()
def keeps_output(backbone: nn.Module, reduce: Reduction, probe: Mapping[str, Tensor]) -> bool:
    """Try the reduction on a copy: not every architecture bears it."""
    shared = {id(weight): nn.Parameter(weight.data) for weight in backbone.parameters()}
    trial = copy.deepcopy(backbone, shared)
    try:
        reduce(trial)
        before, after = (model(**probe)[0].mean(1) for model in (backbone, trial))
    except (AttributeError, RuntimeError, TypeError, ValueError):
        return False
    return bool(torch.cosine_similarity(before, after).min() >= LEAST_COSINE)
