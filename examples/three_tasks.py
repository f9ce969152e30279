"""Record the shipped policies side by side, as in the README.

python examples/three_tasks.py docs/images/tasks.gif
"""

import sys
from itertools import count, islice

from PIL import Image

from tweann.train.sources import open_policy

HEIGHT, RATE, SECONDS = 270, 12, 12


def frames(env_id):
    """An endless film of a task, at `RATE` frames a second."""
    policy, recipe = open_policy(env_id, None, None)
    env, owed = recipe.make_drawn(), 0.0
    for seed in count():
        (observation, _), ended = env.reset(seed=seed), False
        policy.reset()
        while not ended:
            observation, _, terminated, truncated, _ = env.step(policy(observation))
            ended, owed = terminated or truncated, owed + RATE / env.metadata["render_fps"]
            if owed >= 1:
                image = Image.fromarray(env.render())
                image = image.resize((image.width * HEIGHT // image.height, HEIGHT), Image.LANCZOS)
                yield from [image] * int(owed)
                owed %= 1


def side_by_side(images):
    strip, left = Image.new("RGB", (sum(image.width for image in images), HEIGHT)), 0
    for image in images:
        strip.paste(image, (left, 0))
        left += image.width
    return strip


if __name__ == "__main__":
    films = map(frames, ["KalyanGrid-v0", "ContinuousPursuit-v0", "Platformer-v0"])
    strips = list(islice(map(side_by_side, zip(*films, strict=True)), RATE * SECONDS))
    # One palette for all frames lets the GIF store only what changes.
    palette = side_by_side(strips[::RATE]).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
    first, *rest = (strip.quantize(palette=palette, dither=Image.Dither.NONE) for strip in strips)
    first.save(sys.argv[1], save_all=True, append_images=rest, duration=1000 / RATE, loop=0)
