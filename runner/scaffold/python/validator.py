"""Exits with 0 if the input on stdin is valid."""

import sys

n, secret = map(int, sys.stdin.read().split())
assert 1 <= secret <= n <= 1000, "it must be that 1 <= the number <= n <= 1000"
