import random

n = random.randint(1, 1000)
print(n, random.randint(1, n))
