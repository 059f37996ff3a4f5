"""What the text above a table says of it: title, unit note, kind of statement and entity."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

from ..document import Block, Entity, Statement, Table
from ..numerals import is_amount
from ..vocabulary import pattern, says, statement_named
from .paths import clean_label

NEAR_BLOCKS = 7  # a title stands at most this many blocks above its table
TITLE_LENGTH = 260  # characters, with the company, date and unit that share its block
SENTENCE_LENGTH = 300

_SENTENCE_END = re.compile(r"(?<=[a-z)\d]{2}[.])\s+(?=[A-Z])|(?<=。)")
_SENTENCE = re.compile(
    r"(?i)\b(the following|as follows|were|was|are|is|our|we|included|recogni[sz]ed|location"
    r"|classifi\w+|information|data|components|details|supplemental|selected|summar\w+|impact|analysis)\b(?![^(]*\))"
    r"|如下|项目|补充|日后|分析|情况|注释"
)
_STRAY_SPACE = re.compile(r"(?<=[a-z]) (?=[b-z]\b)")  # a link's anchor parts "Shee t"
_NO_TITLE = re.compile(r"[√□☑]|^\(.*\)$|^编制单位|^[\d\W年月日]*$")


@dataclass(frozen=True, slots=True)
class Captioned:
    """`lead` is the text that leads into the table, nearest first: it may name the period."""

    table: Table
    lead: tuple[str, ...]


def caption_tables(blocks: Sequence[Block], tables: Sequence[Table]) -> list[Captioned]:
    found: dict[int, Captioned] = {}
    above: list[Block] = []
    heading: Block | None = None
    standing = ""
    entity: Entity | None = None  # of the section, as in notes to the parent's statements
    previous: Captioned | None = None
    for index, block in enumerate(blocks):
        if block.table is None:
            above.append(block)
            if block.kind == "heading" and not _NO_TITLE.search(block.text):
                heading = block
                if re.search(
                    r"(?i)notes to|financial (statements|information)|注释|附注", block.text
                ):
                    entity = _entity(block.text)
            if len(block.text) < 2 * SENTENCE_LENGTH and says(block.text, "standing_note"):
                standing = unit_note(block.text) or standing
            continue
        if block.table not in found:
            table = tables[block.table]
            near = _near(above, block.page)
            below = blocks[index + 1 : index + 2]
            recent = heading and (block.page or 0) - (heading.page or 0) < 2
            captioned = _caption(table, near, heading.text if heading and recent else "", previous)
            table = captioned.table
            if (
                below
                and below[0].kind == "caption"
                and not any(b.kind == "caption" for b in near)
                and not table.statement
            ):
                table = replace(table, title=below[0].text)
            table = replace(
                table,
                unit_note=table.unit_note or (standing if _is_financial(table) else ""),
                entity=table.entity or entity,
            )
            previous = found[block.table] = replace(captioned, table=table)
        above = []
    return [found[index] for index in range(len(tables))]


def unit_note(text: str) -> str:
    """The last statement of scale in a text, such as "(in millions)"."""
    notes = [match[0].strip() for match in pattern("unit_note").finditer(text[-SENTENCE_LENGTH:])]
    return notes[-1] if notes else ""


def _is_financial(table: Table) -> bool:
    return any(
        cell.text[0] in "$€£¥"
        or (cell.col == 0 and says(cell.text, "total"))
        or (is_amount(cell.text) and not cell.text.isdecimal() and "," in cell.text)
        for cell in table.cells
    )


def _near(above: list[Block], page: int | None) -> list[Block]:
    """The blocks that may speak of a table, nearest first."""
    near = [b for b in reversed(above) if b.page == page or b.kind != "running_head"]
    return [block for block in near if block.kind != "figure"][:NEAR_BLOCKS]


def _caption(
    table: Table, near: list[Block], heading: str, previous: Captioned | None
) -> Captioned:
    inside = _leading_texts(table)
    lead: list[str] = []
    for block in near:
        if len(block.text) > TITLE_LENGTH or block.kind == "footnote":
            if not lead and block.kind != "footnote":
                lead.append(_SENTENCE_END.split(block.text.strip())[-1])
            break
        lead.append(block.text)
        if block.text.endswith((".", "。")) and len(block.text) > 60:
            break
    note = next(filter(None, map(unit_note, [*inside, *lead])), "")
    for text in filter(None, [table.title, *lead, *(t for t in inside[:2] if t[-1] != ":")]):
        if statement := _statement(text, table):
            titled = replace(
                table,
                title=_STRAY_SPACE.sub("", " ".join(text.replace(unit_note(text), "").split())),
                unit_note=note,
            )
            entity = _entity(text) or _entity(" ".join(inside))
            return Captioned(replace(titled, statement=statement, entity=entity), tuple(lead))
    if (
        previous
        and all(b.kind == "running_head" or len(b.text) < 40 for b in near)
        and len(near) < 3
        and not any(b.kind in ("heading", "caption") and not b.text.isascii() for b in near)
    ):
        note = note or (previous.table.unit_note if previous.table.page == table.page else "")
    titles = [
        text for text in lead if not _NO_TITLE.search(text) and len(text) > len(unit_note(text)) + 3
    ]
    captions = [block.text for block in near[:3] if block.kind == "caption"]
    running = {block.text for block in near if block.kind == "running_head"}
    nearest = next((text for text in titles if text not in running), "")
    title = table.title or (captions[0] if captions else nearest)
    if (
        title.endswith((".", "。"))
        and not captions
        and not re.search(r"(?i)table|follow|below", title)
    ):
        title = ""
    title = (title or heading)[:SENTENCE_LENGTH].rstrip(":： ")
    own = tuple(text for text in lead[:3] if text not in running)
    return Captioned(replace(table, title=title, unit_note=note), own)


def _leading_texts(table: Table) -> list[str]:
    """The heads, and the rows before the first figure. A note over some columns is theirs."""
    first = next((c.row for c in table.cells if not c.head and c.col and c.text[-1].isdigit()), 0)
    rows: dict[int, list[str]] = {}
    for cell in table.cells:
        if (cell.row >= first and not cell.head) or cell.row > 8:
            break
        rows.setdefault(cell.row, []).append(cell.text)
    texts = []
    for cell in table.cells[: sum(map(len, rows.values()))]:
        row = rows[cell.row]
        if cell.col == 0 or len(row) == 1 or row.count(cell.text) >= len(row) - 1 > 0:
            texts.append(cell.text)
    return texts


def _statement(text: str, table: Table) -> Statement | None:
    kind = statement_named(text)
    if not kind or _SENTENCE.search(text):
        return None
    labels = [clean_label(cell.text) for cell in table.cells if cell.col == 0]
    # Under IFRS one statement of comprehensive income may begin with revenue.
    if kind == "comprehensive_income" and any(
        re.match(r"(?i)(total )?(revenue|sales)", x) for x in labels[:6]
    ):
        kind = "income"
    rows = pattern(kind, "statement_rows")
    return cast("Statement", kind) if any(map(rows.search, labels)) else None


def _entity(text: str) -> Entity | None:
    parent, consolidated = says(text, "parent"), says(text, "consolidated")
    return None if parent == consolidated else "parent" if parent else "consolidated"
