// Runs a command, writes "SECONDS CPU_SECONDS PEAK_KIB" to a file, and exits as the command did.
// usage: measure FILE COMMAND...
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (argc < 3) return 125;
    struct timespec began, ended;
    struct rusage used;
    int status;
    clock_gettime(CLOCK_MONOTONIC, &began);
    if (fork() == 0) {
        execvp(argv[2], argv + 2);
        _exit(127);
    }
    if (wait4(-1, &status, 0, &used) < 0) return 125;
    clock_gettime(CLOCK_MONOTONIC, &ended);
    FILE *report = fopen(argv[1], "w");
    if (!report) return 125;
    fprintf(report, "%f %f %ld\n", ended.tv_sec - began.tv_sec + (ended.tv_nsec - began.tv_nsec) / 1e9,
            used.ru_utime.tv_sec + used.ru_stime.tv_sec + (used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6,
            used.ru_maxrss);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
