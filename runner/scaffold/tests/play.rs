#[path = "../src/lib.rs"]
mod problem;

#[test]
fn halve_finds_every_number_in_ten_queries() {
    for x in 1..=1000 {
        let input = format!("1000 {x}");
        let played = querent_core::testing::play(&problem::plugin(), "halve", &input);
        assert!(played.accepted().queries <= 10);
    }
}
