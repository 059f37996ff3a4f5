"""Installs of the project, run outside the checkout. They borrow this environment's libraries."""

import json
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = ("app", "assets", "pipeline", "rag", "vision")


def run(*arguments, **options):
    done = subprocess.run(arguments, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the working tree, so that building leaves nothing in the checkout."""
    folder = tmp_path_factory.mktemp("source")
    for name in PACKAGES:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for path in ROOT.iterdir():
        if path.is_file():
            shutil.copy(path, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    copy = shutil.copytree(source, folder / "source")
    run(sys.executable, "-m", "build", "--outdir", folder, copy)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def repository(source):
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for step in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Test"]):
        run("git", *step, cwd=source)
    return f"git+{source.as_uri()}"


def test_the_wheel_holds_every_module_and_asset(source, wheel):
    files = (path for name in PACKAGES for path in (source / name).rglob("*") if path.is_file())
    expected = {f"crossfoot/{path.relative_to(source).as_posix()}" for path in files}
    with zipfile.ZipFile(wheel) as archive:
        held = set(archive.namelist())
    assert {name for name in expected - held if not name.endswith((".so", ".pyd"))} == set()
    assert {name.split("/")[0].split("-")[0] for name in held} == {"crossfoot"}


@pytest.mark.parametrize("route", ["wheel", "repository"])
def test_an_install_answers_outside_the_checkout(route, request, english_report, tmp_path):
    home = tmp_path / "environment"
    run(sys.executable, "-m", "venv", "--without-pip", home)
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    python, packages = Path(paths["scripts"], "python"), Path(paths["purelib"])
    target = request.getfixturevalue(route)
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", target)
    # A plain path brings the libraries, but not the hook that maps `crossfoot` to the checkout.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    where = run(python, "-c", "import crossfoot.rag as it; print(it.__file__)", cwd=tmp_path)
    assert Path(where.strip()).is_relative_to(home)
    question = "What were total assets at the end of 2024?"
    ask = [python.with_name("crossfoot"), "ask", question, english_report, "--json"]
    answer = json.loads(run(*ask, cwd=tmp_path))
    assert (answer["value"], answer["citations"][0]["page"]) == (434_496_000, 3)
