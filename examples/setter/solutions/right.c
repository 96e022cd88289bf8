#include <stdio.h>

int main(void) {
    int n, k, numbers[128];
    scanf("%d %d", &n, &k);
    for (int j = 0; j < n; j++) {
        scanf("%d", &numbers[j]);
        for (int i = 0; i < j; i++)
            if (numbers[i] + numbers[j] == k) return !printf("%d %d\n", i + 1, j + 1);
    }
    puts("-1");
}
