"""Finds a model's files: in a folder, in the Hugging Face cache, or else on the hub."""

import sys
from collections.abc import Sequence
from pathlib import Path

from .errors import CrossfootError

DEFAULT_MODELS = {
    "answerer": "ibm-granite/granite-3.1-1b-a400m-instruct",
    "reader": "ibm-granite/granite-docling-258M",
}
REVISIONS = {
    DEFAULT_MODELS["answerer"]: "0da7a48b0276d500ce5922fd2b33944091fc6c09",
    DEFAULT_MODELS["reader"]: "cfc93c2fafd4b19bc7ea2f4206d4579d0ab9de6a",
}
# Data only: code and pickles in a model's repository are never fetched.
CHECKPOINT_FILES = ("*.json", "*.jinja", "*.safetensors", "*.model", "merges.txt")


def fetch(repo_or_folder: str | Path, patterns: Sequence[str], revision: str | None = None) -> Path:
    """The folder with the files that match `patterns`, downloaded only if one is missing."""
    if (folder := Path(repo_or_folder).expanduser()).is_dir():
        return folder

    from huggingface_hub import errors, snapshot_download

    repo = str(repo_or_folder)
    pinned = revision or REVISIONS.get(repo)

    def snapshot(revision: str | None, *, cached: bool) -> Path:
        return Path(
            snapshot_download(
                repo, revision=revision, allow_patterns=list(patterns), local_files_only=cached
            )
        )

    for wanted in dict.fromkeys([pinned, None]):
        try:
            return snapshot(wanted, cached=True)
        except errors.HFValidationError:
            raise CrossfootError(f"{repo} is neither a folder nor a model's name") from None
        except OSError:
            continue
    print(f"Downloading {repo}", file=sys.stderr)
    try:
        try:
            return snapshot(pinned, cached=False)
        except errors.RevisionNotFoundError:
            # Mirrors often carry the main branch alone.
            print(f"The hub lacks revision {pinned} of {repo}; using main", file=sys.stderr)
            return snapshot(None, cached=False)
    except errors.RepositoryNotFoundError:
        raise CrossfootError(f"{repo} is neither a folder nor a model open to you") from None
    except Exception as error:  # The hub client lets its HTTP library's errors through.
        raise CrossfootError(
            f"{repo} is not on this computer and could not be downloaded "
            f"({type(error).__name__}): check the connection and free disk space, "
            "or name a model folder"
        ) from error


def fetch_checkpoint(name: str | Path) -> Path:
    """The folder of "answerer", "reader", a hub id or a folder."""
    return fetch(DEFAULT_MODELS.get(str(name), name), CHECKPOINT_FILES)
