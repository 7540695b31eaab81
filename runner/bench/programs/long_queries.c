// thowwar with the longest queries that the rules allow: 811 of all n people, then a wrong answer.
#include <stdio.h>

int main(void) {
    static char query[4096];
    int n, reply;
    if (scanf("%d", &n) != 1) return 1;
    int length = sprintf(query, "? %d", n);
    for (int person = 1; person <= n; person++) length += sprintf(query + length, " %d", person);
    for (int asked = 0; asked < 811; asked++) {
        puts(query);
        fflush(stdout);
        if (scanf("%d", &reply) != 1) return 1;
    }
    puts("! T");
}
