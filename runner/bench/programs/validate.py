"""The input validator of the benchmark's package: exit 42 for a valid input of lcs."""

import re
import sys

parts = re.fullmatch(rb"([1-9]\d{0,2}) ([1-9]\d?)\n([a-z]+)\n", sys.stdin.buffer.read())
if parts is None:
    sys.exit(43)
length, letters, password = int(parts[1]), int(parts[2]), parts[3]
sys.exit(42 if length == len(password) <= 100 and max(password) - ord("a") < letters <= 26 else 43)
