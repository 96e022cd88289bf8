#include <stdio.h>
#include <stdlib.h>

int main(void) {
    long n, primes = 0;
    if (scanf("%ld", &n) != 1) return 1;
    char *is_composite = calloc(n + 1, 1);
    for (long number = 2; number <= n; number++) {
        if (is_composite[number]) continue;
        primes++;
        for (long multiple = number * number; multiple <= n; multiple += number) is_composite[multiple] = 1;
    }
    printf("%ld\n", primes);
}
