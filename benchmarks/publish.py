"""Results as Markdown tables, and their place in the manual."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
PACKAGES = ("duckdb", "numpy", "pyarrow", "polars", "pandas", "utilsforecast")
PACKAGES += ("scikit-learn", "fdars", "scoringrules")


def row(*cells):
    return "| " + " | ".join(cells) + " |"


def heading(*cells):
    return row(*cells) + "\n" + row(*("---" for _ in cells))


def milliseconds(seconds):
    return f"{1000 * seconds:,.0f}" if seconds >= 0.01 else f"{1000 * seconds:.1f}"


def megabytes(size):
    return f"{size / 1e6:,.0f}"


def ratio(speed_up):
    return f"{speed_up:.3g}x faster" if speed_up >= 1 else f"{1 / speed_up:.3g}x the time"


def target(speed_up):
    return "no slower" if speed_up == 1 else ratio(speed_up)


def machine():
    facts = dict(re.findall(r"(?m)^(.+?)\s*: (.*)", Path("/proc/cpuinfo").read_text()))
    name = platform.machine()
    if "cpu family" in facts:  # a virtual machine's name for its processor omits the generation
        name = "{model name} (family {cpu family}, model {model})".format_map(facts)
    versions = ", ".join(f"{package} {version(package)}" for package in PACKAGES)
    return f"{name}, {os.cpu_count()} cores, Python {platform.python_version()}; {versions}."


def write_section(name, lines):
    """Replace what stands between this section's markers in the page on speed."""
    page, marker = DOCS / "speed.md", f"<!-- {name} -->"
    before, _, after = page.read_text().split(marker)
    page.write_text("\n".join([before + marker, "", *lines, "", marker + after]))
