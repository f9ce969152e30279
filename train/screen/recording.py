"""Pictures into a GIF or an MP4 file."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from typing import IO

import pygame
from PIL import Image

type Frames = Iterator[tuple[pygame.Surface, bool]]
"""Each picture, and whether it ends an episode, which is then held for a second."""


def write_gif(file: IO[bytes], frames: Frames, rate: float) -> None:
    """`rate` is in frames a second."""

    def images() -> Iterator[Image.Image]:
        for picture, is_held in frames:
            image = Image.frombytes("RGB", picture.size, pygame.image.tobytes(picture, "RGB"))
            image = image.quantize(method=Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
            image.info["duration"] = 1000 if is_held else 1000 / rate
            yield image

    later = images()
    next(later).save(file, "GIF", save_all=True, append_images=later, loop=0)


def write_mp4(file: IO[bytes], frames: Frames, rate: float) -> None:
    """The same, as H.264."""
    try:
        import imageio_ffmpeg
    except ModuleNotFoundError:
        raise ValueError(
            "an MP4 needs an encoder: `pip install imageio-ffmpeg`, or record a .gif"
        ) from None
    first = next(frames)
    # H.264 wants even sides, and the unfinished file's name does not tell its format.
    options = ["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-f", "mp4"]
    encoder = imageio_ffmpeg.write_frames(
        f"file:{file.name}", first[0].size, fps=rate, macro_block_size=1, output_params=options
    )
    with closing(encoder):
        next(encoder)
        for picture, is_held in chain([first], frames):
            for _ in range(max(round(rate), 1) if is_held else 1):
                encoder.send(pygame.image.tobytes(picture, "RGB"))
    imageio_ffmpeg.count_frames_and_secs(f"file:{file.name}")  # the writer ignores a late failure
