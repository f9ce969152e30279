"""Random numbers for kernels: one SplitMix64 stream a lane, held in a uint64 array.

Any change here changes what every seed means in every env.
"""

import numpy as np

from .jit import Array, kernel, subroutine
from .simd import Pack, positions, signed_floats

_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)


@subroutine
def _mix(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@subroutine
def random_bits(streams: Array, lane: int) -> np.uint64:
    """The next 64 bits of a lane's stream."""
    streams[lane] += _GOLDEN_GAMMA
    return _mix(streams[lane])


@subroutine
def uniform(streams: Array, lane: int) -> float:
    """A draw from U[0, 1)."""
    return float(np.int64(random_bits(streams, lane) >> np.uint64(11))) * 2.0**-53


@subroutine
def below(streams: Array, lane: int, stop: int) -> int:
    """A uniform integer in [0, stop)."""
    return int(uniform(streams, lane) * stop)


@subroutine
def noise_pack(key: np.uint64, first: int) -> Pack:
    """Draws `first` to `first + 15` under a key, from U[-2^31, 2^31]. It keeps no state."""
    bits = (positions() + first) * 0x9E3779B9 + key
    bits = (bits ^ (bits >> 16)) * 0x7FEB352D
    bits = bits ^ (key >> np.uint64(32))
    return signed_floats((bits ^ (bits >> 15)) * 0x846CA68B)


@kernel
def open_streams(lanes: Array, seeds: Array, streams: Array) -> None:
    """Give each lane the stream of its next episode.

    It depends on the seed and on the count of episodes since, not on how those were played:
    two agents that share a seed meet the same sequence of episodes.
    """
    for lane in lanes:
        streams[lane] = random_bits(seeds, lane)
