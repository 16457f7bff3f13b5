"""Numbers and names as the page writes them."""

import math
from collections import Counter
from collections.abc import Iterable

LONGEST_NAME = 60


def number(value: float | None, unit: str = "") -> str:
    if value is None or math.isnan(value):
        return "none"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if 1000 <= abs(value) < 1e12:
        return f"{value:,.0f}{unit}"
    return f"{value:#.4g}{unit}" if value else f"0{unit}"


def short_number(value: float) -> str:
    for size, suffix in ((1e3, "k"), (1e6, "M"), (1e9, "B")):
        if size <= abs(value) < 1000 * size:
            return f"{value / size:.7g}{suffix}"
    return f"{value:g}"


def percent(share: float | None, sign: str = "") -> str:
    if share is None or not math.isfinite(share):
        return number(share)
    if abs(share) >= 1000:
        return f"{100 * share:{sign}.1e}%"
    digits = 1 if 0 < abs(share) < 0.0995 or 0.995 <= abs(share) < 1 else 0
    return f"{100 * share:{sign if share else ''},.{digits}f}%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1 and not noun.endswith('s'))}"


def short_name(name: str, longest: int = LONGEST_NAME) -> str:
    """Cut in the middle, since names often differ only at the end."""
    half = longest // 2
    return name if len(name) <= longest else f"{name[: half - 1]}…{name[-half:]}"


def short_names(names: Iterable[str]) -> dict[str, str]:
    """Names that would look alike once cut stay whole."""
    cut = {name: short_name(name) for name in names}
    times = Counter(cut.values())
    return {name: short if times[short] == 1 else name for name, short in cut.items()}
