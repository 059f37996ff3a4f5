"""How many questions are answered rightly, wrongly, or not at all, over one library.

    python benchmarks/answers.py QUESTIONS.jsonl FOLDER... [--scoped] [--search]

Each line has `question`, `kind`, `docs` and `pages`, and either `value`, `unit` and perhaps
`tolerance`, or `must_contain`. Every third document of a folder, in name order, is held out.
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from crossfoot.pipeline.naming import find_files
from crossfoot.rag import Answer, Library

TOLERANCE = {"percent": 0.06, "ratio": 0.006, "days": 0.06, "per_share": 0.005}
LEAD = 400  # characters of an answer in which the expected words must stand
PAGES = 5


def outcome(question: dict[str, Any], answer: Answer) -> str:
    if answer.status == "not_found":
        return "right" if question["kind"] == "unanswerable" else "declined"
    if (gold := question["value"]) is not None:
        slack = question.get("tolerance") or TOLERANCE.get(question["unit"], abs(gold) / 1000)
        right = answer.value is not None and abs(float(answer.value) - gold) <= slack
    else:
        lead = re.sub(r"\s", "", answer.text[:LEAD]).casefold()
        right = question["kind"] != "unanswerable" and all(
            any(re.sub(r"\s", "", key).casefold() in lead for key in keys)
            for keys in question["must_contain"]
        )
    return "right" if right else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--scoped", action="store_true", help="tell each question its documents")
    parser.add_argument("--search", action="store_true", help="also look for the gold pages")
    arguments = parser.parse_args()
    folders = [
        [path for path, _ in find_files([folder]) if path.suffix in (".pdf", ".html")]
        for folder in arguments.folders
    ]
    held_out = {path.name for paths in folders for path in paths[2::3]}
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    with Library.temporary() as library:
        for path in (path for paths in folders for path in paths):
            library.add(path)
        for line in arguments.questions.read_text("utf-8").splitlines():
            question = json.loads(line)
            if question["kind"] == "open":  # has to be read
                continue
            docs = question["docs"] if arguments.scoped else ()
            results = [outcome(question, library.ask(question["question"], docs=docs))]
            gold = {(place["doc"], place["page"]) for place in question["pages"]}
            if gold and arguments.search:
                hits = library.search(question["question"], docs=docs, k=50)
                pages = list(dict.fromkeys((hit.doc, hit.page) for hit in hits))[:PAGES]
                results.append("page missed" if gold.isdisjoint(pages) else "page found")
            part = "tuning" if held_out.isdisjoint(question["docs"]) else "held out"
            counts[part, question["kind"]].update(results)
            counts[part, "all"].update(results)
    for (part, kind), count in sorted(counts.items()):
        print(f"{part:9}{kind:13}", dict(sorted(count.items())))


if __name__ == "__main__":
    main()
