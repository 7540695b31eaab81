fn read() -> u32 {
    std::io::stdin().lines().next().unwrap().unwrap().trim().parse().unwrap()
}

fn main() {
    let (mut low, mut high) = (1, read());
    while low < high {
        let middle = (low + high) / 2;
        println!("? {middle}");
        if read() == 1 { high = middle } else { low = middle + 1 }
    }
    println!("! {low}");
}
