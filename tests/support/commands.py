"""Run the programs that are installed beside this Python, as a user would."""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
SCRIPTS = Path(sysconfig.get_path("scripts"))


def run(*command, status=0, env=(), **options):
    """The finished process, which must have ended with this status."""
    done = subprocess.run(
        command,
        **({"input": ""} | options),
        env=os.environ | dict(env),
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def in_stock_shell(database, sql, scripts=SCRIPTS):
    """The lines of CSV from a read-only shell that has loaded nothing."""
    flags = ["-init", os.devnull, "-readonly", "-csv", "-noheader"]
    return run(scripts / "duckdb", *flags, database, sql).stdout.splitlines()


def environment_with(folder, *requirements):
    """The scripts of a new virtual environment, filled from the package index."""
    run(sys.executable, "-m", "venv", folder / "venv")
    run(folder / "venv/bin/pip", "install", "--no-compile", *requirements)
    return folder / "venv/bin"


def blocks(page, language):
    """The fenced blocks of one language in a page of the manual."""
    text = (CHECKOUT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
