"""merge.cpp in Python: count each letter, then merge it into the known subsequence."""

import string


def ask(guess: str) -> int:
    print("?", guess, flush=True)
    return int(input())


length, letters = map(int, input().split())
known = ""
for letter in string.ascii_lowercase[:letters]:
    left, merged = ask(letter * length), ""
    while left and known:
        guess = merged + letter + known
        if ask(guess) == len(guess):
            merged, left = merged + letter, left - 1
        else:
            merged, known = merged + known[0], known[1:]
    known = merged + known + letter * left
print("!", known, flush=True)
