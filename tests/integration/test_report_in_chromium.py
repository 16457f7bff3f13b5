"""The report that the manual's example writes opens in a real browser."""

import json
import os
import re

import pytest

from support.commands import SCRIPTS, blocks, run

# The page allows no script, so a frame around it does the measuring.
FRAME = """<iframe src="report.html" style="width:360px;border:0" onload="
    const page = this.contentDocument;
    document.title = JSON.stringify({
        headline: page.querySelector('h1').innerText,
        drawn: [...page.images].map(image => image.naturalWidth > 0),
        overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
        fetched: this.contentWindow.performance.getEntriesByType('resource').length,
    })"></iframe>"""


@pytest.mark.integration
def test_on_a_phone(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(SCRIPTS), prepend=":")
    run("sh", "-ec", "".join(blocks("command-line.md", "sh")), cwd=tmp_path)
    (frame := tmp_path / "frame.html").write_text(FRAME)
    flags = ["--headless", "--disable-gpu", "--disable-background-networking"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    flags += ["--allow-file-access-from-files", f"--user-data-dir={tmp_path / 'profile'}"]
    shown = run("chromium", *flags, "--dump-dom", frame.as_uri()).stdout
    assert json.loads(re.search("<title>(.*)</title>", shown)[1]) == {
        "headline": "ets ranks first and beats naive",
        "drawn": [True] * 3,
        "overflow": 0,
        "fetched": 0,
    }
