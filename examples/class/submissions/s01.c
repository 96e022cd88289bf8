#include <stdio.h>

int main(void) {
    int depth = 0;
    for (int c; depth >= 0 && (c = getchar()) != EOF;) depth += (c == '(') - (c == ')');
    puts(depth == 0 ? "yes" : "no");
}
