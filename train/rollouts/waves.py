"""Plays networks through one vector env, in waves of as many lanes as it has."""

import zlib
from collections.abc import Callable
from functools import partial
from itertools import count, pairwise
from typing import Any

import numpy as np
from gymnasium.vector import VectorEnv

from ...agents.networks import Explorer, Networks, Player
from ...common.jit import Array, bound, kernel
from .allowance import Allowance
from .behaviors import Behaviors
from .results import Plan, Results

_SAMPLE_TURNS, _SAMPLE_GROWTH = 8, 1.3
_LEFT, _STEPS, _SUCCESSES = range(3)  # the rows of `counts`


class Waves:
    """Keeps a vector env between calls, and replaces it when a call needs more lanes."""

    def __init__(
        self, make: Callable[[int, Allowance], VectorEnv[Any, Any, Any]], capacity: int
    ) -> None:
        self._make, self._capacity = make, capacity
        self._envs: VectorEnv[Any, Any, Any] | None = None

    def play(self, networks: Networks, plan: Plan, allowance: Allowance) -> Results:
        """Every network's results on the planned episodes."""
        lanes, capacity = len(plan.seeds), self._capacity
        if lanes > capacity:
            plans = (plan.part(slice(at, at + capacity)) for at in range(0, lanes, capacity))
            return Results.join([self.play(networks, each, allowance) for each in plans], axis=1)
        waves = -(-len(networks) // (capacity // lanes))
        size = -(-len(networks) // waves)
        had = self._envs.num_envs if self._envs else 0
        if self._envs is None or had < size * lanes:
            self.close()
            # At least twice as many: a new env may mean a new JVM.
            wanted = max(size * lanes, min(2 * had, capacity))
            self._envs = self._make(wanted, allowance)
        parts = [
            play_wave(self._envs, networks[first : first + size], plan, allowance)
            for first in range(0, len(networks), size)
        ]
        return Results.join(parts, axis=0)

    def close(self) -> None:
        """Close the env; the next `play` makes another."""
        if self._envs is not None:
            self._envs.close()
        self._envs = None


def play_wave(
    envs: VectorEnv[Any, Any, Any], networks: Networks, plan: Plan, allowance: Allowance
) -> Results:
    """The results of networks that all fit in `envs` at once."""
    interface, shape = networks.interface, (len(networks), len(plan.seeds))
    used = shape[0] * shape[1]
    seeds: Any = np.zeros(envs.num_envs, np.uint64)
    quotas = np.zeros(envs.num_envs, np.int32)
    seeds[:used].reshape(shape)[:], quotas[:used].reshape(shape)[:] = plan.seeds, plan.episodes
    observations, infos = envs.reset(seed=seeds, options={"episodes": quotas})

    spare = envs.num_envs - used
    explorer = plan.exploration and Explorer(networks, plan.seeds, plan.exploration, spare)
    player = explorer or Player(networks, shape[1], spare)
    awake = np.ones(used, np.float32)
    totals, counts = np.zeros(used), np.zeros((3, used), np.int32)
    counts[_LEFT] = quotas[:used]
    no_successes, tells_success = np.zeros(used, bool), False
    visits = np.zeros((shape[0], plan.num_states, interface.num_outputs), np.float32)
    sample = _Sample(observations[:used], networks, plan) if plan.wants_observations else None
    behaviors = Behaviors(used)
    stepping, planned, seen, outcome = used, int(quotas.sum()), observations[:used], None
    for step in count(1):
        if allowance.spend(stepping):
            allowance.report(planned - int(counts[_LEFT].sum()))
        actions = player.act(seen, awake)
        if plan.num_states and not _count_visits(visits, infos["state"], actions, awake):
            raise ValueError(f'the env must give an info["state"] from 0 to {plan.num_states - 1}')
        if outcome is not (outcome := envs.step(actions)):  # a native env refills the same one
            buffer, rewards, terminated, truncated, infos = outcome
            if buffer is not observations:
                observations, seen = buffer, buffer[:used]
            successes = infos.get("is_success", no_successes)
            tells_success |= successes is not no_successes
            told = rewards, terminated, truncated, successes
            tally = (bound if step == 1 else partial)(_tally, *told, totals, counts, awake)
        if explorer:
            explorer.note(seen, rewards, terminated, truncated)
        if "behavior" in infos:
            behaviors.add(infos, terminated, truncated, awake)
        stepping = tally()
        if stepping < 0:
            break
        if sample and step >= sample.due:
            sample.take(seen, awake, step)

    allowance.ended += planned
    if not np.isfinite(totals).all():
        raise ValueError(f"the env gave a reward of {totals[~np.isfinite(totals)][0]}")
    return Results(
        plan.episodes,
        totals.reshape(shape),
        counts[_STEPS].reshape(shape).astype(np.int64),
        counts[_SUCCESSES].reshape(shape) * (1.0 if tells_success else np.nan),
        visits if plan.num_states else None,
        sample.rows.reshape(*shape, -1) if sample else None,
        explorer.trajectories() if explorer else None,
        behaviors.totals(quotas[:used].reshape(shape)),
    )


class _Sample:
    """One observation from each lane.

    Lanes take turns at ever longer intervals, so that episodes of any length are covered. A
    lane's turn follows from its network and its seed, not from how the work was divided.
    """

    def __init__(self, observations: Array, networks: Networks, plan: Plan) -> None:
        self.rows, self.due, self._turn = observations.copy(), 1.0, 0
        weights, spans = networks.links.weights, pairwise(networks.offsets.tolist())
        marks = [zlib.crc32(weights[start:stop].tobytes()) for start, stop in spans]
        self._turns = np.add.outer(marks, plan.seeds.astype(int) // 4).ravel() % _SAMPLE_TURNS

    def take(self, observations: Array, awake: Array, step: int) -> None:
        chosen = (awake > 0) & (self._turns == self._turn)
        self.rows[chosen] = observations[chosen]
        self.due, self._turn = step * _SAMPLE_GROWTH, (self._turn + 1) % _SAMPLE_TURNS


@kernel
def _tally(
    rewards: Array,
    terminated: Array,
    truncated: Array,
    successes: Array,
    totals: Array,
    counts: Array,
    awake: Array,
) -> int:
    """Add up a step, and put lanes to sleep as they restart or park. Sleepers count for nothing.

    Return how many are awake, or -1 if all have parked.
    """
    busy, stepping = False, np.int32(0)
    for lane in range(len(totals)):
        was_awake, reward = awake[lane] > 0, rewards[lane]
        ended = was_awake & (terminated[lane] | truncated[lane])
        left = np.int32(counts[_LEFT, lane] - ended)
        totals[lane] += reward if was_awake else 0.0
        counts[_LEFT, lane] = left
        counts[_STEPS, lane] += was_awake
        counts[_SUCCESSES, lane] += ended & successes[lane]
        awake[lane] = (left > 0) & (not ended)
        stepping = np.int32(stepping + ((left > 0) & (not ended)))
        busy |= bool(left > 0)
    return int(stepping) if busy else -1


@kernel
def _count_visits(visits: Array, states: Array, actions: Array, awake: Array) -> bool:
    """Count each awake lane's action in its state. Return whether all states were in range."""
    lanes, num_states = np.uint64(len(awake) // len(visits)), np.uint64(visits.shape[1])
    for network in range(np.uint64(len(visits))):
        for lane in range(network * lanes, network * lanes + lanes):
            state = np.uint64(states[lane])
            if state >= num_states:
                return False
            visits[network, state, np.uint64(actions[lane])] += awake[lane]
    return True
