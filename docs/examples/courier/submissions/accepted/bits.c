#include <stdio.h>

int main(void) {
    char pass[9];
    int number, sum = 0, card;
    if (scanf("%8s %d", pass, &number) != 2) return 1;
    if (pass[0] == 'f') {
        printf("! %d", __builtin_popcount(number));
        for (card = 0; card < 10; card++)
            if (number >> card & 1) printf(" %d", card);
    } else {
        while (number-- && scanf("%d", &card) == 1) sum += 1 << card;
        printf("! %d", sum);
    }
    puts("");
}
