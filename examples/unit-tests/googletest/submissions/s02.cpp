#include <cassert>
#include <numeric>

long gcd(long a, long b) {
    assert(b != 0);
    return std::gcd(a, b);
}
