"""Sentence embeddings from MiniLM, as ONNX. The model reads English only."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from ..vision.hub import fetch
from .records import Passage, Vectors
from .terms import is_chinese

if TYPE_CHECKING:
    from onnxruntime import InferenceSession
    from tokenizers import Tokenizer

REPO = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS = "onnx/model_quantized.onnx"
# Stored with the vectors, so that those of two models are never compared.
MODEL = f"{REPO}@{REVISION[:8]}/{WEIGHTS}"
WIDTH = 384
MAX_TOKENS = 128
BATCH = 16
# Shorter prose is a heading or a label, which keywords find as well.
MIN_WORDS = 8


@cache
def load_embedder() -> tuple["Tokenizer", "InferenceSession"]:
    import onnxruntime
    from tokenizers import Tokenizer

    folder = fetch(REPO, [WEIGHTS, "tokenizer.json"], REVISION)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_truncation(MAX_TOKENS)
    tokenizer.enable_padding()
    options = onnxruntime.SessionOptions()  # pyright: ignore[reportAttributeAccessIssue]
    # Idle threads would otherwise spin, on cores that the answerer needs next.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return tokenizer, onnxruntime.InferenceSession(
        folder / WEIGHTS, options, ["CPUExecutionProvider"]
    )


def embed(texts: Sequence[str]) -> np.ndarray:
    """Unit vectors [texts, WIDTH]."""
    vectors = np.zeros((len(texts), WIDTH), np.float32)
    # Texts of like length share a batch, so that little of it is padding.
    order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
    for start in range(0, len(order), BATCH):
        tokenizer, session = load_embedder()
        batch = order[start : start + BATCH]
        encoded = tokenizer.encode_batch([texts[index] for index in batch])
        ids = np.array([text.ids for text in encoded], np.int64)
        mask = np.array([text.attention_mask for text in encoded], np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        summed = (np.asarray(session.run(None, inputs)[0]) * mask[..., None]).sum(axis=1)
        vectors[batch] = summed / np.linalg.norm(summed, axis=1, keepdims=True)
    return vectors


def embed_passages(passages: dict[int, Passage]) -> Vectors:
    """Vectors for the English prose among these passages."""
    texts = {
        key: passage.text
        for key, passage in passages.items()
        if passage.table is None
        and len(passage.text.split()) >= MIN_WORDS
        and not is_chinese(passage.text)
    }
    return Vectors(MODEL, list(texts), embed(list(texts.values())).astype("<f2").tobytes())


def similarities(vectors: Vectors, query: np.ndarray) -> list[float]:
    return (np.frombuffer(vectors.matrix, "<f2").reshape(-1, WIDTH) @ query).tolist()
