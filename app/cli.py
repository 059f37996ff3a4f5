"""The `crossfoot` command. Each command imports what it needs, so that `--help` is instant."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, BadParameter, Exit, Option

from ..vision.errors import CrossfootError
from . import terminal
from .questions import Query, read_questions

if TYPE_CHECKING:
    from ..rag import Library

app = typer.Typer(
    help="Cited answers from PDFs and financial reports, offline.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
models = typer.Typer(help="Work with models.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(models, name="model")

Paths = Annotated[list[Path], Argument(metavar="PATH...", help="Files, or folders to search.")]
Folder = Annotated[
    Path | None,
    Option(
        "--library",
        metavar="DIR",
        help="The library. Default: $CROSSFOOT_LIBRARY, or your data folder.",
    ),
]
Model = Annotated[
    str | None,
    Option(
        metavar="NAME_OR_URL", help="The answerer. Default: $CROSSFOOT_MODEL, or the built-in one."
    ),
]
Password = Annotated[str | None, Option(help="Opens locked PDFs.")]
Workers = Annotated[int | None, Option(min=1, help="Processes to use. Default: one a core.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Docs = Annotated[
    list[str] | None, Option("--doc", metavar="NAME", help="Use only this document. Repeatable.")
]
Questions = Annotated[
    Path | None,
    Option(metavar="FILE.jsonl", help="Lines with `id` and `question`; prints a JSON line each."),
]
Scoped = Annotated[bool, Option("--scoped", help="Also read `docs` from each line of --questions.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        terminal.show(f"crossfoot {version('crossfoot')}")
        raise Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None: ...


@app.command()
def serve(
    host: Annotated[str, Option(help="Any but loopback needs $CROSSFOOT_PASSWORD.")] = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535)] = 7860,
    library: Folder = None,
    model: Model = None,
) -> None:
    """Open the web page: add reports, ask, and see the cited page."""
    from .server import run

    run(_library(library, model), host, port)


@app.command()
def download() -> None:
    """Fetch the default models, so that all else works offline."""
    from ..rag.embedding import load_embedder
    from ..vision import download_models

    load_embedder()
    download_models()
    terminal.tell("The models are on this computer.")


@app.command()
def extract(
    paths: Paths,
    out: Annotated[Path, Option(metavar="DIR", help="Where to write.")],
    format: Annotated[str, Option(help="Any of json,md,csv,xlsx,html,parquet.")] = "json",
    workers: Workers = None,
    password: Password = None,
    as_json: Json = False,
) -> None:
    """Write each file's text and tables to a folder."""
    from ..pipeline.batch import extract_files, find_files
    from ..pipeline.export import check_formats

    formats = list(dict.fromkeys(name.strip().lower() for name in format.split(",")))
    try:
        check_formats(*formats)
    except CrossfootError as error:
        raise BadParameter(str(error), param_hint="--format") from error
    total, outcomes = len(find_files(paths, out)), []
    with terminal.progress("Extracting") as advance:
        advance(0, total)
        for outcome in extract_files(paths, out, formats, workers=workers, password=password):
            outcomes.append(outcome)
            advance(len(outcomes), total)
            if outcome.error:
                terminal.tell(outcome.error)
    done = sum(outcome.status == "ok" for outcome in outcomes)
    if as_json:
        terminal.show_json(outcomes)
    if done or total > 1:
        terminal.tell(f"Extracted {done} of {terminal.count(total, 'file')} to {out}.")
    raise Exit(int(done < total))


@app.command()
def add(
    paths: Paths,
    library: Folder = None,
    workers: Workers = None,
    password: Password = None,
    as_json: Json = False,
) -> None:
    """Read files into the library."""
    outcomes = terminal.add_files(_library(library), paths, password, workers, announce=True)
    if as_json:
        terminal.show_json(outcomes)
    raise Exit(int(any(outcome["error"] for outcome in outcomes)))


@app.command("list")
def list_documents(library: Folder = None, as_json: Json = False) -> None:
    """List the library's documents."""
    filings = _library(library).filings()
    if as_json:
        terminal.show_json(filings)
    elif filings:
        terminal.show("\n".join(map(terminal.filing_line, filings)))
    else:
        terminal.tell("The library is empty. Add reports with `crossfoot add PATH`.")


@app.command()
def remove(name: str, library: Folder = None, as_json: Json = False) -> None:
    """Take a document out of the library."""
    filing = _library(library).remove(name)
    if as_json:
        terminal.show_json(filing)
    terminal.tell(f"Removed {filing.doc}.")


@app.command()
def search(
    query: Annotated[str | None, Argument()] = None,
    docs: Docs = None,
    k: Annotated[int, Option("-k", min=1, max=1000, help="How many hits.")] = 10,
    questions: Questions = None,
    scoped: Scoped = False,
    library: Folder = None,
    as_json: Json = False,
) -> None:
    """Find paragraphs and table rows."""
    queries = _queries(query, questions, docs, scoped)
    opened = _library(library)
    if questions:
        failed = terminal.reply_to_each(
            queries, lambda it: {"hits": opened.search(it.text, docs=it.docs, k=k)}, {"hits": []}
        )
        raise Exit(int(failed))
    hits = opened.search(queries[0].text, docs=queries[0].docs, k=k)
    if as_json:
        terminal.show_json({"id": None, "hits": hits})
    else:
        terminal.show_hits(hits)


@app.command()
def ask(
    question: Annotated[str | None, Argument()] = None,
    files: Annotated[
        list[Path] | None, Argument(metavar="[FILE]...", help="Answer from these alone.")
    ] = None,
    docs: Docs = None,
    questions: Questions = None,
    scoped: Scoped = False,
    library: Folder = None,
    model: Model = None,
    password: Password = None,
    as_json: Json = False,
) -> None:
    """Answer a question, with the place that prints the answer."""
    from contextlib import nullcontext
    from dataclasses import asdict

    from ..rag import Answer, Library

    if questions and question and Path(question).exists():
        question, files = None, [Path(question), *(files or [])]
    queries = _queries(question, questions, docs, scoped)
    with (
        Library.temporary(model=model) if files else nullcontext(_library(library, model)) as opened
    ):
        if files and any(it["error"] for it in terminal.add_files(opened, files, password)):
            raise Exit(1)
        if questions:
            blank = asdict(Answer("not_found", ""))
            failed = terminal.reply_to_each(
                queries, lambda it: asdict(opened.ask(it.text, docs=it.docs)), blank
            )
            raise Exit(int(failed))
        answer = opened.ask(queries[0].text, docs=queries[0].docs)
    if as_json:
        terminal.show_json({"id": None, **asdict(answer)})
    else:
        terminal.show_answer(answer)


@app.command()
def overlay(
    file: Path,
    page: Annotated[int, Option(min=1)] = 1,
    out: Annotated[Path | None, Option(metavar="FILE.png", help="Default: NAME-pPAGE.png.")] = None,
    password: Password = None,
) -> None:
    """Draw what was extracted from a page over a picture of it."""
    from io import BytesIO

    from .. import pipeline
    from ..pipeline.export.files import write_whole
    from ..pipeline.export.overlay import draw_overlay
    from ..pipeline.sources.pdf import render_page

    out = out or Path(f"{file.stem}-p{page}.png")
    if out.suffix.lower() != ".png" or out.resolve() == file.resolve():
        raise BadParameter("Name a .png file other than the input.", param_hint="--out")
    document = pipeline.extract(file, password=password)
    picture = BytesIO()
    draw_overlay(document, page, render_page(file, page, password=password)).save(picture, "PNG")
    write_whole(out, picture.getvalue())
    terminal.tell(f"Wrote {out}.")


@models.command()
def convert(
    name: Annotated[str, Argument(help="A preset, hub id or folder.")] = "answerer",
) -> None:
    """Convert a checkpoint for the fast runtime, and print where it is kept."""
    from ..vision import convert_model

    terminal.show(str(convert_model(name)))


def _library(folder: Path | None, model: str | None = None) -> "Library":
    from ..rag import Library

    return Library(folder, model=model)


def _queries(
    text: str | None, file: Path | None, docs: list[str] | None, scoped: bool
) -> list[Query]:
    if file and text is None:
        return read_questions(file, docs or [], scoped=scoped)
    if file or not (text and text.strip()):
        raise BadParameter("Give either a question or --questions FILE.jsonl.")
    if scoped:
        raise BadParameter("--scoped goes with --questions.")
    return [Query(None, text, docs or [])]


def main() -> None:
    try:
        app(prog_name="crossfoot")
    except CrossfootError as error:
        terminal.tell(str(error))
        sys.exit(1)
