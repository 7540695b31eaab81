#include <stdio.h>

int main(void) {
    int n, heaps[21] = {0}, i, k;
    if (scanf("%d", &n) != 1) return 1;
    for (i = 1; i <= n; i++)
        if (scanf("%d", &heaps[i]) != 1) return 1;
    do {
        int sum = 0;
        for (i = 1; i <= n; i++) sum ^= heaps[i];
        for (i = 1; (heaps[i] ^ sum) >= heaps[i]; i++) {}
        printf("%d %d\n", i, heaps[i] - (heaps[i] ^ sum));
        fflush(stdout);
        heaps[i] ^= sum;
        if (scanf("%d %d", &i, &k) != 2) return 1;
        heaps[i] -= k;
    } while (i != 0);
    return 0;
}
