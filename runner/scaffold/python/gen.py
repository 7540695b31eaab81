"""Prints an input, from a seed and n."""

import random
import sys

seed, n = map(int, sys.argv[1:])
random.seed(seed)
print(n, random.randint(1, n))
