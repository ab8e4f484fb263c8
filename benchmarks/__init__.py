"""Speed and memory, as ratios to a baseline timed in the same run. See docs/speed.md."""
