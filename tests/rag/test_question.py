import random
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossfoot.rag import Filing
from crossfoot.rag.companies import named_filings
from crossfoot.rag.question import read_question
from crossfoot.rag.when import When, read_when
from crossfoot.vision.errors import CrossfootError

COMPANIES = [
    "3M Company",
    "American Express Company",
    "American Water Works Company, Inc.",
    "Advanced Micro Devices, Inc.",
    "Johnson & Johnson",
    "The Coca-Cola Company",
    "McDonald's Corporation",
    "Adobe Systems Incorporated",
    "金宇生物技术股份有限公司",
]
FILINGS = [Filing(at, "", "", "", 1, 0, company) for at, company in enumerate(COMPANIES)]


@pytest.mark.parametrize(
    ("text", "when"),
    [
        ("FY22", When(2022)),
        ("fiscal 2019", When(2019)),
        ("2Q23", When(2023, months=3, quarter=2)),
        ("Q22023", When(2023, months=3, quarter=2)),
        ("first nine months of 2023", When(2023, months=9)),
        ("13 weeks ended July 29, 2023", When(2023, 7, 29, months=3)),
        ("19年第四季度", When(2019, months=3, quarter=4)),
        ("2020年1-6月", When(2020, months=6)),
        ("2021 and 2022", When(2022, several=True)),
        ("$2018 may be 1,999.5", When()),
    ],
)
def test_times_are_read_as_people_write_them(text, when):
    assert read_when(text)[0] == when


def test_every_way_of_writing_a_date_reads_back():
    chance = random.Random(0)
    for _ in range(200):
        day = date.fromordinal(chance.randrange(727_000, 741_000))
        for text in (
            f"{day}",
            f"{day:%B} {day.day}, {day.year}",
            f"{day.day} {day:%b %Y}",
            f"{day.year}年{day.month}月{day.day}日",
        ):
            when, rest = read_when(text)
            assert (when.end, rest.strip(" ,")) == (day, ""), text


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("0123456789 /-.,'\"()*年月日季度QFYmay资产", min_size=1).filter(str.strip))
def test_any_text_is_a_question_with_a_valid_time(text):
    end = read_question(text, FILINGS).when.end
    assert end is None or 1900 <= end.year < 2100


@pytest.mark.parametrize(
    ("text", "company"),
    [
        ("3M's sales", 0),
        ("amex sales", 1),
        ("American Express sales", 1),
        ("american water sales", 2),
        ("AMD sales", 3),
        ("JnJ's sales", 4),
        ("J&J sales", 4),
        ("Johnson and Johnson sales", 4),
        ("Coca Cola sales", 5),
        ("McDonalds sales", 6),
        ("McDonald's sales", 6),
        ("Adobe sales", 7),
        ("金宇生物的收入", 8),
        ("American sales", None),
        ("American Airlines sales", None),
        ("某某生物技术股份有限公司的收入", None),
    ],
)
def test_companies_are_known_by_the_names_people_use(text, company):
    named, _ = named_filings(text, FILINGS)
    assert [filing.id for filing in named] == ([] if company is None else [company])


@pytest.mark.parametrize("text", [" ", "assets " * 400])
def test_an_empty_or_endless_question_is_refused(text):
    with pytest.raises(CrossfootError, match="question"):
        read_question(text, FILINGS)
