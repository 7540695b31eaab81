package main

import "fmt"

func main() {
	low, high, reply := 1, 0, 0
	fmt.Scan(&high)
	for low < high {
		middle := (low + high) / 2
		fmt.Println("?", middle)
		if fmt.Scan(&reply); reply == 1 {
			high = middle
		} else {
			low = middle + 1
		}
	}
	fmt.Println("!", low)
}
