"""Guesses that n comes first."""

input()
print("! 1")
