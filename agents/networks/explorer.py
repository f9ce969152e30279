"""Networks in play with noise on their outputs, and the record of what came of it."""

from typing import NamedTuple

import numpy as np

from ...common.jit import Array, kernel, subroutine
from ...common.random import uniform
from ...common.simd import WIDTH
from .batch import Networks
from .interface import Decoding
from .player import Player

GOES_ON, TERMINATES, TRUNCATES, AFTERMATH = range(4)
"""What a row is: a step, an episode's last step, or what was seen after a truncation."""
_LARGEST, _POSITIVE = int(Decoding.LARGEST), int(Decoding.POSITIVE)


class Trajectories(NamedTuple):
    """A row for each step of each agent. An episode's rows are adjacent, and in order."""

    observations: Array
    """Shape (rows, inputs)."""
    sums: Array
    """The outputs' weighted sums, shape (rows, outputs)."""
    noise: Array
    """What was added to the sums before they were decoded."""
    rewards: Array
    kinds: Array
    """`GOES_ON`, `TERMINATES`, or `TRUNCATES` followed by a row of `AFTERMATH`."""

    @staticmethod
    def join(parts: list[Trajectories]) -> Trajectories:
        """Several records as one."""
        return Trajectories(*map(np.concatenate, zip(*parts, strict=True)))


class Exploration(NamedTuple):
    """How a network is to explore."""

    spreads: Array
    """For real actions, each output's standard deviation. Choices follow a softmax of the sums."""
    max_steps: int
    """The record of a lane ends after so many steps, which bounds its memory."""
    expected_steps: int = 0
    """Of all lanes together. The record has room for twice as many before it must grow."""


class Explorer(Player):
    """One network in a lane for each seed. Call `note` after each step of the env."""

    def __init__(
        self, network: Networks, seeds: Array, exploration: Exploration, spare_lanes: int = 0
    ) -> None:
        super().__init__(network, len(seeds), spare_lanes, nudged=True)
        interface, rows = self.interface, len(seeds) * self.interface.num_agents
        self._streams = ~seeds.astype(np.uint64)  # unlike the env's, which has the same seeds
        self._spreads = exploration.spreads.astype(np.float32)
        self._decoding = int(interface.decoding)
        self._steps_left = np.full(len(seeds), exploration.max_steps)
        room = 2 * (exploration.expected_steps + rows)
        widths = [(interface.num_inputs,), (interface.num_outputs,), (interface.num_outputs,), ()]
        self._log: list[Array] = [np.empty((room, *width), np.float32) for width in widths]
        self._log += [np.empty(room, dtype) for dtype in (np.int8, np.int32)]
        """The columns of `Trajectories` in order of time, then each entry's row of the batch."""
        self._logged = self._pending = 0

    def act(self, observations: Array, awake: Array | None = None) -> Array:
        if self._logged + 2 * self._shape[0] > len(self._log[0]):
            self._log = [np.concatenate([column, np.empty_like(column)]) for column in self._log]
        seen, _, noise, _, _, owners = self._log
        self._pending = _draw(
            self._rows_of(observations),
            self._checked(awake),
            self._steps_left,
            self._streams,
            self._decoding,
            self._spreads,
            self.nudges,
            self._logged,
            seen,
            noise,
            owners,
        )
        return super().act(observations, awake)

    def note(
        self, observations: Array, rewards: Array, terminated: Array, truncated: Array
    ) -> None:
        """Record what the env answered to the last actions."""
        self._logged = _note(
            self._rows_of(observations),
            rewards,
            terminated,
            truncated,
            self._steps_left,
            self.nudges,
            self._logged,
            self._pending,
            *self._log,
        )

    def trajectories(self) -> Trajectories:
        """Everything so far, lane by lane."""
        *columns, owners = self._log
        order = np.argsort(owners[: self._logged], kind="stable")
        return Trajectories(*(column.take(order, axis=0) for column in columns))


@subroutine
def _noise(decoding: int, streams: Array, lane: int) -> float:
    """The largest of sums plus Gumbel noise is a draw from their softmax."""
    draw = np.float32(uniform(streams, lane) * (1 - 2.0**-22) + 2.0**-23)
    if decoding == _LARGEST:
        return float(-np.log(-np.log(draw)))
    if decoding == _POSITIVE:
        return float(np.log(draw / (np.float32(1) - draw)))
    return float(np.sqrt(-2 * np.log(draw)) * np.cos(2 * np.pi * uniform(streams, lane)))


@subroutine
def _copy_row(source: Array, row: int, target: Array, at: int) -> None:
    for k in range(np.uint64(source.shape[1])):
        target[np.uint64(at), k] = source[np.uint64(row), k]


@kernel
def _draw(
    observations: Array,
    awake: Array,
    steps_left: Array,
    streams: Array,
    decoding: int,
    spreads: Array,
    nudges: Array,
    at: int,
    seen: Array,
    noise: Array,
    owners: Array,
) -> int:
    """Draw each awake row's noise, and open an entry for it. Return where the entries end."""
    agents = len(observations) // len(streams)
    for lane in range(len(streams)):
        if awake[lane]:
            steps_left[lane] -= 1
            for row in range(lane * agents, (lane + 1) * agents):
                for output in range(len(spreads)):
                    noise[at, output] = spreads[output] * _noise(decoding, streams, lane)
                    nudges[row // WIDTH, output, row % WIDTH] = noise[at, output]
                if steps_left[lane] >= 0:
                    _copy_row(observations, row, seen, at)
                    owners[at] = row
                    at += 1
    return at


@kernel
def _note(
    observations: Array,
    lane_rewards: Array,
    terminated: Array,
    truncated: Array,
    steps_left: Array,
    nudges: Array,
    start: int,
    stop: int,
    seen: Array,
    sums: Array,
    noise: Array,
    rewards: Array,
    kinds: Array,
    owners: Array,
) -> int:
    """Complete the open entries, and add one after each truncation. Return where they end."""
    agents, end = len(observations) // len(steps_left), stop
    for at in range(start, stop):
        row = owners[at]
        lane = row // agents
        for output in range(sums.shape[1]):
            sums[at, output] = nudges[row // WIDTH, output, row % WIDTH]
        rewards[at], kinds[at] = lane_rewards[lane], TERMINATES if terminated[lane] else GOES_ON
        if not terminated[lane] and (truncated[lane] or steps_left[lane] == 0):
            _copy_row(observations, row, seen, end)
            _copy_row(sums, at, sums, end)
            _copy_row(noise, at, noise, end)
            kinds[at], kinds[end], rewards[end], owners[end] = TRUNCATES, AFTERMATH, 0, row
            end += 1
    return end
