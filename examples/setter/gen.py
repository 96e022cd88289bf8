import random
import sys

random.seed(int(sys.argv[1]))
n, most = random.randint(2, 8), random.choice([9, 100_000])
numbers = [random.randint(1, most) for _ in range(n)]
print(n, random.choice([random.randint(2, 2 * most), sum(random.sample(numbers, 2))]))
print(*numbers)
