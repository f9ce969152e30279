"""A home-made game, with the whole generation on screen: birds flap through gaps in walls."""

import random

import pygame

from tweann.train import evolve

WIDTH, HEIGHT, GAP, BIRD_X, STEPS = 480, 360, 70, 80, 1000


def fly(nets):
    """Each bird's fitness is the number of steps that it survives."""
    birds = dict.fromkeys(range(len(nets)), (HEIGHT / 2, 0.0))  # height and speed
    survived, wall_x, gap_y = [0] * len(nets), WIDTH, HEIGHT / 2
    for _ in range(STEPS):
        wall_x -= 6
        if wall_x < BIRD_X - 40:
            wall_x, gap_y = WIDTH, random.uniform(GAP, HEIGHT - GAP)
        for index, (y, speed) in list(birds.items()):
            (flap,) = nets[index]((y / HEIGHT, gap_y / HEIGHT, speed / 10))
            speed = -7 if flap > 0 else speed + 0.8
            y += speed
            birds[index] = y, speed
            survived[index] += 1
            if not 0 < y < HEIGHT or (wall_x < BIRD_X and abs(y - gap_y) > GAP / 2):
                del birds[index]
        draw(birds, wall_x, gap_y)
        if not birds:
            break
    return survived


def draw(birds, wall_x, gap_y):
    if pygame.event.get(pygame.QUIT):
        raise SystemExit
    screen.fill("lightskyblue")
    screen.fill("seagreen", (wall_x, 0, 40, HEIGHT))
    screen.fill("lightskyblue", (wall_x, gap_y - GAP / 2, 40, GAP))
    for index, (y, _) in birds.items():
        pygame.draw.circle(screen, (255, index * 37 % 256, 60), (BIRD_X, y), 6)
    pygame.display.flip()
    clock.tick(60)


if __name__ == "__main__":
    screen, clock = pygame.display.set_mode((WIDTH, HEIGHT)), pygame.time.Clock()
    run = evolve(fly, inputs=3, outputs=1, together=True, target_return=STEPS)
    print(run)
