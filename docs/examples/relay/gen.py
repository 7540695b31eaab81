"""Prints a random permutation, from a seed and n."""

import random
import sys

seed, n = map(int, sys.argv[1:])
random.seed(seed)
print(n)
print(*random.sample(range(1, n + 1), n))
