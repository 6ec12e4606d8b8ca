"""Speed and memory, as ratios beside peers. `make bench` runs them all."""
