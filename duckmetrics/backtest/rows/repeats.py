"""Rows whose short text is that of another row, found without hashing each of them in Arrow.

Arrow's hash table waits for memory at every row once the keys are many. NumPy's look-ups overlap.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...inputs.arrow_types import TEXT_LIMIT, allocate, is_text, pick
from ...kernels.lists import BLOCK, Array, blocks, run_all

SLOT_BITS = 20
SAMPLE = 2**13
INLINE = 12  # bytes of text that a string view holds in its own two words
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # any large odd number


def find_repeats(key: pa.Array, threads: int) -> tuple[Array, Array] | None:
    """Some rows, and for every row the place among them of one with its key. None if no gain."""
    if not _is_suited(key):
        return None
    views = key.cast(pa.string_view())
    stored = np.frombuffer(views.buffers()[1], np.uint64, 2 * len(key), 16 * views.offset)
    words, parts = stored.reshape(-1, 2), blocks(len(key), 0, BLOCK // 2)
    places, table = allocate(len(key), np.int32), np.full(2**SLOT_BITS, -1, np.int32)

    def claim(part: slice) -> None:
        mixed = words[part, 0] * _MIXER
        mixed ^= mixed >> np.uint64(32)
        mixed += words[part, 1]
        mixed *= _MIXER
        mixed >>= np.uint64(64 - SLOT_BITS)
        places[part] = slots = mixed.view(np.int64)
        table[slots] = np.arange(part.start, part.stop, dtype=np.int32)

    def strays(part: slice) -> Array:
        """The rows whose slot went to another key."""
        places[part] = table.take(places[part], mode="wrap")
        differs = known.take(places[part], axis=0, mode="wrap") != words[part]
        return np.flatnonzero(differs.view(np.uint16) != 0) + int(part.start)  # in either word

    run_all(claim, parts, threads)
    used = np.flatnonzero(table >= 0)
    used = used[table[used].argsort()]  # as the rows stand, which keeps neighbours together
    owners, table[used] = table[used], np.arange(len(used))
    known = words.take(owners, axis=0)
    others = np.concatenate(run_all(strays, parts, threads))
    places[others] = np.arange(len(owners), len(owners) + len(others))
    return np.concatenate([owners, others]), places


def _is_suited(key: pa.Array) -> bool:
    """Going by a sample. A longer text among the rest is a stray, or the very same bytes."""
    is_plain = is_text(key.type) and not pa.types.is_dictionary(key.type) and not key.null_count
    if not (is_plain and len(key) > 4 * BLOCK and key.nbytes < TEXT_LIMIT):
        return False
    sample = pick(key, np.random.default_rng(0).integers(len(key), size=SAMPLE))
    repeats = SAMPLE - len(sample.unique())  # with fewer, the keys would outnumber the slots
    return repeats > SAMPLE**2 >> SLOT_BITS and pc.max(pc.binary_length(sample)).as_py() <= INLINE
