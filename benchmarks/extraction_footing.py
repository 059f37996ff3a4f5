"""Are the primary statements found, do they foot, and is a changed figure noticed?

    python benchmarks/extraction_footing.py FOLDER...

It needs no labels. Annual and quarterly reports count; releases and 8-Ks need not hold all three
statements. Every third file of a folder, in name order, is reported apart as held out.
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from crossfoot.pipeline import extract
from crossfoot.pipeline.batch import cores
from crossfoot.pipeline.document import Table
from crossfoot.pipeline.meaning.footing import foot
from crossfoot.pipeline.meaning.paths import find_paths
from crossfoot.pipeline.meaning.totals import PRIMARY

CHANGES = 10  # for each statement


def noticed(table: Table, chance: random.Random) -> bool:
    """Change the leading digit of one amount, and foot the table again."""
    amounts = [c for c in table.cells if c.unit == "currency" and c.value]
    cell = chance.choice(amounts)
    assert cell.value is not None
    printed = abs(cell.value / cell.scale)
    step = max(10, 10 ** (len(re.sub(r"\..*", "", f"{printed:f}")) - 1)) * cell.scale
    cells = tuple(replace(c, value=cell.value + step) if c is cell else c for c in table.cells)
    changed = replace(table, cells=cells)
    return not all(check.holds for check in foot(changed, find_paths(changed)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    chance = random.Random(0)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for folder in parser.parse_args().folders:
        for number, path in enumerate(sorted(folder.glob("*.pdf")), 1):
            document = extract(path, workers=cores())
            if document.form in ("8-K", "earnings release"):
                continue
            count = counts["tuning" if number % 3 else "held out"]
            statements = [table for table in document.tables if table.statement in PRIMARY]
            count.update(
                reports=1, complete={table.statement for table in statements} == set(PRIMARY)
            )
            for table in statements:
                foots = bool(table.checks) and all(check.holds for check in table.checks)
                count.update(statements=1, footing=foots)
                for _ in range(CHANGES * foots):
                    count.update(changes=1, noticed=noticed(table, chance))
    for part, count in counts.items():
        print(part, {name: int(value) for name, value in count.items()})


if __name__ == "__main__":
    main()
