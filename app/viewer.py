"""A cited page as HTML, with the cited box marked. All text from documents is escaped here."""

from base64 import b64encode
from html import escape
from io import BytesIO

from ..rag import Citation, Library
from ..vision.errors import CrossfootError
from .terminal import place

DPI = 130
MARGIN = 1  # points between the cited text and its mark

EMPTY = '<p class="hint">The page behind an answer appears here, with the cited place marked.</p>'


def cited_page(library: Library, citation: Citation, password: str | None) -> str:
    caption = f'<p class="caption">{escape(place(citation))}</p>'
    quote = f"<blockquote>{escape(citation.quote)}</blockquote>"
    if citation.page is None or citation.bbox is None:
        return caption + quote
    try:
        image, size = library.page_image(citation.doc, citation.page, password=password, dpi=DPI)
    except CrossfootError as error:
        return f'{caption}<p class="failure">{escape(str(error))}</p>{quote}'
    picture = BytesIO()
    image.convert("RGB").save(picture, "JPEG", quality=88)
    box = citation.bbox.padded(MARGIN)
    edges = {
        "left": box.x0 / size.width,
        "top": box.y0 / size.height,
        "width": box.width / size.width,
        "height": box.height / size.height,
    }
    style = "; ".join(f"{edge}: {share:.3%}" for edge, share in edges.items())
    return (
        f'{caption}<div class="scroll"><div class="sheet">'
        f'<img alt="{escape(place(citation))}" width="{image.width}" height="{image.height}" '
        f'src="data:image/jpeg;base64,{b64encode(picture.getvalue()).decode()}">'
        f'<div class="mark" title="{escape(citation.quote)}" style="{style}"></div></div></div>'
    )
