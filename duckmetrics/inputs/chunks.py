"""The chunks of a column as one array, and text as codes into one dictionary."""

from collections.abc import Sequence
from itertools import compress, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..kernels.lists import BLOCK, Array, blocks, cores, run_all
from .arrow_types import TEXT_LIMIT, is_text, narrowed

SHORTEST_CYCLE = 1000  # rows: shorter ones take longer to compare than to hash


def whole(column: pa.ChunkedArray) -> pa.Array:
    """The column as one array."""
    if column.num_chunks == 1:
        return column.chunk(0)
    if pa.types.is_dictionary(column.type):
        return one_dictionary(column)
    if column.type == pa.string() and column.nbytes >= TEXT_LIMIT:
        column = column.cast(pa.large_string())
    return column.combine_chunks()


def coded(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text as codes and dictionaries."""
    if pa.types.is_dictionary(text.type):
        return text.cast(pa.dictionary(pa.int32(), pa.large_string()))
    if (text := text.cast(pa.large_string())).num_chunks == 1:
        return pa.chunked_array([encode(text.chunk(0))])
    return text.dictionary_encode()


def encode(column: pa.Array, nulls: str = "mask") -> pa.DictionaryArray:
    """Arrow's dictionary_encode, but quicker on ids that come in one order, date after date."""
    starts = pa.array([], pa.uint64())
    if is_text(column.type) and len(column) > SHORTEST_CYCLE:
        starts = pc.indices_nonzero(pc.equal(column, column[0]))
    if not 1 < len(starts) <= len(column) // SHORTEST_CYCLE:
        return column.dictionary_encode(nulls)
    cycles = [column[start:stop] for start, stop in pairwise([*starts.to_pylist(), len(column)])]
    codes, values = _encode_each(cycles, nulls)
    return pa.DictionaryArray.from_arrays(pa.concat_arrays(codes), values, safe=False)


def _encode_each(arrays: Sequence[pa.Array], nulls: str) -> tuple[list[pa.Array], pa.Array]:
    """Each array's codes, and their dictionary. One that repeats the last is not hashed again."""
    is_new = [True, *(not ours.equals(last[: len(ours)]) for last, ours in pairwise(arrays))]
    different = list(compress(arrays, is_new))
    found = pa.chunked_array(different).dictionary_encode(nulls).chunks
    found = found or [arrays[0].dictionary_encode()]  # Arrow drops the chunks that are empty
    indices = pa.concat_arrays([chunk.indices for chunk in found])
    starts = np.cumsum([0, *map(len, different)])[np.cumsum(is_new) - 1].tolist()
    codes = [indices.slice(at, len(each)) for at, each in zip(starts, arrays, strict=True)]
    return codes, found[-1].dictionary


def renumber(codes: Sequence[Array], dictionaries: Sequence[pa.Array], nulls: str) -> pa.Array:
    """One dictionary for all, with each value once. `codes` are changed to suit.

    With `nulls` as "mask" the code of NULL is -1, and as "encode" it is a value like others.
    """
    kind = pa.large_string() if is_text(dictionaries[0].type) else dictionaries[0].type
    found, values = _encode_each([each.cast(kind) for each in dictionaries], nulls)
    tables = [(each.fill_null(-1) if each.null_count else each).to_numpy() for each in found]

    def change(at: int) -> None:
        old, table = codes[at], tables[at]
        if not len(table):
            old[:] = -1
        elif table[0] < 0 or (np.diff(table) != 1).any():
            for part in blocks(len(old)):
                old[part] = table.take(old[part], mode="clip")
        elif table[0]:  # as in a table that is stored series by series
            old += table[0]

    run_all(change, range(len(codes)), cores() if sum(map(len, codes)) > BLOCK else 1, least=1)
    return values


def one_dictionary(column: pa.ChunkedArray) -> pa.DictionaryArray:
    """Arrow lets a dictionary hold a value twice, or NULL, and each chunk have its own."""
    chunks = column.chunks or [pa.nulls(0, column.type)]
    first = chunks[0].dictionary
    is_plain = first.type != pa.string_view() and not first.null_count
    if len(chunks) == 1 and is_plain and len(first.unique()) == len(first):
        return chunks[0]
    indices = pa.concat_arrays([chunk.indices.cast(pa.int32()) for chunk in chunks])
    codes = np.array(indices.fill_null(0) if indices.null_count else indices)
    ends = np.cumsum([len(chunk) for chunk in chunks])
    values = renumber(np.split(codes, ends[:-1]), [chunk.dictionary for chunk in chunks], "mask")
    missing = None
    if indices.null_count or any(chunk.dictionary.null_count for chunk in chunks):
        missing = (codes < 0) | indices.is_null().to_numpy(zero_copy_only=False)
    return pa.DictionaryArray.from_arrays(
        pa.array(codes, mask=missing), narrowed(values), safe=False
    )
