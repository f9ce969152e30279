"""Self-play at Nim: take one to three of the stones, and whoever takes the last one wins."""

import random

import numpy as np

from tweann.train import evolve

STONES, ROUNDS = 10, 50
PILES = np.eye(STONES)  # a row for each pile, from 1 stone up


def moves(net):
    """How many stones it takes from each pile."""
    return np.minimum(1 + net(PILES).argmax(axis=1), np.arange(1, STONES + 1))


def tournament(nets):
    """Each network's share of wins against others of its generation."""
    players, wins = [moves(net).tolist() for net in nets], np.zeros(len(nets))
    for _ in range(ROUNDS):
        order = random.sample(range(len(nets)), len(nets))
        for mover, waiter in zip(order[::2], order[1::2], strict=False):
            stones = random.randint(1, STONES)
            while (stones := stones - players[mover][stones - 1]) > 0:
                mover, waiter = waiter, mover
            wins[mover] += 1
    return wins / ROUNDS


if __name__ == "__main__":
    run = evolve(tournament, inputs=STONES, outputs=3, together=True, generations=200)
    left = np.arange(1, STONES + 1) - moves(run.policy)
    print(f"From piles of 1 to {STONES} it leaves {left}. Winning moves leave 0, 4 or 8.")
