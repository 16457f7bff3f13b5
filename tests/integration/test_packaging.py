"""Installed from a wheel, from git and in place, then used from outside the checkout."""

import shutil
import sys

import pytest

from support.commands import CHECKOUT, environment_with, run

pytestmark = pytest.mark.integration

LIBRARY = """
import duckmetrics
con = duckmetrics.connect()
print(duckmetrics.ts_mae([1, 2], [2, 5]), con.sql('SELECT ts_mae([1], [4])').fetchall())
"""
SHIPPED = """
import sys, importlib.resources
sys.stdout.buffer.write(importlib.resources.read_binary('duckmetrics', 'duckmetrics.sql'))
"""


@pytest.fixture(autouse=True)
def outside(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)


@pytest.fixture
def source(tmp_path):
    """A repository of the working tree, so that changes not yet committed are tested too."""
    copy = tmp_path / "source"
    shutil.copytree(
        CHECKOUT, copy, ignore=shutil.ignore_patterns(".git", ".venv*", ".tmp", "dbt_packages")
    )
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=0"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        run(*git, *step)
    return copy


def check_library_and_command(scripts):
    assert run(scripts / "python", "-c", LIBRARY).stdout == "2.0 [(3.0,)]\n"
    script = run(scripts / "duckmetrics", "sql").stdout
    assert script == (CHECKOUT / "sql/duckmetrics.sql").read_text(encoding="utf-8")
    return script


def test_a_wheel_built_from_the_source_archive(source, tmp_path):
    run(sys.executable, "-m", "build", source)
    [wheel] = source.glob("dist/*.whl")
    scripts = environment_with(tmp_path, wheel)
    assert check_library_and_command(scripts) == run(scripts / "python", "-c", SHIPPED).stdout


def test_a_git_url(source, tmp_path):
    scripts = environment_with(tmp_path, f"git+{source.as_uri()}")
    check_library_and_command(scripts)


def test_an_editable_install_with_its_own_shell(source, tmp_path):
    scripts = environment_with(tmp_path, "--editable", f"{source}[shell]")
    check_library_and_command(scripts)
    shell = [scripts / "duckmetrics", "shell", "-csv", "-noheader", "-c", "SELECT ts_mae([1], [4])"]
    assert run(*shell, env={"PATH": "", "HOME": str(source)}).stdout == "3.0\n"
