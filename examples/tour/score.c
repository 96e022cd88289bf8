// Called with an input and an output, it prints the tour's length, or 0 for an output that is no tour.
#include "cities.h"

static int illegal(const char *reason) {
    printf("%s\nScore = 0\n", reason);
    return 0;
}

int main(int argc, char **argv) {
    static int is_visited[MAX_CITIES];
    FILE *output = argc == 3 ? fopen(argv[2], "r") : NULL;
    if (!output) abort();
    read_cities(fopen(argv[1], "r"));
    for (int place = 0; place < count; place++) {
        int city;
        if (fscanf(output, "%d", &city) != 1 || city < 0 || city >= count) return illegal("a city is missing");
        if (is_visited[city]++) return illegal("a city is visited twice");
        tour[place] = city;
    }
    long length = 0;
    for (int place = 0; place < count; place++) length += distance(place, place + 1);
    printf("Score = %ld\n", length);
}
