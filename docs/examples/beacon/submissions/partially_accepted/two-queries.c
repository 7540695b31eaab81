// Reads each coordinate to a hundredth, and stops there.
#include <stdio.h>

int main(void) {
    double x, y;
    printf("? -1e6 0.5\n? 0.5 -1e6\n");
    fflush(stdout);
    if (scanf("%lf %lf", &x, &y) != 2) return 1;
    printf("! %.6f %.6f\n", x - 1e6 + 0.005, y - 1e6 + 0.005);
    return 0;
}
