#include <numeric>

long gcd(long a, long b) { return std::gcd(a, b); }
