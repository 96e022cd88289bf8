#include <gtest/gtest.h>

#include "gcd.h"

TEST(Gcd, CommonFactor) { EXPECT_EQ(gcd(12, 18), 6); }

TEST(Gcd, Negative) { EXPECT_EQ(gcd(4, -6), 2); }

TEST(Gcd, Zero) { EXPECT_EQ(gcd(7, 0), 7); }
