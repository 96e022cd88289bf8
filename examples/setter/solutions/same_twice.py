_, k = map(int, input().split())
numbers = [int(word) for word in input().split()]
# This solution is wrong, since it can pair a number with itself.
pairs = [(i + 1, numbers.index(k - a) + 1) for i, a in enumerate(numbers) if k - a in numbers]
print(*(pairs[0] if pairs else [-1]))
