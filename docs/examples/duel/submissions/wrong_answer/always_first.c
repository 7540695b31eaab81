#include <stdio.h>

int main(void) {
    int left, taken = 0;
    setbuf(stdout, NULL);
    if (scanf("%d", &left) != 1) return 0;
    puts("First");
    for (left -= taken; left; left -= left % 4 + taken) {
        printf("%d\n", left % 4 ? left % 4 : 1);
        if (scanf("%d", &taken) != 1) return 0;
    }
}
