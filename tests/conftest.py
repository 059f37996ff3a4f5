import subprocess
import sys
from pathlib import Path

import pytest

from crossfoot.assets import samples


@pytest.fixture(scope="session", autouse=True)
def _own_settings(tmp_path_factory):
    """No test reaches the library or the model of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CROSSFOOT_LIBRARY", str(tmp_path_factory.mktemp("default") / "library"))
        patch.delenv("CROSSFOOT_MODEL", raising=False)
        patch.delenv("CROSSFOOT_PASSWORD", raising=False)
        yield


@pytest.fixture(scope="session")
def english_report():
    return next(path for path in samples() if path.name == "quillmere_2024.pdf")


@pytest.fixture(scope="session")
def chinese_report():
    return next(path for path in samples() if path.name == "quillmere_china_2024.pdf")


@pytest.fixture(scope="session")
def command():
    return Path(sys.executable).with_name("crossfoot")


@pytest.fixture(scope="session")
def crossfoot(command, tmp_path_factory):
    """Runs the installed command, outside the checkout."""
    folder = tmp_path_factory.mktemp("elsewhere")

    def run(*arguments):
        return subprocess.run(
            [command, *map(str, arguments)],
            cwd=folder,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )

    return run
