#include "gcd.h"

long gcd(long a, long b) { return b != 0 ? gcd(b, a % b) : a < 0 ? -a : a; }
