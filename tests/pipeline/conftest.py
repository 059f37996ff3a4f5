import pytest
from typeset import Pages


@pytest.fixture
def pdf(tmp_path):
    return Pages(tmp_path / "report.pdf")
