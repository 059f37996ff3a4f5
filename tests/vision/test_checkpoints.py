"""The real checkpoints in float32, against transformers."""

import numpy as np
import pytest
import torch
import transformers

from crossfoot.vision.hub import fetch_checkpoint
from crossfoot.vision.local import LocalModel
from crossfoot.vision.network.backend import TorchBackend
from crossfoot.vision.tiling import normalise
from crossfoot.vision.tree import Branch, Feed

QUESTION = "Total assets were $36,500 million. 总资产是多少？"


def exact_model(name):
    folder = fetch_checkpoint(name)
    return LocalModel(folder, TorchBackend.load(folder))


def logits_of(model, prompt, *cuts):
    """Of every token, fed in pieces that end at `cuts`."""
    model.prefixes.clear()
    with model.prefixes.borrow([], len(prompt.tokens)) as tree:
        tree.tiles, branch, ends = prompt.tiles, Branch(), [*cuts, len(prompt.tokens)]
        pieces = [prompt.tokens[a:b] for a, b in zip([0, *cuts], ends, strict=True)]
        return np.concatenate([tree.advance([Feed(branch, p, len(p))])[0] for p in pieces])


def test_answerer_matches_transformers_with_and_without_its_cache():
    folder, model = fetch_checkpoint("answerer"), exact_model("answerer")
    prompt = model.chat.prompt(QUESTION, system="Be brief.")
    whole = logits_of(model, prompt)
    count = len(prompt.tokens)
    cached = logits_of(model, prompt, 9, count - 2, count - 1)
    del model

    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": QUESTION}]
    inputs = transformers.AutoTokenizer.from_pretrained(folder).apply_chat_template(
        messages, add_generation_prompt=True, return_tensors="pt"
    )
    reference = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    with torch.inference_mode():
        expected = reference(**inputs).logits[0].numpy()

    assert prompt.tokens == inputs["input_ids"][0].tolist()
    assert np.abs(whole - expected).max() < 1e-3
    assert np.abs(whole - cached).max() < 1e-3


@pytest.fixture(scope="module")
def reader():
    return exact_model("reader")


def stock_inputs(image, longest_edge):
    # The default backend resizes with torchvision, which rounds some pixels one level differently.
    processor = transformers.AutoProcessor.from_pretrained(
        fetch_checkpoint("reader"), backend="pil"
    )
    content = [{"type": "image"}, {"type": "text", "text": "Convert table to OTSL."}]
    text = processor.apply_chat_template(
        [{"role": "user", "content": content}], add_generation_prompt=True
    )
    size = {"longest_edge": longest_edge}
    return processor(text=text, images=[image], size=size, return_tensors="pt")


def test_reader_matches_transformers_on_an_image(reader, printed):
    image = printed("Total assets 36,500", (1024, 512))
    inputs = stock_inputs(image, 1024)
    reference = transformers.AutoModelForImageTextToText.from_pretrained(
        fetch_checkpoint("reader"), dtype=torch.float32
    )
    with torch.inference_mode():
        expected = reference(**inputs).logits[0].numpy()
    prompt = reader.chat.prompt("Convert table to OTSL.", [image])
    # The first cut falls inside the tile.
    assert np.abs(logits_of(reader, prompt, 30, len(prompt.tokens) - 1) - expected).max() < 1e-3


def test_reader_frames_tiles_as_its_own_processor_does(reader, printed):
    image = printed("Total assets 36,500\n" * 40, (2048, 1024))
    inputs = stock_inputs(image, 2048)
    prompt = reader.chat.prompt("Convert table to OTSL.", [image])
    placeholder = reader.chat.tokenizer.token_to_id("<image>")
    assert [t if t >= 0 else placeholder for t in prompt.tokens] == inputs["input_ids"][0].tolist()
    tiles = np.stack([prompt.tiles[token] for token in [t for t in prompt.tokens if t < 0][::64]])
    difference = normalise(tiles, reader.backend.config.vision) - inputs["pixel_values"][0].numpy()
    assert np.abs(difference).max() < 1e-5
