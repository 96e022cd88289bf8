#include <algorithm>
#include <iostream>

int main() {
    int n;
    long long best, ending_here;
    std::cin >> n >> best;
    ending_here = best;
    for (long long number; --n > 0 && std::cin >> number;) {
        ending_here = std::max(number, ending_here + number);
        best = std::max(best, ending_here);
    }
    std::cout << best << '\n';
}
