#include <stdio.h>

int main(void) {
    int low = 1, high, at_most;
    if (scanf("%d", &high) != 1) return 1;
    while (low < high) {
        int middle = (low + high) / 2;
        printf("? %d\n", middle);
        fflush(stdout);
        if (scanf("%d", &at_most) != 1) return 1;
        if (at_most) high = middle;
        else low = middle + 1;
    }
    printf("! %d\n", low);
    return 0;
}
