from gcd import gcd


def test_common_factor() -> None:
    assert gcd(12, 18) == 6


def test_negative() -> None:
    assert gcd(4, -6) == 2


def test_zero() -> None:
    assert gcd(7, 0) == 7
