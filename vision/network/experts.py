"""The mixture of experts: a router picks a few SwiGLU experts for each token."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..config import LayerConfig


class LinearRouter(nn.Module):
    def __init__(self, width: int, experts: int) -> None:
        super().__init__()
        self.scores = nn.Linear(width, experts, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return self.scores(x)


class AttentionRouter(nn.Module):
    """Yuan's router: within one token, the experts attend to each other."""

    def __init__(self, width: int, experts: int) -> None:
        super().__init__()
        self.scores = nn.Linear(width, 3 * experts, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = self.scores(x).float().chunk(3, -1)
        return ((q.unsqueeze(-1) * k.unsqueeze(-2)).softmax(-1) * v.unsqueeze(-2)).sum(-1)


ROUTERS = {"linear": LinearRouter, "attention": AttentionRouter}


def top_experts(scores: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """The best experts [..., count], and their weights: a softmax over those alone."""
    best, chosen = scores.float().topk(count, -1)
    return chosen, best.softmax(-1)


def swiglu(packed: Tensor) -> Tensor:
    gate, up = packed.chunk(2, -1)
    return functional.silu(gate) * up


class Experts(nn.Module):
    def __init__(self, width: int, config: LayerConfig) -> None:
        super().__init__()
        count, inner = config.experts, config.expert_width
        self.top_k = config.top_k
        self.w1 = nn.Parameter(torch.empty(count, 2 * inner, width))
        self.w2 = nn.Parameter(torch.empty(count, width, inner))
        for weight in (self.w1, self.w2):
            bound = weight.shape[-1] ** -0.5
            nn.init.uniform_(weight, -bound, bound)

    def forward(self, x: Tensor, scores: Tensor | None) -> Tensor:
        if scores is None:
            return swiglu(x @ self.w1[0].T) @ self.w2[0].T
        if not x.numel():
            return x
        chosen, weights = top_experts(scores.flatten(0, -2), self.top_k)
        experts, order = chosen.flatten().sort(stable=True)
        every = torch.arange(len(self.w1), device=x.device)
        ends = torch.searchsorted(experts, every, right=True, out_int32=True)
        inputs = x.flatten(0, -2)[order // self.top_k]  # [T * top_k, d], expert by expert
        product = grouped_product if x.is_cuda and x.dtype == torch.bfloat16 else looped_product
        outputs = product(swiglu(product(inputs, self.w1, ends)), self.w2, ends)
        by_token = outputs[order.argsort()].unflatten(0, chosen.shape)
        return (by_token * weights[..., None].to(x.dtype)).sum(1).view_as(x)


def grouped_product(rows: Tensor, weights: Tensor, ends: Tensor) -> Tensor:
    """Multiplies each expert's run of rows by its own matrix, in one kernel."""
    return functional.grouped_mm(rows, weights.mT, offs=ends)


def looped_product(rows: Tensor, weights: Tensor, ends: Tensor) -> Tensor:
    runs = rows.tensor_split(ends[:-1].tolist())
    return torch.cat([run @ weights[expert].T for expert, run in enumerate(runs) if len(run)])


class MixtureOfExperts(nn.Module):
    """With one expert there is nothing to route, and this is a dense FFN."""

    def __init__(self, width: int, config: LayerConfig) -> None:
        super().__init__()
        self.router = ROUTERS[config.router](width, config.experts) if config.experts > 1 else None
        self.experts = Experts(width, config)

    def forward(self, x: Tensor) -> Tensor:
        return self.experts(x, None if self.router is None else self.router(x))
