import argparse
from functools import partial

import duckdb

from . import load, publish, targets, wide
from .measure import in_fresh_process
from .publish import heading, megabytes, milliseconds, row


def race(options, headline):
    yield heading("Work", "Against", "Result", "Target", "ms: ours, theirs")
    for result in targets.run(options.only, options.rounds, headline):
        peak = f"; our peak {megabytes(result.peak)} MB" if (result.peak or 0) > 500e6 else ""
        yield row(
            result.work,
            result.against,
            f"**{publish.ratio(result.ratio)}**",
            publish.target(result.target) + ("" if result.met else ", **missed**"),
            ", ".join(map(milliseconds, result.seconds)) + peak,
        )
    if headline:
        yield "\n" + publish.machine()


def go_wide(options):
    yield heading(f"DuckDB {duckdb.__version__}", *wide.FORMS)
    for shape in (name for name in wide.SHAPES if options.only in name):
        cells = []
        for form in wide.FORMS:
            times = in_fresh_process(wide.time_all, form, shape)
            if options.each:
                print(shape, form, {name: milliseconds(time) for name, time in times.items()})
            median, slowest, ratio = wide.summary(times)
            cells.append(f"{milliseconds(median)} ({ratio:.1f}x `{slowest}`)")
        yield row(shape, *cells)


def put_under_load(options):
    yield heading("Job", "Seconds", "Peak MB")
    for name, seconds, peak in load.run(options.only):
        yield row(name, f"{seconds:.1f}", megabytes(peak))


SUITES = {
    "headline": partial(race, headline=True),
    "peers": partial(race, headline=False),
    "wide": go_wide,
    "load": put_under_load,
}


def main():
    parser = argparse.ArgumentParser(
        "python -m benchmarks", description="Run on an idle Linux machine."
    )
    parser.add_argument("suite", nargs="?", default="headline", choices=SUITES)
    parser.add_argument("--only", default="", metavar="TEXT", help="rows whose name has this text")
    parser.add_argument("--rounds", type=int, default=15, help="races: the most runs of each side")
    parser.add_argument("--each", action="store_true", help="wide: print every metric's time")
    parser.add_argument("--write", action="store_true", help="update docs/speed.md")
    options = parser.parse_args()
    if options.write and options.only and options.suite != "wide":
        parser.error("--write replaces the whole table, so it does not go with --only")
    lines = []
    for line in SUITES[options.suite](options):
        print(line, flush=True)
        lines.append(line)
    if options.write:
        series = ".".join(duckdb.__version__.split(".")[:2])
        publish.write_section(f"wide {series}" if options.suite == "wide" else options.suite, lines)


if __name__ == "__main__":
    main()
