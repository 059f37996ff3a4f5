"""Pages a second and peak memory of `crossfoot extract`, beside pymupdf4llm.

    python benchmarks/extraction_speed.py FILING.pdf...

Every run is a new process, so start-up counts. Both tools may use all cores. The first filing also
gives a one-page file, and files of 200 and 2,000 pages.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil
import pymupdf

PEER = "import sys, pymupdf4llm; pymupdf4llm.to_markdown(sys.argv[1])"
RUNS = 3


def run(command: list[str], *, watch: bool = False) -> tuple[float, float, float]:
    """Seconds, and the peak megabytes of the process and of its largest child."""
    start = time.perf_counter()
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    own = child = 0
    while watch and process.poll() is None:
        try:
            own = max(own, process.memory_info().rss)
            child = max([child, *(it.memory_info().rss for it in process.children(recursive=True))])
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.05)
    if process.wait():
        raise SystemExit(f"failed: {command}")
    return time.perf_counter() - start, own / 1e6, child / 1e6


def ours(path: Path, out: Path) -> list[str]:
    return [
        str(Path(sys.executable).with_name("crossfoot")),
        "extract",
        str(path),
        "--out",
        str(out),
    ]


def excerpt(source: Path, first: int, pages: int, folder: Path) -> Path:
    """So many pages from the first on, going round again where the filing ends."""
    with pymupdf.open(source) as filing, pymupdf.open() as made:
        while (missing := pages - made.page_count) > 0:
            made.insert_pdf(filing, from_page=first, to_page=min(first + missing, len(filing)) - 1)
        made.save(path := folder / f"{pages}.pdf")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filings", nargs="+", type=Path)
    parser.add_argument("--no-peer", action="store_true")
    parser.add_argument("--no-sizes", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path in options.filings:
            with pymupdf.open(path) as filing:
                pages = len(filing)
            seconds = median(run(ours(path, folder))[0] for _ in range(RUNS))
            line = f"{path.name}: {pages} pages, {pages / seconds:.1f} a second"
            if not options.no_peer:
                peer = run([sys.executable, "-c", PEER, str(path)])[0]
                line += f"; pymupdf4llm {pages / peer:.2f}; {peer / seconds:.1f} times"
            print(line, flush=True)
        if options.no_sizes:
            return
        with pymupdf.open(options.filings[0]) as filing:
            middle = len(filing) // 2
        one = ours(excerpt(options.filings[0], middle, 1, folder), folder)
        print(f"1 page: {median(run(one)[0] for _ in range(RUNS)):.2f} s")
        for pages in (200, 2000):
            long = excerpt(options.filings[0], 0, pages, folder)
            seconds, own, child = run(ours(long, folder), watch=True)
            print(f"{pages} pages: {seconds:.1f} s, {own:.0f} MB, and {child:.0f} MB a worker")


if __name__ == "__main__":
    main()
