"""A short code for each picture, which stays nearly the same when it is saved, scaled or cut again."""

import numpy as np

from fer.data.copies import SIDE, thumbnails

WAVES = 16  # along each side, which gives 256 bits
WORDS = WAVES**2 // 64
TABLES, KEY_BITS = 64, 16  # codes that differ in a tenth of their bits share a key in all but 1 in 500,000
MOST_COMPARED = 128  # codes under one key; only a video's frames have more, and any of them will do

_COSINES = np.cos(np.pi * np.outer(np.arange(WAVES), np.arange(SIDE) + 0.5) / SIDE).astype(np.float32)
_MIRROR = np.packbits(np.arange(WAVES**2) % 2).view(np.uint64)  # mirroring turns the odd waves round


def sign(images: np.ndarray) -> list[str]:
    """The signs of the slowest waves in the cosine transform, as hexadecimal digits."""
    codes = []
    for start in range(0, len(images), 2048):
        waves = _COSINES @ thumbnails(images[start : start + 2048]).astype(np.float32) @ _COSINES.T
        codes += [row.tobytes().hex() for row in np.packbits(waves.reshape(len(waves), -1) > 0.5, axis=1)]
    return codes


def resemble(queries: list[str], known: list[str], bits: int) -> np.ndarray:
    """Mark the codes that, as they are or mirrored, differ from a known one in at most so many bits.

    Only codes that agree in a few chosen bits are compared, so the time grows with their number, and not
    with the number of their pairs.
    """
    own, others = _words(queries), _words(known)
    own = np.concatenate([own, own ^ _MIRROR])
    found, random = np.zeros(len(own), dtype=bool), np.random.default_rng(0)
    own_bits, other_bits = (np.unpackbits(words.view(np.uint8), axis=1).T.copy() for words in (own, others))
    for _ in range(TABLES):
        chosen = random.choice(np.arange(1, WAVES**2), KEY_BITS, replace=False)
        keys, other_keys = _keys(own_bits[chosen]), _keys(other_bits[chosen])
        order, counts = np.argsort(other_keys, kind="stable"), np.bincount(other_keys, minlength=2**KEY_BITS)
        sizes = np.minimum(counts[keys], MOST_COMPARED) * ~found
        rows = np.repeat(np.arange(len(own)), sizes)
        starts = (counts.cumsum() - counts)[keys] - (sizes.cumsum() - sizes)
        candidates = others.take(order[starts[rows] + np.arange(len(rows))], axis=0)
        found[rows[np.bitwise_count(own.take(rows, axis=0) ^ candidates).sum(axis=1) <= bits]] = True
    return found.reshape(2, -1).any(axis=0)


def _words(codes: list[str]) -> np.ndarray:
    return np.frombuffer(bytes.fromhex("".join(codes)), np.uint64).reshape(-1, WORDS)


def _keys(bits: np.ndarray) -> np.ndarray:
    return (bits.astype(np.uint16) << np.arange(KEY_BITS, dtype=np.uint16)[:, None]).sum(0, np.uint16)
