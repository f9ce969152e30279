"""TensorNEAT on the CPU. Runs in an interpreter that has it, and prints CPU seconds as JSON.

Its arguments are a folder for JAX's cache, and "start-up" to measure only that.
"""

import json
import sys
import time
from statistics import median

import jax
from tensorneat import algorithm, common, genome, pipeline, problem


def xor(seeds: int) -> tuple[float, float]:
    """Start-up, and the median time to a summed squared error of 0.1 after it."""
    genes = genome.DefaultGenome(
        2, 1, max_nodes=10, max_conns=20, output_transform=common.ACT.sigmoid
    )
    search = pipeline.Pipeline(algorithm.NEAT(genes, pop_size=150), problem.XOR())
    step, start_up, times = jax.jit(search.step), 0.0, []
    for seed in range(seeds):
        search.seed = seed
        state = search.setup()
        jax.block_until_ready(step(step(state)[0]))
        start_up, began = start_up or time.process_time(), time.process_time()
        for _ in range(300):
            state, _, fitness = step(state)
            if fitness.max() >= -0.1 / 4:
                break
        times.append(time.process_time() - began)
    return start_up, median(times)


def reproduction() -> float:
    """One generation of 1,000 genomes with 64 inputs and 2 outputs."""
    search = algorithm.NEAT(
        genome.DefaultGenome(64, 2, max_nodes=100, max_conns=200), pop_size=1000
    )
    state, tell = search.setup(common.State(randkey=jax.random.PRNGKey(0))), jax.jit(search.tell)
    times = []
    for generation in range(7):
        fitness, began = (
            jax.random.uniform(jax.random.PRNGKey(generation), (1000,)),
            time.process_time(),
        )
        state = jax.block_until_ready(tell(state, fitness))
        times.append(time.process_time() - began)
    return median(times[2:])


if __name__ == "__main__":
    jax.config.update("jax_compilation_cache_dir", sys.argv[1])
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    if "start-up" in sys.argv:
        print(json.dumps({"start-up": xor(1)[0]}))
    else:
        start_up, solving = xor(20)
        print(json.dumps({"start-up": start_up, "xor": solving, "reproduction": reproduction()}))
