def gcd(a: int, b: int) -> int:
    return abs(a) if b == 0 else gcd(b, a % b)
