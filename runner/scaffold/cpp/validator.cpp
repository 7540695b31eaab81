// Exits with 0 if the input on stdin is valid.
#include <iostream>

int main() {
    long long n, secret;
    bool is_whole = std::cin >> n >> secret && (std::cin >> std::ws).eof();
    if (is_whole && 1 <= secret && secret <= n && n <= 1000) return 0;
    return std::cerr << "it must be n and the number, with 1 <= the number <= n <= 1000\n", 1;
}
