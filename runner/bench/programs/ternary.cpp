// ternary in two queries, by following the carries of each sum from its low end.
#include <iostream>
#include <string>
using namespace std;

int main() {
    ios::sync_with_stdio(false);
    int tests, n;
    for (cin >> tests; tests-- && cin >> n;) {
        string first, second, probe(n, '0'), carry(n + 1, 0), known(n, 0), answer = "!";
        cout << "? " << probe << ' ' << string(n, '1') << endl;
        cin >> first;
        for (int i = 0; i < n; i++) {
            known[i] = (4 - (first[n - i] - '0')) % 3;
            carry[i + 1] = (known[i] == 2) != carry[i];
            probe[n - 1 - i] = '0' + (known[i] + 1) % 3;
        }
        cout << "? " << probe << ' ' << probe << endl;
        cin >> second;
        auto seen = [&](int i) { return (2 * (probe[n - 1 - i] - '0') + 3 - (second[n - i] - '0')) % 3; };
        auto second_carry = [&](int i) { return i == n ? second[0] - '0' : carry[i] != (seen(i) != known[i]); };
        for (int i = 0; i < n; i++) {
            bool same = second_carry(i) == carry[i];
            int plain = same ? !carry[i] + second_carry(i + 1) : 2 * second_carry(i);
            int cipher = same ? (known[i] + 1) % 3 : seen(i);
            string key(3, '0' + 3 - known[i] - cipher);
            key[2 * carry[i]] = '0' + known[i];
            key[plain] = '0' + cipher;
            (answer += ' ') += key;
        }
        cout << answer << endl;
    }
}
