def gcd(a: int, b: int) -> int:
    common = [n for n in range(1, min(a, b) + 1) if a % n == b % n == 0]
    return max(common, default=1)
