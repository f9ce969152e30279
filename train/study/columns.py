"""The names of the columns in a study's tables."""

from typing import Any

RESULTS = ["return", "score", "success_rate", "links", "hidden_nodes"]
COSTS = ["generation", "episodes", "env_steps", "seconds"]
CURVE = [*COSTS[:3], "best_fitness", "test_return", "test_score", *RESULTS[3:]]
STANDARD = {*COSTS, *CURVE, "mean_fitness", "population", "test_error", "test_score_error"}
"""The metrics of every run. All others are its agent's own."""
OWN_METRICS = "own"
"""The key in a result that holds the last value of each of those."""
_STATISTICS = ["runs", "measure", "mean", "median", "low", "high", "baseline"]
_COMPARISON = ["against", "pairs", "difference", "p", "p_holm"]
_TAKEN = {"agent", "seed", *RESULTS, *COSTS, *CURVE, *_STATISTICS, *_COMPARISON}


def factor_columns(env_kwargs: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    """Both in one dict. A name that would clash with another column says whose it is."""
    clashing = _TAKEN | (env_kwargs.keys() & settings.keys())
    return {
        f"{owner}.{name}" if name in clashing else name: value
        for owner, values in [("env_kwargs", env_kwargs), ("settings", settings)]
        for name, value in values.items()
    }


def own_column(metric: str, factors: list[str]) -> str:
    """The column of one of an agent's own metrics."""
    return f"agent.{metric}" if metric in _TAKEN or metric in factors else metric
