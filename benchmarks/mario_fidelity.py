"""How closely Platformer-v0 follows the Java benchmark. Needs `TWEANN_MARIO_CLASSPATH`.

python -m benchmarks.mario_fidelity
"""

from collections.abc import Callable
from contextlib import closing
from typing import Any

import gymnasium as gym
import numpy as np

from tweann.common.jit import Array
from tweann.envs.mario import scene, scripts
from tweann.envs.mario.levels import describe_level

GAMES = ("MarioAI-v0", "Platformer-v0")
SCRIPTS = (scripts.walk, scripts.sprint, scripts.hop)
FIRST_SEED, LEVELS, REPLAYS = 200_000, 2000, 1000
"""Nothing was fitted on these levels."""
KEY_ODDS = (0.15, 0.85, 0.1, 0.5, 0.5)
OBSERVED = {"view": 13, "motion": True, "enemy_motion": True}
FLOWER = 3  # the benchmark's second power-up, which Platformer-v0 lacks


def play(envs: Any, policy: Callable[[Array], Array], first_seed: int) -> dict[str, Array]:
    """Play one level a lane, and return the last infos."""
    seeds = first_seed + np.arange(envs.num_envs)
    observations, infos = envs.reset(options={"level_seed": seeds, "episodes": 1})
    playing = np.ones(envs.num_envs, bool)
    while playing.any():
        observations, _, terminated, truncated, infos = envs.step(policy(observations))
        playing &= ~(terminated | truncated)
    return dict(infos)


def replay(real: Any, ours: Any, first_seed: int, steps: int = 1000) -> dict[str, Array]:
    """Play the benchmark's levels in both games with the same keys: hopping, and random spells.

    An episode is compared until it ends in either game, or until a fire flower appears.
    """
    lanes, rng = np.arange(real.num_envs), np.random.default_rng(first_seed)
    seen, _ = real.reset(options={"level_seed": first_seed + lanes, "episodes": 1})
    ours.reset(seed=0)
    for lane in lanes:
        level = describe_level(real.task.scene, lane)
        ours.reset(options={"level": level, "reset_mask": lanes == lane, "episodes": 1})
    compared, same_end, same_sight = np.ones((3, len(lanes)), bool)
    error, counts = np.zeros((2, len(lanes)))
    keys, improvising = np.zeros((len(lanes), 5), np.int8), np.zeros(len(lanes), bool)
    for _ in range(steps):
        improvising ^= rng.random(len(lanes)) < 0.05
        keys = np.where(rng.random(keys.shape) < 0.2, rng.random(keys.shape) < KEY_ODDS, keys)
        hopping = scripts.hop(seen, view=real.task.arguments.view)
        actions = np.where(improvising[:, None], keys, hopping)
        seen, _, terminated, truncated, theirs = real.step(actions)
        also_seen, _, also_terminated, also_truncated, mine = ours.step(actions)
        compared &= ~(real.task.scene.creatures["kind"] == FLOWER).any(axis=1)
        apart = np.maximum(abs(mine["x"] - theirs["x"]), abs(mine["y"] - theirs["y"]))
        alike = (terminated == also_terminated) & (truncated == also_truncated)
        alike &= (mine["is_success"] == theirs["is_success"]) & (apart <= 0.01)
        error = np.maximum(error, apart * compared)
        same_end &= alike | ~compared
        same_sight &= (seen == also_seen).all(axis=1) | ~compared
        counts += compared
        compared &= alike & ~(terminated | truncated)
    return {"error": error, "steps": counts, "same_end": same_end, "same_sight": same_sight}


def level_statistics(envs: Any) -> dict[str, float]:
    """Means over levels of what a player has to get past."""
    envs.reset(options={"level_seed": FIRST_SEED + np.arange(envs.num_envs)})
    _, _, tiles, spawns = envs.task.scene
    terrain = np.isin(tiles, (scene.GROUND, scene.BURIED, scene.TUBE)).sum(axis=2)
    rises = np.diff(terrain) * (terrain[:, :-1] > 0)
    counts = {
        "enemies": spawns > 0,
        "gaps": np.diff((terrain == 0).astype(int)) > 0,
        "tubes": (tiles == scene.TUBE).any(axis=2) / 2,
        "ledge cells": tiles == scene.LEDGE,
        "blocks": tiles >= scene.BRICK,
    } | {f"steps of {height}": rises == height for height in (1, 2, 3)}
    return {name: cells.sum() / envs.num_envs for name, cells in counts.items()}


def main() -> None:
    """Print every figure."""
    for difficulty in range(3):
        print(f"difficulty {difficulty}, {LEVELS:,} levels of {GAMES[0]} / {GAMES[1]}")
        real, ours = (gym.make_vec(game, LEVELS, difficulty=difficulty) for game in GAMES)
        with closing(real):
            theirs, mine = level_statistics(real), level_statistics(ours)
            print("  " + ", ".join(f"{key} {theirs[key]:.1f} / {mine[key]:.1f}" for key in mine))
            for script in SCRIPTS:
                results = [play(envs, script, FIRST_SEED) for envs in (real, ours)]
                means = [infos["distance"].mean() for infos in results]
                errors = [infos["distance"].std() / LEVELS**0.5 for infos in results]
                wins = [infos["is_success"].mean() for infos in results]
                print(
                    f"  {script.__name__:6} distance {means[0]:.0f} +- {errors[0]:.0f} / "
                    f"{means[1]:.0f} +- {errors[1]:.0f} ({means[1] / means[0] - 1:+.1%}), "
                    f"wins {wins[0]:.1%} / {wins[1]:.1%}"
                )
        for enemies in (False, True):
            arguments = {"difficulty": difficulty, "enemies": enemies} | OBSERVED
            real, ours = (gym.make_vec(game, REPLAYS, **arguments) for game in GAMES)
            with closing(real):
                result = replay(real, ours, FIRST_SEED)
            print(
                f"  {REPLAYS:,} replays with enemies={enemies}, {result['steps'].sum():,.0f} steps:"
                f" same path and end {result['same_end'].mean():.1%}, same observations "
                f"{result['same_sight'].mean():.1%}, largest error {result['error'].max():.2g} px"
            )


if __name__ == "__main__":
    main()
