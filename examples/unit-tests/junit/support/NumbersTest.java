import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class NumbersTest {
    @Test
    void commonFactor() {
        assertEquals(6, Numbers.gcd(12, 18));
    }

    @Test
    void negative() {
        assertEquals(2, Numbers.gcd(4, -6));
    }

    @Test
    void zero() {
        assertEquals(7, Numbers.gcd(7, 0));
    }
}
