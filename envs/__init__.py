"""The tasks. Importing registers them by name; each one's code loads on first use."""

from typing import Any

import gymnasium


def _register(env_id: str, module: str, name: str, **spec: Any) -> None:
    gymnasium.register(
        env_id,
        entry_point=f"{__name__}.{module}:{name}Env",
        vector_entry_point=f"{__name__}.{module}:{name}VectorEnv",
        # The envs check their own use, for less than these two wrappers cost a step.
        order_enforce=False,
        disable_env_checker=True,
        **spec,
    )


_register("KalyanGrid-v0", "grid", "Grid")
_register("ContinuousPursuit-v0", "pursuit", "Pursuit", max_episode_steps=10_000)
_register(
    "DoublePole-v0", "pole", "DoublePole", max_episode_steps=100_000, reward_threshold=100_000
)
_register("Maze-v0", "maze", "Maze", max_episode_steps=400, reward_threshold=1.0)
_register("Platformer-v0", "mario", "Platformer")
_register("MarioAI-v0", "mario", "MarioAI")
