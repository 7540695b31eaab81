import sys

with open(sys.argv[1]) as test:
    n, secret = map(int, test.read().split())
print(n)
while (words := input().split())[0] == "?":
    print(int(secret <= int(words[1])))
assert words == ["!", str(secret)], f"the number is {secret}"
