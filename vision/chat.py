"""Turns a request into tokens, with the checkpoint's own chat template and tokenizer.

Text from the caller stays text: a document that spells out a control token cannot end its turn.
"""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from PIL.Image import Image
from tokenizers import Tokenizer

from .config import ModelConfig, read_json
from .errors import CrossfootError
from .tiling import cut_tiles

# Left to itself, a template may put today's date here, and replies would change from day to day.
UNDATED_SYSTEM = "You are a helpful AI assistant."
_SYSTEM, _USER = "\0system\0", "\0user\0"


@dataclass(frozen=True)
class Prompt:
    """Tokens of text are vocabulary ids. Those of a tile are negative, and hash its pixels.

    Equal tokens therefore mean equal input, which is all that prefix reuse has to know.
    """

    tokens: list[int]
    tiles: dict[int, np.ndarray]  # By the tile's token.


class Chat:
    def __init__(self, folder: Path, config: ModelConfig) -> None:
        self.vision = config.vision
        settings = read_json(folder / "tokenizer_config.json")
        try:
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # The library raises nothing narrower.
            raise CrossfootError(f"{folder} is not a model: cannot read tokenizer.json") from error
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()

        file = folder / "chat_template.jinja"
        source = file.read_text("utf-8") if file.exists() else settings.get("chat_template")
        if not source:
            raise CrossfootError(f"{folder} has no chat template: use an instruction-tuned model")
        self._named = {
            key: token["content"] if isinstance(token, dict) else token
            for key in ("bos_token", "eos_token")
            if (token := settings.get(key))
        }
        self._default_system = UNDATED_SYSTEM if "strftime_now" in source else None
        environment = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
        self._source = source
        self._template = environment.from_string(source)

        added = self.tokenizer.get_added_tokens_decoder()
        ends = [id for id, token in added.items() if token.content == self._named.get("eos_token")]
        self.stop_tokens = (*config.stop_tokens, *ends)
        # Other added tokens are markup, such as <otsl>, which prompts and drafts may use.
        control = [
            re.escape(token.content)
            for id, token in added.items()
            if token.content in source or token.content.startswith("<|") or id in self.stop_tokens
        ]
        self._control = re.compile(f"({'|'.join(control) or '(?!)'})")
        self._inside_control = re.compile(f"(?<=(?={self._control.pattern[1:-1]}).)", re.DOTALL)

    def encode(self, text: str) -> list[int]:
        """Plain text, in which a control token is only its letters."""
        return [token for part in self._inside_control.split(text) for token in self._ids(part)]

    def prompt(self, text: str, images: Sequence[Image] = (), system: str | None = None) -> Prompt:
        """One user turn, its images first, up to where the reply begins."""
        system = system or self._default_system
        rendered = self._render(bool(system), len(images))
        prompt = Prompt([], {})
        texts = {_SYSTEM: system or "", _USER: text}

        def add(template: str) -> None:
            for index, part in enumerate(self._control.split(template)):
                filled = re.sub(f"{_SYSTEM}|{_USER}", lambda slot: texts[slot[0]], part)
                prompt.tokens.extend(self._ids(part) if index % 2 else self.encode(filled))

        if not images:
            add(rendered)
            return prompt
        before, user, after = rendered.partition(_USER)
        add(before)
        for image in images:
            self._add_image(prompt, image)
        add(user + after)
        return prompt

    def _render(self, has_system: bool, images: int) -> str:
        """The template, with slots for the texts. A vision model's takes lists of parts."""

        def turn(role: str, slot: str, images: int = 0) -> dict[str, object]:
            parts = [*[{"type": "image"}] * images, {"type": "text", "text": slot}]
            return {"role": role, "content": parts if "<image>" in self._source else slot}

        messages = [*[turn("system", _SYSTEM)] * has_system, turn("user", _USER, images)]
        try:
            text = self._template.render(
                messages=messages, add_generation_prompt=True, **self._named
            )
        except TemplateError as error:
            raise CrossfootError(f"The model's chat template failed: {error}") from error
        if _USER not in text:
            raise CrossfootError("The model's chat template leaves out the user's text")
        return text.replace("<image>", "")

    def _add_image(self, prompt: Prompt, image: Image) -> None:
        assert self.vision
        tiles = cut_tiles(image, self.vision)
        for mark, pixels in zip(tiles.marks, tiles.pixels, strict=False):
            token = -1 - int.from_bytes(hashlib.sha256(pixels.tobytes()).digest()[:8]) // 4
            prompt.tiles[token] = pixels
            prompt.tokens.extend(self._ids(mark) + [token] * self.vision.tokens_per_tile)
        prompt.tokens.extend(self._ids(tiles.marks[-1]))

    def _ids(self, text: str) -> list[int]:
        # Broken text layers yield lone surrogates, which the tokenizer refuses.
        text = text.encode(errors="replace").decode()
        return self.tokenizer.encode(text, add_special_tokens=False).ids
