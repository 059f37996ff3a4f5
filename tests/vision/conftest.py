import shutil

import pytest
import torch
from PIL import Image, ImageDraw, ImageFont

from crossfoot.vision.config import LayerConfig, ModelConfig, VisionConfig, read_config
from crossfoot.vision.hub import fetch_checkpoint
from crossfoot.vision.network.checkpoint import save_network
from crossfoot.vision.network.decoder import Network
from crossfoot.vision.runtime.export import export_checkpoint
from crossfoot.vision.runtime.session import Int8Backend


@pytest.fixture(scope="session")
def printed():
    def draw(text, size=(512, 512)):
        image = Image.new("RGB", size, "white")
        ImageDraw.Draw(image).text((20, 20), text, fill="black", font=ImageFont.load_default(28))
        return image

    return draw


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    """Random weights with every kind of layer, Yuan's vision layout and the answerer's tokens."""
    vision = VisionConfig(
        max_tiles=4, tile=56, width=32, depth=1, heads=2, mlp_width=64, projector_width=64
    )
    layers = (LayerConfig(64), LayerConfig(32, 4, 2), LayerConfig(32, 6, 2, router="attention"))
    config = ModelConfig(49155, 64, 4, 2, 16, layers, 600, stop_tokens=(0,), vision=vision)
    folder = tmp_path_factory.mktemp("tiny")
    torch.manual_seed(0)
    network = Network(config)
    # Small embeddings make a token's logits depend on its context more than on itself.
    network.embedding.weight.data *= 0.05
    save_network(network, folder)
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(fetch_checkpoint("answerer") / name, folder)
    return folder


@pytest.fixture(scope="session")
def tiny_int8(tiny_folder, tmp_path_factory):
    target = tmp_path_factory.mktemp("converted")
    export_checkpoint(tiny_folder, target)
    return Int8Backend(target, read_config(tiny_folder))
