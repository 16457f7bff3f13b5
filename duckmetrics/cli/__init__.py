"""The `duckmetrics` command."""

import argparse
import os
import sys
from collections.abc import Sequence

from ..version import __version__
from . import pack, scoring
from .terminal import printable


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="duckmetrics", description="Forecast and regression metrics on DuckDB."
    )
    parser.add_argument("--version", action="version", version=f"duckmetrics {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    scoring.add_commands(commands)
    pack.add_commands(commands)
    given = list(sys.argv[1:] if arguments is None else arguments)
    # The shell's arguments are its own: argparse would take -header or -html for our -h.
    ours = 1 if given[:1] == ["shell"] and given[1:] not in (["-h"], ["--help"]) else len(given)
    options = parser.parse_args(given[:ours], argparse.Namespace(arguments=given[ours:]))
    try:
        return int(options.run(options) or 0)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        import duckdb  # only now, as the shell starts sooner without it

        if isinstance(error, ValueError | OSError | ImportError | duckdb.Error):
            print("duckmetrics:", printable(str(error).partition("\n")[0]), file=sys.stderr)
            return 1
        if isinstance(error, RuntimeError) and "interrupted" in str(error):  # DuckDB's Ctrl-C
            return 130
        raise
