"""Cascades and datasets: reading, pruning and simulating them."""
