"""A model that runs in this process, on any backend."""

from collections.abc import Generator, Sequence
from functools import cached_property
from pathlib import Path

from PIL.Image import Image
from tokenizers.decoders import DecodeStream

from . import decoding
from .backend import Backend
from .chat import Chat, Prompt
from .decoding import Reply
from .drafts import Drafter
from .grammar import Constraint, Vocabulary
from .model import MAX_TOKENS, Model, check_candidates, check_images, check_length
from .prefixes import KEPT_ROWS, Prefixes, shared_length
from .tree import HEADROOM, Branch, Feed

# No tokenizer averages more, so longer text is refused without being tokenised.
MOST_CHARACTERS_PER_TOKEN = 64


class LocalModel(Model):
    def __init__(self, folder: Path, backend: Backend, *, speculate: bool = True) -> None:
        self.backend, self.speculate = backend, speculate
        self.takes_images = backend.config.vision is not None
        self.chat = Chat(folder, backend.config)
        self.prefixes = Prefixes(backend)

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
        request = self._prompt(prompt, [images] if isinstance(images, Image) else images, system)
        text, sent = DecodeStream(skip_special_tokens=False), 0
        for (reply,) in self._decode([request], max_tokens, draft, grammar):
            for token in reply.tokens[sent:]:
                if piece := text.step(self.chat.tokenizer, token):
                    yield piece
            sent = len(reply.tokens)

    def generate_many(
        self,
        prompts: Sequence[str],
        *,
        system: str | None = None,
        max_tokens: int = MAX_TOKENS,
        grammar: str | None = None,
    ) -> list[str]:
        groups: list[list[Prompt]] = []
        for request in [self._prompt(prompt, (), system) for prompt in prompts]:
            if groups and _rows([*groups[-1], request], max_tokens) <= KEPT_ROWS:
                groups[-1].append(request)
            else:
                groups.append([request])
        texts = []
        for group in groups:
            *_, replies = self._decode(group, max_tokens, None, grammar)
            for reply in replies:
                text = DecodeStream(skip_special_tokens=False)
                texts.append("".join(text.step(self.chat.tokenizer, t) or "" for t in reply.tokens))
        return texts

    def score(
        self, prompt: str, candidates: Sequence[str], *, system: str | None = None
    ) -> list[float]:
        if not candidates:
            return []
        check_candidates(candidates)
        tokens = self._prompt(prompt, (), system).tokens
        endings = [self.chat.encode(candidate) for candidate in candidates]
        check_length(len(tokens) + max(map(len, endings)), self.backend.context)
        with self.prefixes.borrow(tokens[:-1], len(tokens) + decoding.SCORED_TOKENS) as tree:
            return decoding.score(tree, tokens[tree.trunk :], endings)

    def _decode(
        self, prompts: list[Prompt], max_tokens: int, draft: str | None, grammar: str | None
    ) -> Generator[list[Reply], None, None]:
        """The replies so far, after each step."""
        shared = prompts[0].tokens[: _shared(prompts)]
        expected = self.chat.encode(draft or "")
        capacity = _rows(prompts, min(max_tokens, len(expected) + HEADROOM))
        with self.prefixes.borrow(shared, capacity) as tree:
            tree.tiles = {key: tile for prompt in prompts for key, tile in prompt.tiles.items()}
            trunk = Branch(list(range(tree.trunk)))
            if len(prompts) > 1 and tree.trunk < len(shared):
                tree.advance([Feed(trunk, shared[tree.trunk :])])
            replies = [
                Reply(
                    trunk.fork(),
                    unread=prompt.tokens[len(trunk.rows) :],
                    room=min(max_tokens, self.backend.context - len(prompt.tokens)),
                    stop_tokens=self.chat.stop_tokens,
                    drafter=Drafter(prompt.tokens, expected) if self.speculate else None,
                    constraint=Constraint(grammar, self._vocabulary) if grammar else None,
                )
                for prompt in prompts
            ]
            for _ in decoding.decode(tree, replies):
                yield replies

    def _prompt(self, text: str, images: Sequence[Image], system: str | None) -> Prompt:
        check_images(self, images)
        characters = len(text) + len(system or "")
        check_length(characters // MOST_CHARACTERS_PER_TOKEN, self.backend.context)
        prompt = self.chat.prompt(text, images, system)
        check_length(len(prompt.tokens), self.backend.context)
        return prompt

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.chat.tokenizer, self.chat.stop_tokens)


def _shared(prompts: list[Prompt]) -> int:
    """How many leading tokens all the prompts share, short of any one's last."""
    return min(shared_length(prompts[0].tokens, prompt.tokens[:-1]) for prompt in prompts)


def _rows(prompts: list[Prompt], reply_tokens: int) -> int:
    shared = _shared(prompts)
    return shared + sum(len(prompt.tokens) - shared + max(reply_tokens, 0) for prompt in prompts)
