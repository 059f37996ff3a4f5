"""Any other chat checkpoint, run by transformers. No code from the checkpoint is run."""

import re
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
import transformers
from PIL.Image import Image

from .decoding import log_probabilities
from .errors import CrossfootError
from .grammar import Constraint, Vocabulary
from .model import MAX_TOKENS, Model, check_candidates, check_images, check_length
from .tiling import on_white


class ForeignModel(Model):
    """It has no drafts and no prefix cache."""

    def __init__(self, folder: Path, device: str) -> None:
        safely: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}
        try:
            config = transformers.AutoConfig.from_pretrained(folder, **safely)
            self.takes_images = hasattr(config, "vision_config")
            network, processor = (
                (transformers.AutoModelForImageTextToText, transformers.AutoProcessor)
                if self.takes_images
                else (transformers.AutoModelForCausalLM, transformers.AutoTokenizer)
            )
            self._processor: Any = processor.from_pretrained(folder, **safely)
            dtype = torch.float32 if device == "cpu" else torch.bfloat16
            self._network: Any = network.from_pretrained(
                folder, dtype=dtype, use_safetensors=True, **safely
            )
        except Exception as error:  # Each architecture fails in its own way.
            cause = str(error).strip().partition("\n")[0][:200]
            raise CrossfootError(f"{folder} cannot be loaded as a chat model: {cause}") from error
        if not self._processor.chat_template:
            raise CrossfootError(f"{folder} has no chat template: use an instruction-tuned model")
        self._network.to(device)
        self._tokenizer = getattr(self._processor, "tokenizer", self._processor)
        self._context = getattr(config.get_text_config(), "max_position_embeddings", 8192)
        added = self._tokenizer.added_tokens_decoder.values()
        self._control = re.compile(
            "|".join(re.escape(t.content) for t in added if t.special) or "$^"
        )
        self._turn = threading.Lock()

    def stream(
        self,
        prompt: str,
        images: Sequence[Image] = (),
        *,
        system: str | None = None,
        max_tokens: int = MAX_TOKENS,
        draft: str | None = None,
        grammar: str | None = None,
    ) -> Generator[str, None, None]:
        inputs = self._inputs(prompt, images, system)
        length, cancelled = inputs["input_ids"].shape[1], threading.Event()
        constraint = Constraint(grammar, self._vocabulary) if grammar else None
        pieces: Any = transformers.TextIteratorStreamer(
            self._tokenizer, skip_prompt=True, skip_special_tokens=True
        )

        def allowed(_batch: int, tokens: torch.Tensor) -> list[int]:
            assert constraint
            if len(tokens) > length:
                constraint.follow(int(tokens[-1]))
            return constraint.allowed().tolist()

        def run() -> None:
            try:
                with self._turn:
                    self._network.generate(
                        **inputs,
                        do_sample=False,
                        max_new_tokens=min(max_tokens, self._context - length),
                        streamer=pieces,
                        prefix_allowed_tokens_fn=constraint and allowed,
                        stopping_criteria=[lambda *_, **__: cancelled.is_set()],
                    )
            finally:
                pieces.end()

        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(run)
            try:
                yield from filter(None, pieces)
            finally:
                cancelled.set()
            running.result()

    def score(
        self, prompt: str, candidates: Sequence[str], *, system: str | None = None
    ) -> list[float]:
        check_candidates(candidates)
        prefix, scores = self._inputs(prompt, (), system)["input_ids"], []
        for candidate in candidates:
            with self._turn, torch.inference_mode():
                ending = self._tokenizer.encode(self._plain(candidate), add_special_tokens=False)
                check_length(prefix.shape[1] + len(ending), self._context)
                tokens = torch.cat([prefix, prefix.new_tensor([ending[:-1]])], 1)
                logits = self._network(tokens, logits_to_keep=len(ending)).logits[0, -len(ending) :]
            scores.append(float(log_probabilities(logits.float().cpu().numpy(), ending).mean()))
        return scores

    def _inputs(self, prompt: str, images: Sequence[Image], system: str | None) -> Any:
        check_images(self, images)

        def turn(role: str, text: str, images: Sequence[Image] = ()) -> dict[str, Any]:
            pictures = [{"type": "image", "image": on_white(image)} for image in images]
            parts = [*pictures, {"type": "text", "text": self._plain(text)}]
            return {"role": role, "content": parts if self.takes_images else self._plain(text)}

        messages = [*([turn("system", system)] if system else []), turn("user", prompt, images)]
        with self._turn:
            inputs = self._processor.apply_chat_template(
                messages,
                add_generation_prompt=True,
                tokenize=True,
                return_dict=True,
                return_tensors="pt",
                enable_thinking=False,
            )
        check_length(inputs["input_ids"].shape[1], self._context)
        return inputs.to(self._network.device)

    def _plain(self, text: str) -> str:
        """A zero-width space inside a control token leaves it as text."""
        return self._control.sub(lambda token: f"{token[0][:1]}\u200b{token[0][1:]}", text)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self._tokenizer.backend_tokenizer, [self._tokenizer.eos_token_id])
