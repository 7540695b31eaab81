// Compares a stone with the lightest only if it is not the heaviest so far. That is enough when the
// stones are in ascending order, but takes up to 2n - 3 queries.
#include <stdio.h>

static int lighter(int a, int b) {
    char reply = 0;
    printf("? %d %d\n", a, b);
    fflush(stdout);
    return scanf(" %c", &reply) == 1 && reply == '<';
}

int main(void) {
    int n, lightest = 1, heaviest = 1;
    if (scanf("%d", &n) != 1) return 1;
    for (int stone = 2; stone <= n; stone++) {
        if (lighter(heaviest, stone)) heaviest = stone;
        else if (lightest == heaviest || lighter(stone, lightest)) lightest = stone;
    }
    printf("! %d %d\n", lightest, heaviest);
    return 0;
}
