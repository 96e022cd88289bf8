// Improves the nearest-city tour by reversing stretches of it. The argument is the longest stretch to try.
#include "cities.h"

int main(int argc, char **argv) {
    int reach = argc > 1 ? atoi(argv[1]) : MAX_CITIES;
    read_cities(stdin);
    go_to_nearest();
    for (int has_improved = 1; has_improved;) {
        has_improved = 0;
        for (int first = 1; first < count; first++)
            for (int last = first + 1; last < count && last - first < reach; last++) {
                int before = distance(first - 1, first) + distance(last, last + 1);
                if (distance(first - 1, last) + distance(first, last + 1) >= before) continue;
                for (int from = first, to = last; from < to; from++, to--) swap(from, to);
                has_improved = 1;
            }
    }
    print_tour();
}
