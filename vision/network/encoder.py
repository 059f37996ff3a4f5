"""From tiles to vectors that the decoder reads: ViT, pixel-unshuffle and SwiGLU projector."""

from functools import partial

from torch import Tensor, nn
from torch.nn import functional

from ..config import ModelConfig, VisionConfig


class Unshuffle(nn.Module):
    """[N, patches, c] to [N, patches / factor², c · factor²], in `nn.PixelUnshuffle`'s order.

    The first `skipped` patches are class tokens, and are dropped.
    """

    def __init__(self, side: int, factor: int, skipped: int = 0) -> None:
        super().__init__()
        self.blocks, self.factor, self.skipped = side // factor, factor, skipped

    def forward(self, patches: Tensor) -> Tensor:
        grid = patches[:, self.skipped :].unflatten(1, (self.blocks, self.factor) * 2)
        return grid.permute(0, 1, 3, 5, 2, 4).flatten(3).flatten(1, 2)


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
        self.unshuffle = Unshuffle(
            vision.tile // vision.patch, vision.unshuffle, int(vision.class_token)
        )
        self.projector = Projector(vision, config.width, config.eps)

    def forward(self, pixels: Tensor) -> Tensor:
        """[N, RGB, tile, tile] to [N, tokens per tile, d]."""
        return self.projector(self.unshuffle(self.vit.forward_features(pixels)))
