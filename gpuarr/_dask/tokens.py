"""What Dask names an array by: a hash of its contents, computed where they are."""

import hashlib
from collections.abc import Iterator

import numpy as np

from gpuarr._core import arange, ndarray, zeros
from gpuarr._dask.broadcasts import without_repeats
from gpuarr._joining import stack

# A download this small costs about as much as fetching the sums would.
_MOST_BYTES_DOWNLOADED = 2**14
# Hashing needs room for a few blocks, of data and of keys.
_BLOCK_BYTES = 2**22
# Odd, so that multiplying loses no bits: the fractions of the square roots of 3, 5 and 11.
_MULTIPLIERS = (0xBB67AE8584CAA73B, 0x3C6EF372FE94F82B, 0x510E527FADE682D1)


def token_of(a: ndarray) -> tuple[object, ...]:
    distinct = without_repeats(a)
    summary = distinct if distinct.nbytes <= _MOST_BYTES_DOWNLOADED else _block_sums(distinct)
    digest = hashlib.blake2b(summary.get().tobytes() if a.size else b"", digest_size=16)
    return "gpuarr", str(a.device), a.dtype.str, a.shape, distinct.shape, digest.hexdigest()


def _block_sums(a: ndarray) -> ndarray:
    """Reduce each block to two sums of 64 bits.

    Every word is scrambled with a key for its position, and differently for each sum. That
    is one to one, so a change to one word always shows, and other changes cancel only by chance.
    """
    most_words = _words_for(min(a.nbytes, _BLOCK_BYTES))
    keys = arange(1, 2 * most_words + 1, dtype=np.uint64, device=a.device).reshape(2, most_words)
    keys[...] = _scrambled(keys)  # stored, since every block reads them
    sums = []
    for block in _blocks(a):
        words = _as_words(block)
        sums.append(_scrambled(words ^ keys[:, : words.size]).sum(axis=1))
    return stack(sums)


def _blocks(a: ndarray) -> Iterator[ndarray]:
    """Views that cover `a` in C order, so that a strided or pending array is never stored whole."""
    rows = _BLOCK_BYTES // (a.nbytes // len(a))
    if rows:
        yield from (a[start : start + rows] for start in range(0, len(a), rows))
    else:
        for row in a:
            yield from _blocks(row)


def _words_for(nbytes: int) -> int:
    return (nbytes + 7) // 8


def _as_words(block: ndarray) -> ndarray:
    words = zeros(_words_for(block.nbytes), np.uint64, device=block.device)
    words.view(np.uint8)[: block.nbytes].view(block.dtype).reshape(block.shape)[...] = block
    return words


def _scrambled(words: ndarray) -> ndarray:
    for multiplier in _MULTIPLIERS:
        words = (words ^ (words >> 32)) * multiplier
    return words ^ (words >> 32)
