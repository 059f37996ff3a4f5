"""The whole network: embeddings and image vectors in, logits out."""

import torch
from torch import Tensor, nn

from ..config import LayerConfig, ModelConfig
from .attention import ATTENTIONS, Context
from .encoder import Encoder
from .experts import MixtureOfExperts


class Layer(nn.Module):
    def __init__(self, config: ModelConfig, layer: LayerConfig) -> None:
        super().__init__()
        self.residual_scale = config.residual_scale
        self.attention_norm = nn.RMSNorm(config.width, config.eps)
        self.attention = ATTENTIONS[layer.attention](config)
        self.moe_norm = nn.RMSNorm(config.width, config.eps)
        self.moe = MixtureOfExperts(config.width, layer)

    def forward(self, x: Tensor, context: Context, wanted: Tensor | None = None) -> Tensor:
        x = x + self.attention(self.attention_norm(x), context) * self.residual_scale
        if wanted is not None:
            x = x.index_select(-2, wanted)
        return x + self.moe(self.moe_norm(x)) * self.residual_scale


class Decoder(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.logit_scale = config.logit_scale
        self.layers = nn.ModuleList(Layer(config, layer) for layer in config.layers)
        self.norm = nn.RMSNorm(config.width, config.eps)
        self.head = nn.Linear(config.width, config.vocabulary, bias=False)

    def forward(self, x: Tensor, context: Context, wanted: Tensor) -> Tensor:
        """[B, T, d] to logits [B, wanted, vocabulary]."""
        *body, last = self.layers
        for layer in body:
            x = layer(x, context)
        return self.head(self.norm(last(x, context, wanted))) * self.logit_scale


class Network(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        self.encoder = Encoder(config.vision, config) if config.vision else None
        self.embedding = nn.Embedding(config.vocabulary, config.width)
        self.decoder = Decoder(config)
        self.tie_head()

    def tie_head(self) -> None:
        if self.config.tied_head:
            self.decoder.head.weight = self.embedding.weight

    def forward(
        self,
        tokens: Tensor,
        image_vectors: Tensor | None = None,
        context: Context | None = None,
        wanted: Tensor | None = None,
    ) -> Tensor:
        """Logits for tokens [B, T]. Image vectors stand in for the negative tokens, in order."""
        x = self.embedding(tokens.clamp(min=0)) * self.config.embedding_scale
        if image_vectors is not None:
            x = x.masked_scatter((tokens < 0)[..., None], image_vectors.to(x.dtype))
        every = torch.arange(tokens.shape[1], device=tokens.device)
        return self.decoder(x, context or Context(every), every if wanted is None else wanted)
