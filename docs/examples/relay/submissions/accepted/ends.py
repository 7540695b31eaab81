"""A span has the greatest spread when it holds both 1 and n. The bit says which end of it is n."""

phase, *words = input().split()
n, *rest = map(int, words)


def holds_both(left: int, right: int) -> bool:
    print("?", left, right, flush=True)
    return int(input()) == n - 1


if phase == "first":
    print("!", int(rest.index(1) < rest.index(n)))
else:
    low, high = 1, n
    while low < high:
        middle = (low + high) // 2
        is_left = holds_both(1, middle) if rest == [1] else not holds_both(middle + 1, n)
        low, high = (low, middle) if is_left else (middle + 1, high)
    print("!", low)
