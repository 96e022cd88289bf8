"""Prints the cities of one case. The seed is the first argument."""

import random
import sys

chance = random.Random(int(sys.argv[1]))
count = chance.randint(8, 40)
print(count)
for _ in range(count):
    print(chance.randrange(1000), chance.randrange(1000))
