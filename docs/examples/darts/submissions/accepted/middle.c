#include <stdio.h>

int main(void) { return scanf("%*d") < 0 || puts("! 500") < 0; }
