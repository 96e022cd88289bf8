#include <stdio.h>

int main(int argc, char **argv) {
    if (argc > 1 && !freopen(argv[1], "r", stdin)) return 1;
    long a, b;
    return scanf("%ld %ld", &a, &b) != 2 || printf("%ld\n", a + b) < 0;
}
