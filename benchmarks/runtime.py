"""The int8 runtime beside llama.cpp and transformers, on a folder of filings.

    python benchmarks/runtime.py FILINGS requests --llama-python PYTHON --gguf BF16.gguf
    python benchmarks/runtime.py FILINGS transformers perplexity drafts tiles start long

Every third filing in name order is used: those were not read while tuning.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import psutil
import pymupdf

from crossfoot.vision import load_model
from crossfoot.vision.decoding import log_probabilities
from crossfoot.vision.hub import fetch_checkpoint
from crossfoot.vision.local import LocalModel
from crossfoot.vision.runtime.session import open_session, thread_count
from crossfoot.vision.tree import Branch, Feed

PROMPT_TOKENS, REPLY_TOKENS = 1000, 60
QUESTION = "\n\nAccording to this excerpt, what changed during the period, by how much, and why?"
THREADS = thread_count()
Timer = Callable[[str], list[float]]


def local(name: str) -> LocalModel:
    model = load_model(name)
    assert isinstance(model, LocalModel)
    return model


def filings(folder: Path) -> Iterator[str]:
    """The text of each long filing from a third of the way in, where results are discussed."""
    for path in sorted(folder.glob("*.pdf"))[2::3]:
        with pymupdf.open(path) as pdf:
            if len(pdf) >= 50:
                pages = pdf.pages(len(pdf) // 3, len(pdf) // 3 + 16)
                yield " ".join(" ".join(page.get_text() for page in pages).split())


def prompt_of(text: str, tokens: int = PROMPT_TOKENS) -> str:
    chat = local("answerer").chat
    room = tokens - len(chat.prompt(QUESTION).tokens)
    return chat.tokenizer.decode(chat.encode(text)[:room]) + QUESTION


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The best of `repeats`."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def limits() -> tuple[float, float]:
    """Tokens/s if prefill were only its int8 products, and decoding only reading its weights."""
    import torch

    from crossfoot.vision.runtime.graph import Graph
    from crossfoot.vision.runtime.quantisation import product

    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "weights").open("wb") as weights:
            graph = Graph(weights)
            result = product(graph, graph.input("x", np.uint8), torch.randn(1024, 1024))
            graph.output(result)
            graph.save(Path(folder, "product.onnx"))
        session, x = open_session(Path(folder, "product.onnx")), np.ones((960, 1024), np.uint8)
        products = x.size * 1024 / seconds(lambda: session.run(None, {"x": x}), 200)
    memory = np.ones((THREADS, 2**27 // THREADS), np.int64)
    with ThreadPoolExecutor(THREADS) as pool:
        bandwidth = memory.nbytes / seconds(lambda: list(pool.map(np.max, memory)), 20)
    c = local("answerer").backend.config
    attention = 2 * (c.heads + c.kv_heads) * c.head_width
    active = c.width * sum(attention + 3 * layer.top_k * layer.expert_width for layer in c.layers)
    print(f"Limit: {2 * products / 1e9:.0f} int8 GOP/s, {bandwidth / 1e9:.1f} GB/s")
    return products / active, bandwidth / (active + c.vocabulary * c.width)


def time_ours(prompt: str, *, speculate: bool) -> list[float]:
    model = local("answerer")
    model.speculate = speculate
    model.prefixes.clear()
    stream = model.stream(prompt, max_tokens=REPLY_TOKENS)
    return [seconds(lambda: next(stream)), seconds(lambda: list(stream))]


def llama_timer(options: argparse.Namespace, kind: str, flash: bool) -> Timer:
    script = Path(__file__).with_name("runtime_llama.py")
    command = [options.llama_python, script, options.gguf, kind, flash, THREADS, REPLY_TOKENS]
    pipe = subprocess.PIPE
    peer = subprocess.Popen([*map(str, command)], stdin=pipe, stdout=pipe, text=True)

    def timer(prompt: str) -> list[float]:
        assert peer.stdin and peer.stdout
        print(local("answerer").chat.prompt(prompt).tokens, file=peer.stdin, flush=True)
        return json.loads(peer.stdout.readline())

    return timer


def others_seconds() -> float:
    """Processor time used so far by everything but this benchmark."""
    machine, me = psutil.cpu_times(), psutil.Process()
    ours = sum(sum(process.cpu_times()[:2]) for process in [me, *me.children()])
    return machine.user + machine.nice + machine.system - ours


def undisturbed(timer: Timer, prompt: str) -> list[float]:
    """Repeats a timing until other programs have left it alone."""
    while True:
        before = others_seconds()
        times = timer(prompt)
        if others_seconds() - before < 0.05 * sum(times):
            return times
        print("The machine was busy; timing again", file=sys.stderr)
        while psutil.cpu_percent(1) > 10:
            pass


def race(timers: dict[str, Timer], options: argparse.Namespace) -> None:
    """Engines take turns on each request, so that a noisy minute costs them all alike."""
    model, times = local("answerer"), defaultdict(list)
    prefill_limit, decode_limit = limits()
    for timer in timers.values():
        timer("Warm up.")
    for prompt in map(prompt_of, filings(options.filings)):
        if len(model.chat.encode(model.generate(prompt, max_tokens=REPLY_TOKENS))) < REPLY_TOKENS:
            continue  # The answer ends by itself too soon.
        for name, timer in timers.items():
            times[name].append(undisturbed(timer, prompt))
        print(
            {name: np.round(runs[-1], 2).tolist() for name, runs in times.items()}, file=sys.stderr
        )
        if len(times["Crossfoot"]) == options.count:
            break
    ours = np.mean(times["Crossfoot"], 0).sum()
    for name, runs in times.items():
        prefill, decode = np.mean(runs, 0)
        reading, writing = PROMPT_TOKENS / prefill, (REPLY_TOKENS - 1) / decode
        print(
            f"{name:28} {prefill + decode:6.2f} s {(prefill + decode) / ours:5.2f}x | "
            f"prefill {reading:4.0f}/s {reading / prefill_limit:4.0%} | "
            f"decode {writing:5.1f}/s {writing / decode_limit:4.0%}"
        )


def requests(options: argparse.Namespace) -> None:
    timers: dict[str, Timer] = {
        "Crossfoot": partial(time_ours, speculate=True),
        "Crossfoot, no speculation": partial(time_ours, speculate=False),
    }
    for kind in ("Q8_0", "Q4_0") if options.gguf else ():
        timers[f"llama.cpp {kind}"] = llama_timer(options, kind, not options.no_flash)
    race(timers, options)


def stock(name: str, dtype: str):  # noqa: ANN201
    import torch
    import transformers as library

    torch.set_num_threads(THREADS)
    torch.set_grad_enabled(False)
    kind = library.AutoModelForImageTextToText if name == "reader" else library.AutoModelForCausalLM
    return kind.from_pretrained(fetch_checkpoint(name), dtype=dtype)


def transformers(options: argparse.Namespace) -> None:
    import torch

    def timer(network: torch.nn.Module, prompt: str) -> list[float]:
        tokens, cache, times = (
            torch.tensor([local("answerer").chat.prompt(prompt).tokens]),
            None,
            [],
        )
        for _ in range(REPLY_TOKENS if tokens.shape[1] > 100 else 2):
            start = time.perf_counter()
            output = network(tokens, past_key_values=cache, logits_to_keep=1)
            tokens, cache = output.logits.argmax(-1), output.past_key_values
            times.append(time.perf_counter() - start)
        return [times[0], sum(times[1:])]

    timers: dict[str, Timer] = {"Crossfoot": partial(time_ours, speculate=True)}
    for dtype in ("float32", "bfloat16"):
        timers[f"transformers {dtype}"] = partial(timer, stock("answerer", dtype))
    race(timers, options)


def perplexity(options: argparse.Namespace) -> None:
    import torch

    model, network, losses, agreed = local("answerer"), stock("answerer", "bfloat16"), [], []
    for text in islice(filings(options.filings), options.count):
        tokens = model.chat.encode(text)[:513]
        with model.prefixes.borrow([], 512) as tree:
            (ours,) = tree.advance([Feed(Branch(), tokens[:-1], 512)])
        theirs = network(torch.tensor([tokens[:-1]])).logits[0].float().numpy()
        losses.append([-log_probabilities(logits, tokens[1:]).mean() for logits in (ours, theirs)])
        agreed.append((ours.argmax(1) == theirs.argmax(1)).mean())
    int8, bf16 = np.exp(np.mean(losses, 0))
    print(f"Perplexity on {len(losses)} x 512 tokens: {int8:.3f}, bfloat16 {bf16:.3f}", end=" ")
    print(f"({int8 / bf16 - 1:+.1%}); the same first choice at {np.mean(agreed):.1%} of tokens")


def drafts(options: argparse.Namespace) -> None:
    model, same = local("answerer"), []
    for prompt in map(prompt_of, islice(filings(options.filings), options.count)):
        model.prefixes.clear()
        model.speculate = False
        plain = model.generate(prompt, max_tokens=REPLY_TOKENS)
        model.speculate = True
        for draft in (None, plain, plain.replace("the", "a")):
            same.append(model.generate(prompt, max_tokens=REPLY_TOKENS, draft=draft) == plain)
    print(f"With drafts and a reused prefix, {sum(same)} of {len(same)} replies are unchanged")


def tiles(options: argparse.Namespace) -> None:
    import torch

    pixels = np.random.default_rng(0).uniform(-1, 1, (1, 3, 512, 512)).astype(np.float32)
    ours = seconds(partial(local("reader").backend.encode, pixels), 6)
    print(f"ViT and projector: {1 / ours:.2f} tiles/s")
    for dtype in ("bfloat16", "float32"):
        encode = stock("reader", dtype).get_image_features
        theirs = seconds(partial(encode, torch.from_numpy(pixels)[None]), 3)
        print(f"transformers {dtype}: {1 / theirs:.2f} tiles/s, {theirs / ours:.1f}x the time")


def in_new_process(prompt: str) -> str:
    script = """
import sys, time
from crossfoot.vision import load_model
stream = load_model("answerer").stream(sys.stdin.read(), max_tokens=60)
first = next(stream)
print(f"first token after {time.time() - float(sys.argv[1]):.1f} s;", end=" ")
reply = first + "".join(stream)
peak = next(line for line in open("/proc/self/status") if "VmHWM" in line).split()[1]
print(f"peak {int(peak) * 1024 / 1e9:.2f} GB; {reply[:70]!r}", end="")
"""
    command = [sys.executable, "-c", script, str(time.time())]
    return subprocess.check_output(command, input=prompt, text=True)


def start(options: argparse.Namespace) -> None:
    for _ in range(3):
        print("Short prompt:", in_new_process("What is a balance sheet?"))
    print("1,000 tokens:", in_new_process(prompt_of(next(filings(options.filings)))))


def long(options: argparse.Namespace) -> None:
    print("8,000 tokens:", in_new_process(prompt_of(next(filings(options.filings)), 8000)))


if __name__ == "__main__":
    parts = {
        f.__name__: f for f in (requests, transformers, perplexity, drafts, tiles, start, long)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filings", type=Path)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--count", type=int, default=3, help="how many filings to use")
    parser.add_argument("--llama-python", default=sys.executable)
    parser.add_argument("--gguf", help="the answerer, from llama.cpp's convert_hf_to_gguf.py")
    parser.add_argument("--no-flash", action="store_true", help="llama.cpp's other attention")
    arguments = parser.parse_args()
    os.environ["CROSSFOOT_RUNTIME"] = "int8"
    local("answerer")
    for part in arguments.parts:
        parts[part](arguments)
