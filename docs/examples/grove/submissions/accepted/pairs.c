#include <stdio.h>

int main(void) {
    int tests, n, distance, ends[400];
    if (scanf("%d", &tests) != 1) return 1;
    while (tests-- && scanf("%d", &n) == 1) {
        int found = 0;
        for (int from = 2; from <= n; from++) {
            printf("? %d %d", from, from - 1);
            for (int to = 1; to < from; to++) printf(" %d", to);
            puts(""), fflush(stdout);
            for (int to = 0; to < from && scanf("%d", &distance) == 1; to++)
                if (to && distance == 1) ends[found++] = from, ends[found++] = to;
        }
        printf("!");
        for (int i = 0; i < found; i++) printf(" %d", ends[i]);
        puts(""), fflush(stdout);
    }
}
