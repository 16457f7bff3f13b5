"""The built-in macros as `make generate` wrote them. Reading is far quicker than writing anew."""

import json
import re
from functools import cache
from pathlib import Path

from .marks import ANOFOX_PREFIX, CREATE, SKIPPED, Engine

# By its name, the statements that make each TEMP macro, in an order in which they can run.
type Statements = dict[str, str]

_PACKAGE = Path(__file__).parents[1]
_SCRIPTS = _PACKAGE / "duckmetrics.sql", _PACKAGE.parent / "sql/duckmetrics.sql"  # wheel, checkout
NUMPY_ENGINE = Path(__file__).with_name("numpy_engine.json")  # null stands for the script's macro


@cache
def shipped(engine: Engine) -> Statements:
    if engine == "numpy":
        found = json.loads(NUMPY_ENGINE.read_bytes())
        return {name: text or shipped("sql")[name] for name, text in found.items()}
    script = next(filter(Path.exists, _SCRIPTS), _SCRIPTS[0]).read_text(encoding="utf-8")
    parts = re.sub(r"\n--.*", "", script).split("\n" + CREATE)[1:]
    return {part.partition("(")[0]: CREATE + part.rstrip() for part in parts}


def anofox_twins(macros: Statements) -> Statements:
    """The aliases with bodies of their own, for when the names that they forward to are taken."""
    names = (name for name in macros if ANOFOX_PREFIX + name in macros)
    return {
        ANOFOX_PREFIX + name: macros[name].replace(f"MACRO {name}", f"MACRO {ANOFOX_PREFIX}{name}")
        for name in names
    }


def as_stored(statements: str) -> str:
    """The same macro in the current database. Old file formats hold no overload by type."""
    plain, overload, _ = statements.replace(" TEMP ", " ", 1).partition(SKIPPED)
    return plain + ";" * bool(overload)
