#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    FILE *file = argc > 2 ? fopen(argv[2], "r") : stdin;
    if (!file) {
        fprintf(stderr, "cannot open %s\n", argv[2]);
        return 1;
    }
    int lines = atoi(argv[1]);
    for (int byte; lines > 0 && (byte = fgetc(file)) != EOF;) {
        lines -= putchar(byte) == '\n';
    }
    return 0;
}
