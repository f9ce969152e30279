"""Classify the rows of a table: three noisy rings. One call answers all rows."""

import numpy as np

from tweann.train import evolve


def rings(rows, seed):
    """Points, and the ring of each."""
    rng = np.random.default_rng(seed)
    labels, angles = rng.integers(3, size=rows), rng.uniform(0, np.pi, rows)
    radii = 0.2 + labels + rng.normal(0, 0.15, rows)
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]), labels


POINTS, LABELS = rings(150, seed=0)
WANTED = np.eye(3)[LABELS]


def fitness(net):
    return -((net(POINTS) - WANTED) ** 2).mean()


if __name__ == "__main__":
    run = evolve(fitness, inputs=2, outputs=3, generations=300, out="runs/rings")
    points, labels = rings(1000, seed=1)
    accuracy = (run.policy(points).argmax(axis=1) == labels).mean()
    print(f"{accuracy:.0%} of new points are right. The network is in runs/rings/network.png")
