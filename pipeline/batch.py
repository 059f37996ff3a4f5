"""Many files to many outputs. A bad file, or a worker that dies, costs only that file."""

import json
import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import asdict, dataclass, replace
from multiprocessing import get_context
from pathlib import Path
from typing import Literal

from ..vision.errors import CrossfootError
from .export import check_formats, render
from .export.files import write_whole
from .naming import distinct_names, find_files, output_stems, search

__all__ = ["Outcome", "cores", "distinct_names", "extract_files", "find_files"]

MANIFEST = "manifest.jsonl"
# Below this size, sharing out a file's pages costs more than it saves.
LARGE_FILE_BYTES = 500_000


@dataclass(frozen=True, slots=True)
class Outcome:
    """One line of the manifest."""

    file: str
    status: Literal["ok", "failed"]
    error: str | None = None


@dataclass(frozen=True, slots=True)
class _Job:
    path: Path
    doc: str
    outputs: dict[str, Path]
    password: str | None


def extract_files(
    paths: Iterable[Path | str],
    out: Path | str,
    formats: Sequence[str] = ("json",),
    *,
    workers: int | None = None,
    password: str | None = None,
) -> Iterator[Outcome]:
    """Write each file's outputs under `out`, and yield its outcome as soon as it is known.

    The manifest is written last, also when the run is cut short. `workers` defaults to all cores.
    """
    check_formats(*formats)
    out = Path(out)
    depths = search(paths, out)
    docs = distinct_names(list(depths))
    stems = output_stems(depths, out, formats)
    jobs = [
        _Job(path, doc, {format: out / f"{stem}.{format}" for format in formats}, password)
        for path, doc, stem in zip(depths, docs, stems, strict=True)
    ]
    write_whole(out / MANIFEST, b"")  # a folder that cannot be written to fails before any work
    outcomes: dict[str, Outcome] = {}
    try:
        for outcome in _schedule(jobs, workers or cores()):
            outcomes[outcome.file] = outcome
            yield outcome
    finally:
        done = [outcomes[str(path)] for path in depths if str(path) in outcomes]
        write_whole(out / MANIFEST, "".join(json.dumps(asdict(it)) + "\n" for it in done).encode())


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _schedule(jobs: list[_Job], workers: int) -> Iterator[Outcome]:
    """Largest first. A file that is more than one worker's share of what is left gets them all."""
    if len(jobs) == 1:
        yield _run(jobs[0], workers)
        return
    sizes = {job.path: job.path.stat().st_size if job.path.is_file() else 0 for job in jobs}
    queue = deque(sorted(jobs, key=lambda job: -sizes[job.path]))
    left, large = sum(sizes.values()), deque[_Job]()
    while queue and sizes[queue[0].path] > max(left / workers, LARGE_FILE_BYTES):
        left -= sizes[queue[0].path]
        large.append(queue.popleft())
    yield from _spread(large, 1, workers)
    yield from _spread(queue, workers, 1)


def _spread(queue: deque[_Job], processes: int, workers_each: int) -> Iterator[Outcome]:
    """Every process is a pool of its own, so that its death names its file and breaks no other."""
    idle: list[ProcessPoolExecutor] = []
    busy: dict[Future[Outcome], tuple[ProcessPoolExecutor, _Job]] = {}
    try:
        while queue or busy:
            while queue and len(busy) < processes:
                pool = idle.pop() if idle else _worker(max(cores() // processes, 1))
                try:
                    future = pool.submit(_run, queue[0], workers_each)
                except BrokenProcessPool:  # it died between two files
                    continue
                busy[future] = pool, queue.popleft()
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                pool, job = busy.pop(future)
                try:
                    outcome = future.result()
                    idle.append(pool)
                except BrokenProcessPool:
                    error = f"{job.path.name}: its worker crashed or ran out of memory."
                    outcome = Outcome(str(job.path), "failed", error)
                yield outcome
    finally:
        for pool in [*idle, *(pool for pool, _ in busy.values())]:
            pool.shutdown(cancel_futures=True)


def _worker(threads: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, get_context("spawn"), _share_cores, (threads,))


def _share_cores(threads: int) -> None:
    """Models in workers side by side would otherwise each take every core."""
    os.environ.setdefault("CROSSFOOT_THREADS", str(threads))


def _run(job: _Job, workers: int) -> Outcome:
    from .extraction import extract  # only a worker needs PyMuPDF

    try:
        document = extract(job.path, password=job.password, workers=workers)
        document = replace(document, doc=job.doc)
        contents = {path: render(document, format) for format, path in job.outputs.items()}
        for path, content in contents.items():
            write_whole(path, content)
    except CrossfootError as error:
        return Outcome(str(job.path), "failed", str(error))
    except Exception as error:  # a fault of ours in one file must not cost the others
        cause = f"{job.path.name}: unexpected {type(error).__name__}: {error}"
        return Outcome(str(job.path), "failed", " ".join(cause.split()))
    return Outcome(str(job.path), "ok")
