"""Exits with 0 if the input on stdin is valid."""

import sys

n, *order = map(int, sys.stdin.read().split())
assert 2 <= n <= 1000, "n must be from 2 to 1000"
assert sorted(order) == list(range(1, n + 1)), "the numbers must be a permutation"
