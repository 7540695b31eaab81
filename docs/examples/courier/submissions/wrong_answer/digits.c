/* It sends the number's digits, and relies on their order. */
#include <stdio.h>

int main(void) {
    char pass[9];
    int number, sum = 0, card;
    if (scanf("%8s %d", pass, &number) != 2) return 1;
    if (pass[0] == 'f') {
        printf("! 4 %d %d %d %d\n", number / 1000, number / 100 % 10, number / 10 % 10, number % 10);
    } else {
        while (number-- && scanf("%d", &card) == 1) sum = 10 * sum + card;
        printf("! %d\n", sum);
    }
}
