"""A model behind an OpenAI-compatible chat endpoint, reached through LangChain."""

import base64
import io
import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from typing import Any, cast
from urllib.parse import urlsplit

import httpx2
import openai
from langchain_core.messages import AIMessageChunk, BaseMessage, HumanMessage, SystemMessage
from langchain_openai import ChatOpenAI
from langsmith import tracing_context
from PIL import Image
from pydantic import SecretStr

from .errors import CrossfootError
from .model import MAX_TOKENS, Model
from .tiling import on_white

RETRIES = 2
TIMEOUT_SECONDS = 120
# Reasoning is billed against the reply's length, so it gets this much on top.
THINKING_TOKENS = 4096
END_MARKS = ("<|end_of_sentence|>", "<eod>")
THINK, END_THINK = "<think>", "</think>"


class RefusedError(CrossfootError):
    """The endpoint was reached, and would not serve this request."""


class EndpointModel(Model):
    """`url` is the API's base, such as http://localhost:8100/v1, then optionally #model-name."""

    gives_logits = False

    def __init__(self, url: str) -> None:
        base, _, name = url.partition("#")
        base = base.rstrip("/").removesuffix("/chat/completions")
        try:
            parts = urlsplit(base)
            timeout = float(os.environ.get("CROSSFOOT_TIMEOUT") or TIMEOUT_SECONDS)
            self._host = f"{parts.hostname}:{parts.port}" if parts.port else parts.hostname
        except ValueError as error:
            raise CrossfootError(f"The endpoint or CROSSFOOT_TIMEOUT is wrong: {error}") from error
        self._thinking = os.environ.get("CROSSFOOT_THINKING") == "1"
        self._takes_switch = True
        self._chat = ChatOpenAI(
            base_url=base if parts.path else f"{base}/v1",
            # Never OPENAI_API_KEY, which was not meant for whichever server this is.
            api_key=SecretStr(os.environ.get("CROSSFOOT_API_KEY") or "none"),
            temperature=0,
            timeout=timeout,
            max_retries=RETRIES,
            use_responses_api=False,
        )
        self._chat.model_name = name or self._only_model()

    def _only_model(self) -> str:
        with self._explained():
            names = [model.id for model in self._chat.root_client.models.list()]
        if len(names) != 1:
            offered = ", ".join(names[:10]) or "none listed"
            raise CrossfootError(f"End the endpoint's URL with #NAME to pick a model: {offered}")
        return names[0]

    @cached_property
    def takes_images(self) -> bool:  # pyright: ignore[reportIncompatibleVariableOverride]
        """The API does not say, so a blank image is tried."""
        try:
            list(self._pieces("Hello", [Image.new("RGB", (64, 64), "white")], None, 1))
        except RefusedError:
            return False
        return True

    def stream(
        self,
        prompt: str,
        images: Sequence[Image.Image] = (),
        *,
        system: str | None = None,
        max_tokens: int = MAX_TOKENS,
        draft: str | None = None,
        grammar: str | None = None,
    ) -> Generator[str, None, None]:
        if grammar:
            raise CrossfootError("An endpoint cannot be held to a grammar")
        with closing(self._pieces(prompt, images, system, max_tokens)) as pieces:
            yield from answer_only(pieces, self._thinking)

    def generate(self, prompt: str, images: Sequence[Image.Image] = (), **options: Any) -> str:
        # A server may think although it was asked not to, and without an opening tag.
        return super().generate(prompt, images, **options).rpartition(END_THINK)[2].strip()

    def score(
        self, prompt: str, candidates: Sequence[str], *, system: str | None = None
    ) -> list[float]:
        raise CrossfootError("An endpoint cannot score candidates")

    def _pieces(
        self, prompt: str, images: Sequence[Image.Image], system: str | None, max_tokens: int
    ) -> Generator[str, None, None]:
        parts: list[Any] = [*map(_image_part, images), {"type": "text", "text": prompt}]
        messages: list[BaseMessage] = [SystemMessage(system)] if system else []
        messages.append(HumanMessage(parts if images else prompt))
        body: dict[str, Any] = {"max_tokens": max_tokens + THINKING_TOKENS * self._thinking}
        if self._takes_switch:
            body["chat_template_kwargs"] = {"enable_thinking": self._thinking}
        chunks = self._chat.stream(messages, extra_body=body)
        answered, finish = not self._thinking, None
        try:
            with closing(cast(Generator[AIMessageChunk, None, None], chunks)):
                text = ""
                while (chunk := self._next(chunks)) is not None:
                    text += chunk.text
                    finish = chunk.response_metadata.get("finish_reason") or finish
                    yield chunk.text
        except RefusedError as error:
            if "chat_template_kwargs" not in body or "chat_template_kwargs" not in str(error):
                raise
            self._takes_switch = False
            yield from self._pieces(prompt, images, system, max_tokens)
            return
        if finish is None:
            raise CrossfootError(f"The endpoint at {self._host} broke off its reply")
        if finish == "length" and not answered and END_THINK not in text:
            raise CrossfootError("The model was still thinking when its reply reached the limit")

    def _next(self, chunks: Iterator[AIMessageChunk]) -> AIMessageChunk | None:
        # LangSmith would upload the documents if the environment has its tracing on.
        with self._explained(), tracing_context(enabled=False):
            return next(chunks, None)

    @contextmanager
    def _explained(self) -> Generator[None, None, None]:
        at = f"The endpoint at {self._host}"
        try:
            yield
        except (openai.APITimeoutError, httpx2.TimeoutException) as error:
            raise CrossfootError(f"{at} timed out: raise CROSSFOOT_TIMEOUT to wait") from error
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            raise CrossfootError(f"{at} cannot be reached, or hung up") from error
        except (openai.AuthenticationError, openai.PermissionDeniedError) as error:
            raise CrossfootError(f"{at} refused the key in CROSSFOOT_API_KEY") from error
        except openai.APIError as error:
            raise RefusedError(f"{at} said: {' '.join(error.message.split())[:300]}") from error
        except (ValueError, AttributeError, TypeError) as error:
            raise CrossfootError(f"{at} does not answer as an OpenAI-compatible API") from error


def _image_part(image: Image.Image) -> dict[str, Any]:
    png = io.BytesIO()
    on_white(image).save(png, "PNG")
    url = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def answer_only(pieces: Iterable[str], thinking: bool) -> Iterator[str]:
    """Drops the reasoning, whose opening tag may be absent, and Yuan's end marks."""
    held, begun = "", False
    for piece in pieces:
        held += piece
        if not begun:
            if END_THINK in held:
                held, thinking = held.partition(END_THINK)[2], False
            held = held.lstrip()
            if thinking or any(tag.startswith(held[: len(tag)]) for tag in (THINK, END_THINK)):
                continue
            begun = True
        for mark in END_MARKS:
            held = held.replace(mark, "")
        tail = held[held.rfind("<") :]
        kept = tail if any(mark.startswith(tail) for mark in END_MARKS) else ""
        if ready := held.removesuffix(kept):
            yield ready
        held = kept
    # A server that parses the reasoning itself sends the answer without any tag.
    for mark in END_MARKS:
        held = held.replace(mark, "")
    if held and not held.startswith(THINK):
        yield held
