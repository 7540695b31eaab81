// Takes a whole heap at each turn.
#include <stdio.h>

int main(void) {
    int n, heaps[21] = {0}, i, k;
    if (scanf("%d", &n) != 1) return 1;
    for (i = 1; i <= n; i++)
        if (scanf("%d", &heaps[i]) != 1) return 1;
    do {
        for (i = 1; heaps[i] == 0; i++) {}
        printf("%d %d\n", i, heaps[i]);
        fflush(stdout);
        heaps[i] = 0;
        if (scanf("%d %d", &i, &k) != 2) return 0;
        heaps[i] -= k;
    } while (i != 0);
    return 0;
}
