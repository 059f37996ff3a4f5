"""From tiles to vectors that the decoder reads: ViT, pixel-unshuffle and SwiGLU projector."""

from functools import partial

from torch import Tensor, nn
from torch.nn import functional

from ..config import ModelConfig, VisionConfig


def unshuffle(patches: Tensor, side: int, factor: int) -> Tensor:
    """[N, side², c] to [N, (side / factor)², c · factor²], in `nn.PixelUnshuffle`'s order."""
    count, blocks = patches.shape[0], side // factor
    grid = patches.reshape(count, blocks, factor, blocks, factor, -1)
    return grid.permute(0, 1, 3, 5, 2, 4).reshape(count, blocks * blocks, -1)


class Projector(nn.Module):
    def __init__(self, vision: VisionConfig, width: int, eps: float) -> None:
        super().__init__()
        merged, inner = vision.width * vision.unshuffle**2, vision.projector_width
        self.up = nn.Linear(merged, inner, bias=False)
        self.gate = nn.Linear(merged, inner, bias=vision.projector_gate_bias)
        self.down = nn.Linear(inner, width, bias=False)
        self.norm = nn.RMSNorm(width, eps) if vision.projector_norm else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        # As in Yuan, SiLU acts on `up`: the reverse of Llama's naming.
        return self.norm(self.down(functional.silu(self.up(x)) * self.gate(x)))


class Encoder(nn.Module):
    def __init__(self, vision: VisionConfig, config: ModelConfig) -> None:
        from timm.models.vision_transformer import VisionTransformer

        super().__init__()
        self.side, self.factor = vision.tile // vision.patch, vision.unshuffle
        self.vit = VisionTransformer(
            img_size=vision.tile,
            patch_size=vision.patch,
            num_classes=0,
            global_pool="",
            embed_dim=vision.width,
            depth=vision.depth,
            num_heads=vision.heads,
            mlp_ratio=vision.mlp_width / vision.width,
            init_values=1.0 if vision.layer_scale else None,
            class_token=vision.class_token,
            final_norm=vision.final_norm,
            norm_layer=partial(nn.LayerNorm, eps=vision.eps),
            act_layer=vision.activation,
        )
        self.projector = Projector(vision, config.width, config.eps)

    def forward(self, pixels: Tensor) -> Tensor:
        """[N, RGB, tile, tile] to [N, tokens per tile, d]."""
        patches = self.vit.forward_features(pixels)[:, self.vit.num_prefix_tokens :]
        return self.projector(unshuffle(patches, self.side, self.factor))
