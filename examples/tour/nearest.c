#include "cities.h"

int main(void) {
    read_cities(stdin);
    go_to_nearest();
    print_tour();
}
