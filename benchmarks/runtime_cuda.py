"""CUDA against the CPU, and beside transformers, with random weights at the real sizes.

python benchmarks/runtime_cuda.py
"""

import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
import transformers

from crossfoot.vision.decoding import Reply, decode
from crossfoot.vision.drafts import Drafter
from crossfoot.vision.loading import choose_runtime
from crossfoot.vision.network.backend import TorchBackend
from crossfoot.vision.tree import Branch, Feed, Tree

ANSWERER = transformers.GraniteMoeConfig(
    vocab_size=49155, hidden_size=1024, intermediate_size=512, num_hidden_layers=24,
    num_attention_heads=16, num_key_value_heads=8, num_local_experts=32, num_experts_per_tok=8,
    attention_multiplier=1 / 64, embedding_multiplier=12.0, residual_multiplier=0.22,
    logits_scaling=6.0, max_position_embeddings=131072, tie_word_embeddings=False,
)  # fmt: skip
READER = transformers.Idefics3Config(
    text_config={
        "model_type": "llama", "vocab_size": 100352, "hidden_size": 576, "intermediate_size": 1536,
        "num_hidden_layers": 30, "num_attention_heads": 9, "num_key_value_heads": 3,
    },
    vision_config={
        "hidden_size": 768, "intermediate_size": 3072, "num_hidden_layers": 12,
        "num_attention_heads": 12, "image_size": 512, "patch_size": 16,
    },
    scale_factor=4, image_token_id=100270, pad_token_id=100257,
)  # fmt: skip
CHANCE = np.random.default_rng(0)


def backends(stock: transformers.PreTrainedModel) -> tuple[TorchBackend, TorchBackend]:
    with tempfile.TemporaryDirectory() as folder:
        stock.save_pretrained(folder)
        return TorchBackend.load(Path(folder), "cpu"), TorchBackend.load(Path(folder), "cuda")


def logits(backend: TorchBackend, tokens: list[int], size: int, branches: int = 1) -> np.ndarray:
    """Of the last of `branches` equal sequences, fed `size` tokens at a time."""
    tree, paths = Tree(backend, threading.Lock()), [Branch() for _ in range(branches)]
    pieces = [tokens[at : at + size] for at in range(0, len(tokens), size)]
    return np.concatenate([tree.advance([Feed(b, p, len(p)) for b in paths])[-1] for p in pieces])


def compare(name: str, actual: np.ndarray, expected: np.ndarray) -> None:
    error = np.linalg.norm(actual - expected) / np.linalg.norm(expected)
    print(f"{name}: {error:.2%} from float32 on the CPU")


def seconds(work: Callable[[], object]) -> float:
    """The median of five, after one run to warm up."""
    times = []
    for _ in range(6):
        start = time.perf_counter()
        work()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return float(np.median(times[1:]))


def generate(backend: TorchBackend, prompt: list[int], count: int, draft: list[int]) -> list[int]:
    reply = Reply(Branch(), list(prompt), count, (), Drafter([], draft) if draft else None)
    list(decode(Tree(backend, threading.Lock()), [reply]))
    return reply.tokens


def answerer() -> None:
    with torch.device("cuda"):
        stock = transformers.AutoModelForCausalLM.from_config(ANSWERER, dtype=torch.bfloat16).eval()
    cpu, gpu = backends(stock)
    tokens = CHANCE.integers(3, 49000, 64).tolist()
    expected = logits(cpu, tokens, 64)
    compare("One pass", logits(gpu, tokens, 64), expected)
    compare("Chunks of 7", logits(gpu, tokens, 7), expected)
    compare("Token by token", logits(gpu, tokens, 1), expected)
    compare("Three sequences", logits(gpu, tokens, 8, 3), expected)
    theirs = stock(torch.tensor([tokens]).cuda()).logits[0]
    compare("transformers", theirs.float().cpu().numpy(), expected)

    def prompt() -> list[int]:
        """Of a new length each time, as requests are: some kernels are planned for each shape."""
        return CHANCE.integers(3, 49000, CHANCE.integers(900, 1100)).tolist()

    def stock_generate(count: int) -> None:
        lengths = {"max_new_tokens": count, "min_new_tokens": count}
        stock.generate(torch.tensor([prompt()]).cuda(), do_sample=False, pad_token_id=0, **lengths)

    engines = {
        "Crossfoot": lambda n: generate(gpu, prompt(), n, []),
        "transformers": stock_generate,
    }
    for name, run in engines.items():
        first, whole = seconds(lambda run=run: run(1)), seconds(lambda run=run: run(60))
        rates = f"prefill {1000 / first:.0f}/s, decode {59 / (whole - first):.0f}/s"
        print(f"{name}: {whole:.2f} s; {rates}")
    plain = generate(gpu, tokens, 60, [])
    print("The same reply with a draft:", generate(gpu, tokens, 60, plain) == plain)


def reader() -> None:
    stock = transformers.AutoModelForImageTextToText.from_config(
        READER, dtype=torch.bfloat16
    ).eval()
    (cpu, gpu), stock = backends(stock), stock.cuda()
    pixels = CHANCE.uniform(-1, 1, (1, 3, 512, 512)).astype(np.float32)
    compare("Image vectors", gpu.encode(pixels), cpu.encode(pixels))
    tokens = CHANCE.integers(3, 49000, 64).tolist()
    compare("Reader's logits", logits(gpu, tokens, 7), logits(cpu, tokens, 64))
    ours = seconds(lambda: gpu.encode(pixels))
    theirs = seconds(lambda: stock.get_image_features(torch.from_numpy(pixels)[None].cuda()))
    print(f"One tile at a time: {1 / ours:.0f} tiles/s, transformers {1 / theirs:.0f}")


if __name__ == "__main__":
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    print(torch.cuda.get_device_name(), "torch", torch.__version__, end=" ")
    print("transformers", transformers.__version__, "runtime", choose_runtime())
    answerer()
    reader()
