"""What every model offers, whether it runs here or behind an endpoint."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from typing import TYPE_CHECKING

from .errors import CrossfootError

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_TOKENS = 512


class Model(ABC):
    """A chat model that decodes greedily. One instance may be used from several threads.

    `draft` is text that the reply is expected to resemble: it changes the speed, not the reply.
    `grammar` is a Lark grammar that the reply must follow, as far as `max_tokens` lets it get.
    """

    takes_images: bool
    # Whether `score` and `grammar` are available. Chat endpoints have neither.
    gives_logits: bool = True

    @abstractmethod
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
        """The reply, piece by piece. Closing the generator cancels the rest."""

    @abstractmethod
    def score(
        self, prompt: str, candidates: Sequence[str], *, system: str | None = None
    ) -> list[float]:
        """Each candidate's mean log-probability per token, as the start of the reply."""

    def generate(
        self,
        prompt: str,
        images: Sequence[Image] = (),
        *,
        system: str | None = None,
        max_tokens: int = MAX_TOKENS,
        draft: str | None = None,
        grammar: str | None = None,
    ) -> str:
        """The whole reply."""
        return "".join(
            self.stream(
                prompt, images, system=system, max_tokens=max_tokens, draft=draft, grammar=grammar
            )
        )

    def generate_many(
        self,
        prompts: Sequence[str],
        *,
        system: str | None = None,
        max_tokens: int = MAX_TOKENS,
        grammar: str | None = None,
    ) -> list[str]:
        """One reply for each prompt. A local model decodes them side by side."""
        return [
            self.generate(prompt, system=system, max_tokens=max_tokens, grammar=grammar)
            for prompt in prompts
        ]


def check_length(tokens: int, limit: int) -> None:
    if tokens >= limit:
        raise CrossfootError(
            f"The prompt is too long: it has at least {tokens:,} tokens, and the model's limit "
            f"is {limit:,} with the reply"
        )


def check_images(model: Model, images: Sequence[Image]) -> None:
    if images and not model.takes_images:
        raise CrossfootError("This model reads text only, and was given an image")


def check_candidates(candidates: Sequence[str]) -> None:
    if not all(candidates):
        raise CrossfootError("An empty candidate cannot be scored")
