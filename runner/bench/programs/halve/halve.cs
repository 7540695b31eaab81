using System;

class Halve {
    static void Main() {
        int low = 1, high = int.Parse(Console.ReadLine());
        while (low < high) {
            int middle = (low + high) / 2;
            Console.WriteLine("? " + middle);
            if (Console.ReadLine() == "1") high = middle; else low = middle + 1;
        }
        Console.WriteLine("! " + low);
    }
}
