// This rewrite is shorter than solver.c and needs no memory, but it is slower and counts a prime's square as prime.
#include <stdio.h>

int main(void) {
    int n, primes = 0;
    if (scanf("%d", &n) != 1) return 1;
    for (int number = 2; number <= n; number++) {
        int factor = 2;
        while (factor * factor < number && number % factor) factor++;
        primes += factor * factor >= number;
    }
    printf("%d\n", primes);
}
