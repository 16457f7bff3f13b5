"""The manual's examples run, and print what it says that they print."""

import contextlib
import io
import os
import re
import runpy

import pytest

import duckmetrics
from duckmetrics.language.misuse import LONGEST_LIST, MOST_CELLS
from support.commands import CHECKOUT, SCRIPTS, run

PAGES = [*sorted(CHECKOUT.glob("*.md")), *sorted(CHECKOUT.glob("docs/*.md"))]
WRITTEN = [page for page in PAGES if page.name != "reference.md"]  # generating that one runs it
NEEDS = {"report.md": "matplotlib"}
EXAMPLE = re.compile(
    r"(?P<skipped>^<!-- not run -->\n)?^```(?P<language>sql|python|sh)\n(?P<code>.*?)^```\n"
    r"(?:\s*^```text\n(?P<output>.*?)^```$)?",
    re.DOTALL | re.MULTILINE,
)


def output_of(example, namespace):
    """What a program prints, or the result of the last SQL statement with its column names."""
    if example["language"] == "sh":
        surroundings = {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}", "HOME": os.getcwd()}
        return run("sh", "-ec", example["code"], env=surroundings).stdout
    if example["language"] == "python":
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(example["code"], namespace)
        return printed.getvalue()
    result = namespace["con"].execute(example["code"])
    rows = [[column[0] for column in result.description], *result.fetchall()]
    return "\n".join(" | ".join("NULL" if x is None else str(x) for x in row) for row in rows)


def cells(text):
    """The words and numbers of each line, whatever rules are drawn around them."""
    lines = [re.findall(r"[^\s|│,]+", line) for line in text.splitlines() if re.search(r"\w", line)]
    return [[number_or_word(cell) for cell in line] for line in lines]


def number_or_word(cell):
    return float(f"{float(cell):.9g}") if re.fullmatch(r"-?\d+(\.\d+)?", cell) else cell


@pytest.fixture(scope="module")
def installed():
    with duckmetrics.connect() as con:
        yield con


@pytest.fixture
def con(installed):
    """With an empty database for each page."""
    installed.execute("ATTACH ':memory:' AS page; USE page")
    yield installed
    installed.execute("USE memory; DETACH page")


@pytest.mark.parametrize("page", WRITTEN, ids=lambda page: page.name)
def test_examples(page, con, tmp_path, monkeypatch):
    pytest.importorskip(NEEDS.get(page.name, "duckdb"))
    monkeypatch.chdir(tmp_path)
    text, namespace = page.read_text(encoding="utf-8"), {"con": con}
    assert "```text" not in EXAMPLE.sub("", text), "an output must follow its example"
    for example in (each for each in EXAMPLE.finditer(text) if not each["skipped"]):
        output = output_of(example, namespace)
        if example["output"] is not None:
            assert cells(output) == cells(example["output"]), example["code"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8"))
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], path


def test_reference_is_current():
    page = runpy.run_path(str(CHECKOUT / "docs/make_reference.py"))["page"]()
    is_current = (CHECKOUT / "docs/reference.md").read_text(encoding="utf-8") == page
    assert is_current, "run `make generate`"


def test_limits_are_those_in_force():
    rules = (CHECKOUT / "docs/rules.md").read_text(encoding="utf-8")
    assert all(f" {limit:,} " in rules for limit in (LONGEST_LIST, MOST_CELLS))
