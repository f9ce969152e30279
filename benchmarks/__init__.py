"""Speed and learning beside the peers. Run `python -m benchmarks --help`."""
