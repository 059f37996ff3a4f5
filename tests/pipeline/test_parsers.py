from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossfoot.pipeline.meaning.periods import Calendar, clues_in, dates_in
from crossfoot.pipeline.numerals import is_figure, parse

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)
NUMBERS = st.decimals(Decimal("0.01"), 10**13, places=2)
STYLES = st.sampled_from([(",", "."), (".", ","), (" ", ","), ("'", "."), ("\xa0", ","), ("", ".")])
SIGNS = st.sampled_from(
    [
        ("{}", 1),
        ("$ {}", 1),
        ("{}¹", 1),
        ("{} (a)", 1),
        ("({})", -1),
        ("$({})", -1),
        ("-{}", -1),
        ("−{}", -1),
        ("△{}", -1),
        ("（{}）", -1),
        ("({})%", -1),
    ]
)
DATE_FORMS = st.sampled_from(
    [
        "{d:%B} {d.day}, {d.year}",
        "{d.day} {d:%b} {d.year}",
        "{d:%Y-%m-%d}",
        "{d.year}年{d.month}月{d.day}日",
        "{d:%d.%m.%Y}",
    ]
)


def periods_in(text):
    return [Calendar().period(found) for found in dates_in(text)]


@seeded
@given(NUMBERS, STYLES, SIGNS)
def test_a_printed_number_reads_back(number, style, sign):
    digits = f"{number:,f}".translate({ord(","): style[0], ord("."): style[1]})
    assert parse(sign[0].format(digits), style[1]).number == sign[1] * number


@seeded
@given(st.text("0123456789,.()-–$%€ 万mx¹'٣", max_size=14), st.sampled_from(".,"))
def test_whatever_parses_is_a_figure_with_the_printed_digits(text, mark):
    if (numeral := parse(text, mark)) and numeral.number:
        assert is_figure(text)
        digits = "".join(map(str, numeral.number.as_tuple().digits))
        assert digits in "".join(filter(str.isdecimal, text))


@pytest.mark.parametrize("text", ["1,23", "(12", "12)", "1-2", "1.2.3", "10-K", "", "$", "n/a"])
def test_a_near_miss_has_no_value(text):
    assert parse(text) is None


@seeded
@given(st.dates(date(1990, 1, 1), date(2060, 1, 1)), DATE_FORMS)
def test_a_printed_date_reads_back(day, form):
    assert [period.end for period in periods_in(f"As of {form.format(d=day)}.")] == [day]


@seeded
@given(
    st.lists(
        st.sampled_from(
            ["Feb", "30", "2024", "FY", "Q5", "0", "13", "月", "年", "-", "/", " ", "weeks"]
        )
    )
)
def test_no_text_breaks_the_period_parser(pieces):
    period = Calendar().period(clues_in("".join(pieces)))
    assert period is None or 1899 <= period.fiscal_year <= 2100


@pytest.mark.parametrize(
    ("text", "year", "months"),
    [
        ("Nine months ended July 1, 2023", 2023, 9),
        ("52 Weeks Ended January 1, 2023", 2022, 12),
        ("2018 年1-3 月", 2018, 3),
        ("Q2 2025", 2025, 3),
        ("FY22", 2022, 12),
    ],
)
def test_years_and_lengths(text, year, months):
    period = Calendar().period(clues_in(text))
    assert (period.fiscal_year, period.months) == (year, months)


def test_a_date_that_could_be_either_way_round_keeps_only_its_year():
    assert [(p.fiscal_year, p.end) for p in periods_in("01/02/2024")] == [(2024, None)]
