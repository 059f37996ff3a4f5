"""The Gradio page: documents and chat on the left, the cited page on the right."""

from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.themes import Base

from ..assets import samples
from ..rag import Citation, Library
from ..vision.errors import CrossfootError
from . import viewer
from .terminal import filing_line, place

# System fonts: the default theme would fetch its own from the web.
THEME = Base(
    primary_hue="emerald",
    neutral_hue="stone",
    font=["system-ui", "sans-serif"],
    font_mono=["ui-monospace", "monospace"],
)
SAMPLE_QUESTIONS = (
    "What were Quillmere's total assets at the end of 2024?",
    "Why did Quillmere's net sales rise in 2024?",
    "翎泽仪器2024年的营业收入是多少？",
)
_HEADER = (
    "<h1>Crossfoot</h1><p>Every figure is printed at a place you can see. "
    "Otherwise the answer is “not found”.</p>"
)
_FAILURE = '<p class="failure">'
_EMPTY = "<p>The library is empty. Add your own reports, or the samples.</p>"
_CENTRE_MARK = """watch('value', () => {
    const mark = element.querySelector('.mark'), view = element.querySelector('.scroll');
    if (mark) view.scrollTop = mark.offsetTop - view.clientHeight / 2;
});"""
_PRIVATE: dict[str, Any] = {"api_visibility": "private"}

# For each message of the chat, the places that it cites or points to.
Places = list[tuple[Citation, ...]]
Messages = list[dict[str, Any]]


def build_page(library: Library) -> gr.Blocks:
    desk = _Desk(library)
    with gr.Blocks(title="Crossfoot", analytics_enabled=False, fill_width=True) as page:
        places, shown = gr.State([]), gr.State(())
        gr.HTML(_HEADER, elem_id="header")
        with gr.Row():
            with gr.Column(scale=5, min_width=340):
                with gr.Row():
                    upload = gr.UploadButton(
                        "Add reports", file_count="multiple", variant="primary", size="md"
                    )
                    add_samples = gr.Button("Add the samples", size="md")
                    password = gr.Textbox(
                        type="password",
                        label="PDF password",
                        placeholder="PDF password",
                        container=False,
                    )
                status = gr.HTML(elem_id="status")
                docs = gr.Dropdown(label="Ask only these documents", multiselect=True)
                chat = gr.Chatbot(
                    elem_id="chat",
                    show_label=False,
                    height="max(280px, 100vh - 390px)",
                    render_markdown=False,
                    latex_delimiters=[],
                    buttons=[],
                    feedback_options=None,
                    placeholder="Ask for a figure or a fact, in English or Chinese.",
                )
                question = gr.Textbox(
                    label="Question",
                    placeholder="What were total assets at the end of 2024?",
                    container=False,
                    submit_btn="Ask",
                    autofocus=True,
                )
            with gr.Column(scale=6, min_width=340):
                sources = gr.Radio(label="Places", type="index", visible=False, container=False)
                sheet = gr.HTML(viewer.EMPTY, elem_id="viewer", js_on_load=_CENTRE_MARK)

        shelf, view = [status, docs, chat], [shown, sources, sheet]
        adding = {"outputs": shelf, "show_progress_on": status, "concurrency_id": "add"}
        page.load(desk.shelf, outputs=shelf, show_progress="hidden", **_PRIVATE)
        upload.upload(desk.add_uploads, [upload, password], **adding, **_PRIVATE)
        add_samples.click(desk.add_samples, **adding, **_PRIVATE)
        asking = {"outputs": [question, chat, places, *view], "show_progress_on": chat}
        known = [docs, password, chat, places]
        question.submit(desk.ask, [question, *known], **asking, **_PRIVATE)
        chat.example_select(desk.ask_example, known, **asking, **_PRIVATE)
        chat.select(desk.show_message, [places, password], view, show_progress="hidden", **_PRIVATE)
        chat.clear(desk.clear, outputs=[places, *view], **_PRIVATE)
        sources.input(desk.show_place, [shown, sources, password], sheet, **_PRIVATE)
    return page


def _message(role: str, text: str) -> dict[str, Any]:
    """The chat reads its messages as HTML, even with Markdown off."""
    return {"role": role, "content": escape(text, quote=False)}


class _Desk:
    """The page's event handlers. What belongs to one visitor comes in as arguments."""

    def __init__(self, library: Library) -> None:
        self.library = library

    def shelf(self, notes: Sequence[str] = ()) -> tuple[Any, ...]:
        filings = self.library.filings()
        names = [filing.doc for filing in filings]
        has_samples = {path.name for path in samples()} <= set(names)
        listing = [f"<p>{escape(filing_line(filing))}</p>" for filing in filings]
        return (
            "".join(sorted(notes, key=lambda note: _FAILURE not in note) or listing) or _EMPTY,
            gr.update(choices=[(filing_line(filing), filing.doc) for filing in filings], value=[]),
            gr.update(examples=[{"text": text} for text in SAMPLE_QUESTIONS if has_samples]),
        )

    def add_uploads(
        self,
        files: list[str],
        password: str,
        progress: gr.Progress = gr.Progress(),  # noqa: B008 (Gradio looks for this default)
    ) -> tuple[Any, ...]:
        paths = [Path(file) for file in files]
        try:
            return self.shelf([self._add(path, password, progress) for path in paths])
        finally:
            for path in paths:
                path.unlink(missing_ok=True)

    def add_samples(self, progress: gr.Progress = gr.Progress()) -> tuple[Any, ...]:  # noqa: B008
        return self.shelf([self._add(path, "", progress) for path in samples()])

    def _add(self, path: Path, password: str, progress: gr.Progress) -> str:
        def advance(done: int, total: int) -> None:
            progress((done, total), path.name, unit="pages")

        try:
            filing = self.library.add(
                path, name=path.name, password=password or None, progress=advance
            )
        except CrossfootError as error:
            return f"{_FAILURE}{escape(str(error))}</p>"
        return f"<p>Added {escape(filing_line(filing))}</p>"

    def ask(
        self, text: str, docs: list[str] | None, password: str, chat: Messages, places: Places
    ) -> Iterator[Any]:
        if not text.strip():
            yield gr.skip()
            return
        chat = [*chat, _message("user", text)]
        yield "", chat, *[gr.skip()] * 4
        try:
            answer = self.library.ask(text, docs=docs or ())
            reply, cited = answer.text, answer.citations or answer.nearest
            label = "Source" if answer.citations else "Nearest"
            if cited:
                reply += f"\n{label}: {'; '.join(dict.fromkeys(map(place, cited)))}"
        except CrossfootError as error:
            reply, cited = str(error), ()
        places = [*places, *[()] * len(chat)][: len(chat)]
        chat = [*chat, _message("assistant", reply)]
        yield gr.skip(), chat, [*places, cited], *self._view(cited, password)

    def ask_example(
        self,
        docs: list[str] | None,
        password: str,
        chat: Messages,
        places: Places,
        event: gr.SelectData,
    ) -> Iterator[Any]:
        yield from self.ask(event.value["text"], docs, password, chat, places)

    def show_message(self, places: Places, password: str, event: gr.SelectData) -> Any:
        cited = places[event.index] if event.index < len(places) else ()
        return self._view(cited, password) if cited else gr.skip()

    def show_place(self, shown: Sequence[Citation], index: int, password: str) -> str:
        return viewer.cited_page(self.library, shown[index], password or None)

    def clear(self) -> tuple[Any, ...]:
        return [], *self._view((), "")

    def _view(self, cited: Sequence[Citation], password: str) -> tuple[Any, ...]:
        one_document = len({it.doc for it in cited}) == 1
        names = [f"page {it.page}" if one_document and it.page else place(it) for it in cited]
        choices = [f"{number}. {name}" for number, name in enumerate(names, 1)]
        sources = gr.update(
            choices=choices, value=next(iter(choices), None), visible=len(cited) > 1
        )
        return cited, sources, self.show_place(cited, 0, password) if cited else viewer.EMPTY
