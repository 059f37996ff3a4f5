"""Which files a list of paths means, and names for them and their outputs that never collide."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath

from ..vision.errors import CrossfootError
from .sources.suffixes import SUFFIXES


def find_files(paths: Iterable[Path | str], out: Path | None = None) -> list[tuple[Path, str]]:
    """Each file once, with a `doc` name that has as much of its path as tells it from the others.

    Folders are searched for supported files, except for hidden ones and the folder `out`. A file
    that is named outright is always listed, even if it is missing or unsupported: `extract` then
    refuses it by name, and the others are still done.
    """
    files = list(search(paths, out))
    return list(zip(files, distinct_names(files), strict=True))


def distinct_names(paths: Sequence[PurePath]) -> list[str]:
    """The shortest tail of each of these distinct paths that tells it from the others."""
    return _tell_apart({Path(path): 1 for path in paths})


def search(paths: Iterable[Path | str], out: Path | None) -> dict[Path, int]:
    """Each file, with how many parts of its path lie below the folder that it was found in."""
    named = [Path(path) for path in paths]
    found: dict[str, tuple[Path, int]] = {}
    for root in named:
        for path in _walk(root, out) if root.is_dir() else [root]:
            depth = len(path.relative_to(root).parts) or 1
            found.setdefault(os.path.realpath(path), (path, depth))
    if not found:
        kinds = ", ".join(sorted(SUFFIXES))
        raise CrossfootError(f"No supported files ({kinds}) in {', '.join(map(str, named))}.")
    return dict(found.values())


def _walk(root: Path, out: Path | None) -> list[Path]:
    """A folder that cannot be read is listed too, so that it is reported and not passed over."""
    found: list[Path] = []
    skipped = out and out.resolve()
    errors: list[OSError] = []
    for folder, folders, names in os.walk(root, onerror=errors.append):
        folders[:] = [
            name for name in folders if name[0] != "." and Path(folder, name).resolve() != skipped
        ]
        visible = (Path(folder, name) for name in names if name[0] != ".")
        found += [path for path in visible if path.suffix.lower() in SUFFIXES]
    return sorted(found + [Path(error.filename) for error in errors])


def _tell_apart(depths: dict[Path, int]) -> list[str]:
    """The last parts of each path: as many as `depths` asks for, and more where names collide."""
    routes = [_route(path) for path in depths]
    kept = list(depths.values())
    while True:
        names = ["/".join(route[-depth:]) for route, depth in zip(routes, kept, strict=True)]
        uses = Counter(names)
        growing = [n for n, name in enumerate(names) if uses[name] > 1 and kept[n] < len(routes[n])]
        if not growing:
            return names
        for n in growing:
            kept[n] += 1


def _route(path: Path) -> list[str]:
    """The drive, folders and name of a file, as text that JSON can hold."""
    whole = os.fsencode(os.path.normpath(path.absolute())).decode(errors="replace")
    drive, *parts = Path(whole).parts
    return ["".join(filter(str.isalnum, drive)) or "root", *parts]


def output_stems(depths: dict[Path, int], out: Path, formats: Sequence[str]) -> list[str]:
    """A name keeps its extension where two outputs, or an output and an input, would be one file.

    Case is ignored, as it is by the file systems of Windows and macOS.
    """

    def key(path: Path) -> str:
        return os.path.realpath(path).casefold()

    names = _tell_apart(depths)
    stems = [name.removesuffix(Path(name).suffix) for name in names]
    inputs = Counter(map(key, depths))
    while True:
        outputs = [[key(out / f"{stem}.{format}") for format in set(formats)] for stem in stems]
        uses = inputs + Counter(output for files in outputs for output in files)
        clashing = [n for n, files in enumerate(outputs) if any(uses[it] > 1 for it in files)]
        if not clashing:
            return stems
        shortened = [n for n in clashing if len(stems[n]) < len(names[n])]
        for n in shortened:
            stems[n] = names[n]
        if not shortened:
            stems[clashing[-1]] += "_"
