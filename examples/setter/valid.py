"""Exits with 0 for a legal input: 2 to 100 numbers, each from 1 to 100,000."""

import re
import sys

text = sys.stdin.read()
if not re.fullmatch(r"\d+ \d+\n\d+( \d+)*\n", text):
    sys.exit("not two lines of numbers")
n, k, *numbers = map(int, text.split())
if not (2 <= n <= 100 and n == len(numbers)):
    sys.exit(f"n is {n}, with {len(numbers)} numbers")
if not (2 <= k <= 200_000 and all(1 <= number <= 100_000 for number in numbers)):
    sys.exit("a number is out of range")
