#include <stdio.h>

int main(int argc, char **argv) {
    FILE *output = argc == 3 ? fopen(argv[2], "r") : NULL;
    long value;
    return !output || fscanf(output, "%ld", &value) != 1 || printf("Score = %ld\n", value) < 0;
}
