"""Playing an env by hand."""

from collections.abc import Mapping
from typing import Any

from ..rollouts import EnvLike, Recipe, Wrappers
from .episodes import Episodes
from .window import Pace, Window


def play(
    env: EnvLike,
    *,
    env_kwargs: Mapping[str, Any] | None = None,
    wrappers: Wrappers | None = None,
    seed: int = 0,
) -> None:
    """Play an env that has a `metadata["keyboard"]`, until the window is closed."""
    recipe = Recipe(env, env_kwargs, wrappers or ())
    keyboard = recipe.metadata.get("keyboard")
    if keyboard is None:
        raise ValueError(f'{recipe.name} cannot be played: its metadata has no "keyboard"')
    caption = f"{keyboard['help']}    n: next episode    q: quit"
    with Window(recipe.name, "playing needs one") as window, Episodes(recipe, seed) as game:
        game.begin()
        keyboard = game.env.metadata["keyboard"]  # this copy's, as it may read the copy's state
        pace, picture = Pace(game.frame_rate), game.picture()
        # An env that waits while no key is down moves once for each press.
        turn_based = keyboard["action"](set(), game.observation) is None
        while not window.closed:
            seconds, pressed = window.show(picture, caption)
            due = pace.due(seconds)
            moves = [{key} for key in pressed] if turn_based else [window.held | set(pressed)] * due
            if "n" in pressed or (game.ended and due):
                game.begin()
            elif game.ended or not moves:
                continue
            for keys in moves:
                action = keyboard["action"](keys, game.observation)
                if action is not None and not game.ended:
                    game.step(action)
            if game.ended:
                print(f"seed {game.seed}: return {game.total:.6g} in {game.steps} steps")
                pace.rest()
            picture = game.picture()
