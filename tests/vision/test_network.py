"""Worked examples of the Yuan3.0 mechanisms, and properties of the modules."""

import pytest
import torch
from torch import nn

from crossfoot.vision.config import LayerConfig, VisionConfig
from crossfoot.vision.network.checkpoint import load_network
from crossfoot.vision.network.encoder import Projector, Unshuffle
from crossfoot.vision.network.experts import (
    AttentionRouter,
    MixtureOfExperts,
    grouped_product,
    looped_product,
    top_experts,
)


def test_unshuffle_keeps_each_channels_block_together():
    patches = torch.tensor([[[0.0, 4], [1, 5], [2, 6], [3, 7]]])
    assert Unshuffle(2, 2)(patches).tolist() == [[list(range(8))]]
    grid = torch.randn(2, 3, 8, 8)
    expected = nn.PixelUnshuffle(4)(grid).flatten(2).mT
    assert torch.equal(Unshuffle(8, 4)(grid.flatten(2).mT), expected)


def test_the_projector_applies_silu_to_up():
    vision = VisionConfig(width=1, unshuffle=1, projector_width=1, projector_norm=False)
    projector = Projector(vision, 1, 1e-6).requires_grad_(False)
    for linear, weight in ((projector.up, 1), (projector.gate, 2), (projector.down, 1)):
        linear.weight.fill_(weight)
    assert projector(torch.ones(1)).item() == pytest.approx(1.4621, abs=1e-4)


def test_the_attention_router_attends_across_experts():
    router = AttentionRouter(1, 3).requires_grad_(False)
    router.scores.weight[:, 0] = torch.tensor([1.0, 0, -1, 1, 0, -1, 3, 0, -3])
    scores = router(torch.ones(1))
    chosen, weights = top_experts(scores, 2)
    assert scores.tolist() == pytest.approx([1.7256, 0, -1.7256], abs=1e-4)
    assert chosen.tolist() == [0, 1]
    assert weights.tolist() == pytest.approx([0.8489, 0.1511], abs=1e-4)


def test_grouped_experts_equal_a_sum_token_by_token():
    torch.manual_seed(0)
    moe, x = MixtureOfExperts(8, LayerConfig(4, 16, 2)), torch.randn(2, 3, 8)
    for token, output in zip(x.flatten(0, 1), moe(x).flatten(0, 1), strict=True):
        expected = torch.zeros(8)
        for expert, weight in zip(*top_experts(moe.router(token), 2), strict=True):
            gate, up = (moe.experts.w1[expert] @ token).chunk(2)
            expected = expected + weight * (moe.experts.w2[expert] @ (gate * gate.sigmoid() * up))
        assert torch.allclose(output, expected, atol=1e-6)


def test_gradients_reach_every_weight(tiny_folder):
    network = load_network(tiny_folder).requires_grad_(True)
    tokens = torch.tensor([[5, -1, -1, -1, -1, 7, 8]])
    vectors = network.encoder(torch.randn(1, 3, 56, 56))
    network(tokens, vectors).logsumexp(-1).sum().backward()
    assert [name for name, weight in network.named_parameters() if not weight.grad.any()] == []


def test_the_grouped_product_used_on_cuda_equals_the_loop():
    torch.manual_seed(0)
    rows, weights = torch.randn(7, 16).bfloat16(), torch.randn(4, 8, 16).bfloat16()
    ends = torch.tensor([0, 3, 3, 7], dtype=torch.int32)
    assert torch.allclose(grouped_product(rows, weights, ends), looped_product(rows, weights, ends))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="Needs a GPU")
def test_cuda_agrees_with_the_cpu(tiny_folder):
    tokens = torch.arange(100, 140)[None]
    expected = load_network(tiny_folder)(tokens)
    actual = load_network(tiny_folder, torch.bfloat16, "cuda")(tokens.cuda()).float().cpu()
    assert ((actual - expected).norm(dim=-1) / expected.norm(dim=-1)).median() < 0.06
