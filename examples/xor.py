"""XOR, row by row, as one writes it for neat-python."""

from tweann.train import evolve

CASES = [((0, 0), 0), ((0, 1), 1), ((1, 0), 1), ((1, 1), 0)]


def fitness(net):
    return 4 - sum((net(row)[0] - answer) ** 2 for row, answer in CASES)


if __name__ == "__main__":
    run = evolve(fitness, inputs=2, outputs=1, target_return=3.9)
    for row, answer in CASES:
        print(f"{row}: {run.policy(row)[0]:.2f}, wanted {answer}")
