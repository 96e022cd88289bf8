// The arguments are testlib's: input, output, answer. Exit code 0 accepts, 1 rejects, and 3 reports a broken case.
#include <stdio.h>

static int verdict(int code, const char *why) {
    fputs(why, stderr);
    return code;
}

int main(int argc, char **argv) {
    if (argc < 4) return verdict(3, "too few arguments");
    FILE *input = fopen(argv[1], "r"), *output = fopen(argv[2], "r"), *answer = fopen(argv[3], "r");
    int n, k, numbers[101], i, j, expected;
    char more;
    if (fscanf(input, "%d %d", &n, &k) != 2 || fscanf(answer, "%d", &expected) != 1) return verdict(3, "broken case");
    for (int at = 1; at <= n; at++)
        if (fscanf(input, "%d", &numbers[at]) != 1) return verdict(3, "broken case");

    if (fscanf(output, "%d", &i) != 1) return verdict(1, "no number");
    if (i == -1 && expected != -1) return verdict(1, "there is a pair");
    if (i != -1) {
        if (fscanf(output, "%d", &j) != 1 || i < 1 || i > n || j < 1 || j > n) return verdict(1, "not two places");
        if (i == j) return verdict(1, "the same place twice");
        if (numbers[i] + numbers[j] != k) return verdict(1, "they do not add up");
        if (expected == -1) return verdict(3, "the answer file misses this pair");
    }
    return fscanf(output, " %c", &more) == 1 ? verdict(1, "more than was asked for") : 0;
}
