#include <stdio.h>

int main(void) {
    int left, taken = 0;
    setbuf(stdout, NULL);
    if (scanf("%d", &left) != 1) return 1;
    puts(left % 4 ? "FIRST" : "second");
    if (left % 4 == 0 && scanf("%d", &taken) != 1) return 1;
    for (left -= taken; left; left -= left % 4 + taken) {
        printf("%d\n", left % 4);
        if (scanf("%d", &taken) != 1) return 1;
    }
}
