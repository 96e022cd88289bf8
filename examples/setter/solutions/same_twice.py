_, k = map(int, input().split())
numbers = [int(word) for word in input().split()]
# Wrong, since a number may be paired with itself.
pairs = [(i + 1, numbers.index(k - a) + 1) for i, a in enumerate(numbers) if k - a in numbers]
print(*(pairs[0] if pairs else [-1]))
