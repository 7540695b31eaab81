// Prints an input, from a seed and n.
#include <iostream>
#include <random>
#include <string>

int main(int, char **argv) {
    std::mt19937_64 random(std::stoull(argv[1]));
    int n = std::stoi(argv[2]);
    std::cout << n << ' ' << random() % n + 1 << '\n';
}
