#include <iostream>

int main() {
    int low = 1, high, is_at_most;
    std::cin >> high;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        std::cout << "? " << middle << std::endl;
        std::cin >> is_at_most;
        if (is_at_most) high = middle;
        else low = middle + 1;
    }
    std::cout << "! " << low << std::endl;
}
