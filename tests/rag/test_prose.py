import pytest

CAUSE = "Lamp sales fell in 2022 primarily due to lower demand from hotels."


@pytest.fixture(scope="module")
def library(build, shelve):
    return shelve(
        build.report(
            "Harbor Lantern Company",
            2022,
            f"Lamp sales were weak all year. {CAUSE} We expect a recovery.",
            "As of December 31, 2022, we had approximately 7,300 employees, of whom 20 sail.",
            "About 900 employees are members of a union.",
            "Advertising costs were $5 million and $7 million in 2022 and 2021, respectively.",
            "Warranty claims increased $3 million in 2022.",
            "Our headquarters are located in Duluth, Minnesota.",
            "Export sales fell in 2022 due to fewer orders of torches.",
            "Candle sales could fall because of new rules.",
            "Net loss was $4 million in 2022. Royalties were $(2) million in 2022.",
            "The pension plan is not funded by the company.",
        ),
        build.report(
            "贵州青岚电器股份有限公司",
            2022,
            "截至2022年12月31日，公司在职员工共612人。",
            "报告期内营业收入增长，主要原因是智能水表需求上升。",
        ),
    )


def test_the_real_model_answers_from_the_quoted_sentence(library):
    answer = library.ask("Why did Harbor's lamp sales fall in 2022?")
    assert f"“{CAUSE}”" in answer.text
    assert CAUSE in answer.citations[0].quote
    assert answer.value is None


def test_a_supported_reply_leads(library, model):
    model.reply = "Because of lower demand from hotels."
    assert library.ask("Why did Harbor's lamp sales fall?").text.startswith(model.reply)


@pytest.mark.parametrize(
    "reply",
    [
        "Lamp sales fell 12% due to lower demand.",
        "Lamp sales fell by half due to lower demand.",
        "Lamp sales fell due to lower demand from Hilton.",
        "Lamp sales fell not due to lower demand.",
        "Lamp sales fell due to lower hotels.",
        "Lamp sales fell.",
        "See page 3702.",
        "Lamp sales fell due to lower",
        "",
    ],
)
def test_a_reply_that_adds_anything_gives_way_to_the_quote(library, model, reply):
    model.reply = reply
    text = library.ask("Why did Harbor's lamp sales fall?").text
    assert text.startswith(f"Closest passage: “{CAUSE}”")


def test_a_reply_may_not_drop_a_negation(library, model):
    model.reply = "The pension plan is funded by the company."
    assert library.ask("Describe Harbor's pension plan").text.startswith("Closest passage")


@pytest.mark.parametrize(
    ("question", "value"),
    [("How many employees did Harbor have in 2022?", 7300), ("青岚电器2022年有多少员工？", 612)],
)
def test_a_figure_stated_alone_in_a_sentence_is_given(library, model, question, value):
    answer = library.ask(question)
    assert (answer.value, answer.unit) == (value, "count")
    assert f"{value:,}" in answer.citations[0].quote


@pytest.mark.parametrize(
    ("question", "key"),
    [
        ("Where is Harbor headquartered?", "Duluth"),
        ("青岚电器营业收入增长的原因是什么？", "智能水表"),
    ],
)
def test_facts_in_words_are_quoted(library, model, question, key):
    assert key in library.ask(question).text


@pytest.mark.parametrize(
    "question",
    [
        "How many employees did Harbor have in 2021?",
        "How many employees did Mastercard have in 2022?",
        "How much were Harbor's warranty claims in 2022?",
        "Harbor warranty claims 2022",
        "Harbor net income 2022",
        "Harbor royalties 2022",
        "How much were Harbor's advertising costs in 2022?",
        "Why did Harbor's lamp sales fall in 2019?",
        "Why did Mastercard's lamp sales fall?",
        "Where is mastercard headquartered?",
        "Why did Harbor's torch sales fall?",
        "Why did Harbor's candle sales fall?",
        "Who is Harbor's auditor?",
        "When was Harbor's pension plan funded?",
        "Harbor pension plan 2022",
    ],
)
def test_weak_evidence_is_not_found(library, model, question):
    answer = library.ask(question)
    assert answer.status == "not_found", answer.text
