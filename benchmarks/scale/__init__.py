"""Every admin list and report at ten times the paper's size. Run it as `python -m benchmarks.scale`."""
