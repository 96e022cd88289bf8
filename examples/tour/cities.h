// An input is a number of cities, and then each one's x and y. An output is the order in which a tour visits them.
#include <stdio.h>
#include <stdlib.h>

#define MAX_CITIES 1000

static int count, x[MAX_CITIES], y[MAX_CITIES], tour[MAX_CITIES];

static void read_cities(FILE *input) {
    if (!input || fscanf(input, "%d", &count) != 1 || count < 1 || count > MAX_CITIES) abort();
    for (int city = 0; city < count; city++) {
        if (fscanf(input, "%d %d", &x[city], &y[city]) != 2) abort();
        tour[city] = city;
    }
}

// Returns the distance along the streets between two places of the tour.
static inline int distance(int from, int to) {
    int a = tour[from % count], b = tour[to % count];
    return abs(x[a] - x[b]) + abs(y[a] - y[b]);
}

static inline void swap(int one, int other) {
    int city = tour[one];
    tour[one] = tour[other];
    tour[other] = city;
}

// Always goes on to the nearest city that is left.
static inline void go_to_nearest(void) {
    for (int place = 1; place < count; place++)
        for (int other = place + 1; other < count; other++)
            if (distance(place - 1, other) < distance(place - 1, place)) swap(place, other);
}

static inline void print_tour(void) {
    for (int place = 0; place < count; place++) printf("%d\n", tour[place]);
    fprintf(stderr, "[DATA] cities = %d\n", count);
}
