import unittest

from gcd import gcd


class GcdTest(unittest.TestCase):
    def test_common_factor(self) -> None:
        self.assertEqual(gcd(12, 18), 6)

    def test_negative(self) -> None:
        self.assertEqual(gcd(4, -6), 2)

    def test_zero(self) -> None:
        self.assertEqual(gcd(7, 0), 7)
