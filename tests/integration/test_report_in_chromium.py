"""The report in a real browser."""

import html
import json
import os
import re

import pytest

import duckmetrics
from support.backtests import DATA, HISTORY
from support.commands import run

pytestmark = pytest.mark.integration

# The page allows no script, so a frame around it does the measuring.
FRAME = """<iframe src="report.html" style="width:360px;border:0;color-scheme:SCHEME" onload="
    const page = this.contentDocument, style = this.contentWindow.getComputedStyle;
    const charts = [...page.querySelectorAll('figure > svg')];
    document.title = JSON.stringify({
        widths: charts.map(chart => chart.getBoundingClientRect().width),
        overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
        fetched: this.contentWindow.performance.getEntriesByType('resource').length,
        paper: style(page.body).backgroundColor,
        inks: [style(page.body).color, style(charts[0].querySelector('text')).fill,
            ...[...page.querySelectorAll('.key path')].map(line => style(line).stroke)],
    })"></iframe>"""


def luminance(colour):
    shares = [int(part) / 255 for part in re.findall(r"\d+", colour)]
    return sum(w * share**2.2 for w, share in zip((0.2126, 0.7152, 0.0722), shares, strict=True))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_on_a_phone(tmp_path, scheme):
    table = DATA.rename_columns([re.sub("^m", "a_long_name_" * 4, n) for n in DATA.column_names])
    report = duckmetrics.make_report(table, "mase", baseline="naive", history=HISTORY)
    report.save(tmp_path / "report.html")
    (frame := tmp_path / "frame.html").write_text(FRAME.replace("SCHEME", scheme))
    flags = ["--headless", "--disable-gpu", "--disable-background-networking"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    flags += ["--force-dark-mode", "--blink-settings=preferredColorScheme=0"] * (scheme == "dark")
    flags += ["--allow-file-access-from-files", f"--user-data-dir={tmp_path / 'profile'}"]
    shown = run("chromium", *flags, "--dump-dom", frame.as_uri()).stdout
    seen = json.loads(html.unescape(re.search("<title>(.*)</title>", shown)[1]))
    assert len(seen["widths"]) == 7  # horizon, cutoff, calibration and four series
    assert min(seen["widths"]) > 300
    assert (seen["overflow"], seen["fetched"]) == (0, 0)
    paper = luminance(seen["paper"])
    assert (paper < 0.5) == (scheme == "dark")
    for ink in map(luminance, seen["inks"]):
        assert (max(ink, paper) + 0.05) / (min(ink, paper) + 0.05) > 3
