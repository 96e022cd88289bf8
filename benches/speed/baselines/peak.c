/* Runs a command, and prints its peak resident memory in KiB. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **words) {
    if (count < 2) return 2;
    if (fork() == 0) return execv(words[1], words + 1);
    int status;
    struct rusage usage;
    if (wait3(&status, 0, &usage) < 0) return 2;
    printf("%ld\n", usage.ru_maxrss);
    return status != 0;
}
