"""Tables whose cells are boxed in: crossing rules to frames, and frames to grids."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ..document import Slot
from ..geometry import Box, hull
from ..layout.phrases import Line, Phrase, words_to_lines, words_to_phrases
from ..numerals import is_amount
from ..sheet import Word
from .entries import split_entries
from .grid import Entry, Extent, Grid, is_wrapped_figure
from .ruling import Ruling

TOUCH = 3.0  # points; rules this close meet
NARROWEST = 5.0  # points; two rules closer than this are one double rule
MAX_SLOTS = 20_000  # a finer mesh is graph paper
BOXED = 0.25  # boxes for each slot; the ticks of an axis make many slots and few boxes
FILLED_ROWS = 0.6  # a table has text in this share of its rows; a chart's grid has less
UNRULED_ROWS = 4  # a label for each of this many rows is no wrapped cell


def find_frames(ruling: Ruling) -> list[tuple[list[Box], list[Box]]]:
    """The sets of rules that touch one another, as (horizontal, vertical), smallest first."""
    frames: list[tuple[set[Box], list[Box]]] = []
    for down in ruling.down:
        met = ruling.between(down.y0 - TOUCH, down.y1 + TOUCH)
        across = {line for line in met if line.x0 - TOUCH <= down.x0 <= line.x1 + TOUCH}
        if not across:
            continue
        downs = [down]
        for frame in [frame for frame in frames if not frame[0].isdisjoint(across)]:
            frames.remove(frame)
            across |= frame[0]
            downs += frame[1]
        frames.append((across, downs))
    found = [(list(across), downs) for across, downs in frames if len(across) > 1]
    return sorted(found, key=lambda frame: (box := hull(frame[0] + frame[1])).width * box.height)


def frame_to_grid(across: list[Box], down: list[Box], words: list[Word]) -> Grid | None:
    """The grid that the rules draw round the words inside them, if it is a table at all."""
    box = hull(across + down)
    xs = _stops([box.x0, box.x1, *(line.x0 for line in down)])
    ys = _stops([box.y0, box.y1, *(line.y0 for line in across)])
    if len(xs) < 3 or len(ys) < 2 or len(xs) * len(ys) > MAX_SLOTS:
        return None
    walls = _drawn(((line.x0, line.y0, line.y1) for line in down), xs, ys)
    floors = _drawn(((line.y0, line.x0, line.x1) for line in across), ys, xs)
    owner, spans = _merged_slots(len(ys) - 1, len(xs) - 1, walls, floors)

    if len(spans) < BOXED * len(owner):
        return None

    held: dict[Slot, list[Word]] = defaultdict(list)
    for whole in words:
        row = _index(ys, (whole.y0 + whole.y1) / 2)
        for word in _cut_at_walls(whole, xs, row, walls):
            held[owner[row, _index(xs, (word.x0 + word.x1) / 2)]].append(word)
    entries = [Entry(*slot, _phrases(inside), *spans[slot]) for slot, inside in held.items()]

    entries = [part for entry in entries for part in _unruled_rows(entry, ys)]
    rows = {entry.row + step for entry in entries for step in range(entry.row_span)}
    blank_form = len(ys) > 2 and sum(entry.row == 0 for entry in entries) == len(xs) - 1
    for entry in entries if blank_form and rows == {0} else ():
        entry.head = True
    if (len(rows) < FILLED_ROWS * (len(ys) - 1) and not blank_form) or len(entries) < 2:
        return None
    if len({entry.col for entry in entries}) < 2 and len(ys) < 5:
        return None
    columns = _straightened(entries, spans, list(pairwise(xs)))
    return Grid(_renumbered(entries), columns, box, ruled=True)


def crowding(grid: Grid) -> float:
    """The share of the figures that have a box in common with another."""
    figures = crowded = 0
    for entry in grid.entries:
        if len(entry.phrases) == 1 and len(entry.phrases[0].words) == 1:
            figures += entry.phrases[0].figure
        elif not is_wrapped_figure(entry.phrases):
            pieces = (
                split_entries(Line(entry.phrases)) if len(entry.phrases) == 1 else entry.phrases
            )
            count = sum(
                is_amount(piece.text) and len(piece.text.strip("()")) > 1 for piece in pieces
            )
            figures += count
            crowded += count if count > 1 and 3 * count >= len(pieces) else 0
    return crowded / (figures or 1)


def leaves_labels_out(grid: Grid, beside: list[Word]) -> bool:
    """Whether the frame holds only the figures of rows whose labels stand beside it."""
    first = [entry.phrases[0] for entry in grid.entries if entry.col == 0]
    labelled = sum(
        is_amount(phrase.text) and any(abs(word.y1 - phrase.y1) < 2 for word in beside)
        for phrase in first
    )
    return 2 * labelled > len(first)


def _stops(places: list[float]) -> list[float]:
    stops: list[float] = []
    for place in sorted(places):
        if not stops or place - stops[-1] >= NARROWEST:
            stops.append(place)
    return stops


def _index(stops: list[float], place: float) -> int:
    return min(max(bisect_right(stops, place) - 1, 0), len(stops) - 2)


def _drawn(
    lines: Iterable[tuple[float, float, float]], levels: list[float], stops: list[float]
) -> set[tuple[int, int]]:
    """The (level, stretch) pairs along which a rule runs."""
    middles = [(a + b) / 2 for a, b in pairwise(stops)]
    return {
        (level, stretch)
        for at, start, stop in lines
        for level in [bisect_right(levels, at) - 1]
        for stretch in range(bisect_right(middles, start), bisect_right(middles, stop))
    }


def _merged_slots(
    rows: int, cols: int, walls: set[tuple[int, int]], floors: set[tuple[int, int]]
) -> tuple[dict[Slot, Slot], dict[Slot, tuple[int, int]]]:
    """Each slot's top left slot, and the spans of those."""
    owner: dict[Slot, Slot] = {}
    spans = {}
    for row in range(rows):
        for col in range(cols):
            if (row, col) in owner:
                continue
            right, below = col + 1, row + 1
            while right < cols and (right, row) not in walls and (row, right) not in owner:
                right += 1
            while below < rows and not any(
                (below, c) in floors or (c > col and (c, below) in walls) for c in range(col, right)
            ):
                below += 1
            spans[row, col] = below - row, right - col
            owner |= {(r, c): (row, col) for r in range(row, below) for c in range(col, right)}
    return owner, spans


def _cut_at_walls(
    word: Word, xs: list[float], row: int, walls: set[tuple[int, int]]
) -> Iterator[Word]:
    """The texts of two full cells can touch, and then arrive as one word."""
    margin = word.size
    for level in range(bisect_right(xs, word.x0 + margin), bisect_right(xs, word.x1 - margin)):
        if (level, row) in walls:
            x, text = xs[level], word.text
            cut = _cut(text, (x - word.x0) / (word.x1 - word.x0))
            if 0 < cut < len(text):
                yield Word(word.x0, word.y0, x, word.y1, text[:cut], word.size, word.bold)
                word = Word(x, word.y0, word.x1, word.y1, text[cut:], word.size, word.bold)
    yield word


def _cut(text: str, share: float) -> int:
    """Where to part a word: between two whole figures if it can be, and never inside one."""
    near = round(len(text) * share)
    for cut in (near, near + 1, near - 1):
        if is_amount(text[:cut]) and is_amount(text[cut:]) and not is_amount(text):
            return cut
    return 0 if is_amount(text) else near


def _phrases(words: list[Word]) -> list[Phrase]:
    if len(words) == 1:
        return words_to_phrases(words)
    lines = words_to_lines(words)
    return [
        phrase
        for line in lines
        for phrase in (line.phrases if len(line.phrases) == 1 else split_entries(line))
    ]


def _straightened(
    entries: list[Entry], spans: dict[Slot, tuple[int, int]], columns: list[Extent]
) -> list[Extent]:
    """Walls may stagger from row to row. The columns are the boxes that the rows have alike."""
    starts: dict[int, list[int]] = defaultdict(list)
    for (row, col), (rows, _) in spans.items():
        for number in range(row, row + rows):
            starts[number].append(col)
    count = max(map(len, starts.values()))
    full = {row: sorted(cols) for row, cols in starts.items() if len(cols) == count}
    if count == len(columns) or len(full) < FILLED_ROWS * len(starts):
        return columns
    usual = Counter(map(tuple, full.values())).most_common(1)[0][0]
    for entry in entries:
        stops = full.get(entry.row, usual)
        first, last = (
            bisect_right(stops, col) - 1 for col in (entry.col, entry.col + entry.col_span - 1)
        )
        entry.col, entry.col_span = first, last - first + 1
    return [(columns[a][0], columns[b - 1][1]) for a, b in pairwise((*usual, len(columns)))]


def _renumbered(entries: list[Entry]) -> list[Entry]:
    """Drop the rows in which no cell starts."""
    starts = sorted(Counter(entry.row for entry in entries))
    for entry in entries:
        first = bisect_right(starts, entry.row) - 1
        entry.row, entry.row_span = (
            first,
            bisect_right(starts, entry.row + entry.row_span - 1) - first,
        )
    return entries


def _unruled_rows(entry: Entry, ys: list[float]) -> list[Entry]:
    """Where the rules stop short of the labels, one tall box holds a label for every row."""
    if entry.row_span < UNRULED_ROWS or len(entry.phrases) < FILLED_ROWS * entry.row_span:
        return [entry]
    rows: dict[int, list[Phrase]] = defaultdict(list)
    for phrase in entry.phrases:
        rows[_index(ys, (phrase.y0 + phrase.y1) / 2)].append(phrase)
    opening = sum(own[0].text[0].isupper() or own[0].figure for own in rows.values())
    if opening < max(UNRULED_ROWS, 0.8 * entry.row_span):
        return [entry]
    return [Entry(row, entry.col, own, col_span=entry.col_span) for row, own in rows.items()]
