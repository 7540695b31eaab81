fun main() {
    var low = 1
    var high = readLine()!!.trim().toInt()
    while (low < high) {
        val middle = (low + high) / 2
        println("? $middle")
        if (readLine()!!.trim() == "1") high = middle else low = middle + 1
    }
    println("! $low")
}
