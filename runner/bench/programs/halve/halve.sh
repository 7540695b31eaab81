#!/bin/bash
low=1
read -r high
while ((low < high)); do
    middle=$(((low + high) / 2))
    echo "? $middle"
    read -r reply
    if ((reply)); then high=$middle; else low=$((middle + 1)); fi
done
echo "! $low"
