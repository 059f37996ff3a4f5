"""The int8 runtime: its arithmetic, its cache of conversions, and the default models on it."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from torch import nn

from crossfoot.vision import load_model
from crossfoot.vision.errors import CrossfootError
from crossfoot.vision.local import LocalModel
from crossfoot.vision.network.backend import TorchBackend
from crossfoot.vision.runtime import conversion
from crossfoot.vision.runtime.export import export
from crossfoot.vision.runtime.quantisation import rotation
from crossfoot.vision.runtime.session import open_session
from crossfoot.vision.tree import Branch, Feed

PASSAGE = "At the end of 2018, total assets were $36,500 million, and debt was $14,622 million."
QUESTION = f"{PASSAGE}\n\nWhat were total assets?"


def relative_error(actual, expected):
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


def quantised_product(weight, x, folder):
    linear = nn.Linear(*weight.shape[::-1], bias=False).requires_grad_(False)
    linear.weight.copy_(torch.from_numpy(weight))
    export(nn.Sequential(linear), {"x": np.float32}, folder / "linear.onnx", lambda _: None)
    return open_session(folder / "linear.onnx").run(None, {"x": x})[0]


def test_the_largest_products_do_not_saturate(tmp_path):
    # After the rotation, every activation and every weight is at the end of its range.
    extreme = np.tile(rotation(256).sum(0), 256 // len(rotation(256)))
    weight, x = np.stack([extreme, -extreme] * 128), np.stack([extreme, -extreme, 0 * extreme])
    assert quantised_product(weight, x, tmp_path) == pytest.approx(x @ weight.T, rel=1e-5)


def test_an_outlying_channel_does_not_drown_the_others(tmp_path):
    chance = np.random.default_rng(0)
    weight, x = chance.standard_normal((2, 256, 256), np.float32)
    x[:, 5], weight[:, 5] = 60, 0
    assert relative_error(quantised_product(weight, x, tmp_path), x @ weight.T) < 0.08


def test_the_exported_graphs_compute_what_the_modules_do(tiny_folder, tiny_int8, printed):
    def logits(backend):
        model = LocalModel(tiny_folder, backend)
        prompt = model.chat.prompt(QUESTION, [printed("36", (112, 112))])
        with model.prefixes.borrow([], 200) as tree:
            tree.tiles = prompt.tiles
            return tree.advance([Feed(Branch(), prompt.tokens, len(prompt.tokens))])[0]

    errors = list(map(relative_error, logits(tiny_int8), logits(TorchBackend.load(tiny_folder))))
    # Each of some twenty products adds about 1%, and a few tokens go to another expert.
    assert np.median(errors) < 0.06


@pytest.fixture
def checkpoint(tiny_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("CROSSFOOT_CACHE", str(tmp_path / "cache"))
    return shutil.copytree(tiny_folder, tmp_path / "model")


def test_a_conversion_is_redone_only_if_interrupted_damaged_or_stale(checkpoint, monkeypatch):
    runs = []

    def exporter(command, **_):
        runs.append(command)
        (command[-1] / "decoder.weights").write_bytes(b"weights")
        return subprocess.CompletedProcess(command, -9 if len(runs) == 1 else 0, b"")

    monkeypatch.setattr(conversion.subprocess, "run", exporter)
    with pytest.raises(CrossfootError, match="stopped"):
        conversion.converted(checkpoint)
    folder = conversion.converted(checkpoint)
    assert (conversion.converted(checkpoint), len(runs)) == (folder, 2)

    (folder / "decoder.weights").write_bytes(b"w")
    assert (conversion.converted(checkpoint) / "decoder.weights").read_bytes() == b"weights"

    (folder.parent / "left by a killed process").mkdir()
    os.utime(checkpoint / "model.safetensors", (1, 1))
    newer = conversion.converted(checkpoint)
    assert list(folder.parent.iterdir()) == [newer] != [folder]


def test_truncated_weights_are_named(checkpoint):
    os.truncate(checkpoint / "model.safetensors", 5000)
    with pytest.raises(CrossfootError, match="missing or damaged"):
        load_model(checkpoint)


def test_the_answerer_reads_a_passage_whatever_is_drafted_or_cached():
    model = load_model("answerer")
    reply = model.generate(QUESTION, max_tokens=30)
    assert "36,500" in reply
    for draft in (reply, PASSAGE):
        assert model.generate(QUESTION, max_tokens=30, draft=draft) == reply
    right, wrong = model.score(QUESTION, ["$36,500 million", "$14,622 million"])
    assert right > wrong + 0.5


def test_int8_logits_do_not_depend_on_how_tokens_are_grouped():
    model = load_model("answerer")
    if isinstance(model.backend, TorchBackend):
        pytest.skip("The default here is not the int8 runtime")
    tokens = model.chat.encode(PASSAGE)[:20]

    def logits(size):
        with model.prefixes.borrow([], 20) as tree:
            branch, pieces = Branch(), [tokens[at : at + size] for at in range(0, 20, size)]
            return np.concatenate([tree.advance([Feed(branch, p, size)])[0] for p in pieces])

    assert np.array_equal(logits(1), logits(20))


def test_the_reader_reads_offline_and_without_torch(printed, tmp_path):
    printed("Total assets were $36,500 million", (1024, 512)).save(tmp_path / "crop.png")
    script = """
import sys
from PIL import Image
from crossfoot.vision import load_model
image = Image.open("crop.png")
print(load_model("reader").generate("Convert this page to docling.", images=[image], max_tokens=40))
assert "torch" not in sys.modules
"""
    settings = os.environ | {"HF_HUB_OFFLINE": "1", "CROSSFOOT_RUNTIME": "int8"}
    load_model("reader")
    text = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=settings)
    assert text.startswith(b"<doctag>")
    assert b"Total assets were $36,500 million" in text
