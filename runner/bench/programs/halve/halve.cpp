#include <iostream>

int main() {
    int low = 1, high, reply;
    std::cin >> high;
    while (low < high) {
        int middle = (low + high) / 2;
        std::cout << "? " << middle << std::endl;
        std::cin >> reply;
        if (reply) high = middle; else low = middle + 1;
    }
    std::cout << "! " << low << std::endl;
}
