use crate::support::Desk;
use crate::{desk_with_order, stress};

#[test]
fn a_climb_reaches_the_true_worst_of_insertion_sort() {
    let desk = desk_with_order();
    let search = "./order --strategy right --worst --param t=1 --param n=1..12 --tries 4000";
    let found = stress(&desk, &format!("{search} --save worst.in"), 0);
    // 12 × 11 / 2. A random permutation costs about 42.
    assert_eq!(found["worst"]["cost"], 66.0);
    assert!((39.0..45.0).contains(&found["worst"]["random_mean"].as_f64().unwrap()), "{found}");
    let replayed = desk.run("play ./order --strategy right --input worst.in --json").exits(0);
    assert_eq!(replayed.lines("match")[0]["queries"], 66);
}

#[test]
fn a_climb_on_lcs_goes_far_beyond_random_passwords() {
    let ran = Desk::new().run("stress lcs --strategy insertion --worst --tries 3000 --seed 1");
    let ran = ran.exits(0).says("random mean: 10").says("limit:       10000 queries");
    let worst = ran.stdout.split_once("worst found: ").unwrap().1.split(' ').next().unwrap();
    assert!(worst.parse::<u64>().unwrap() >= 2000, "{}", ran.stdout);
}

#[test]
fn a_climb_that_passes_the_limit_ends_as_a_failure() {
    let search = "./order --strategy right --worst --param t=1 --param n=1..12 --query-limit 62";
    let found = stress(&desk_with_order(), &format!("{search} --tries 4000"), 1);
    assert!(found["failure"]["message"].as_str().unwrap().contains("too many queries"), "{found}");
}

#[test]
fn a_climb_can_seek_cpu_time() {
    let desk = crate::desk_with_fault(
        "({ for (volatile long spin = 0; n == 3 && k == 2 && spin < 30000000; spin++); 0; })",
    );
    let found = stress(&desk, "lcs sol.c --worst=cpu --param n=3..4 --param k=2..3 --tries 30", 0);
    assert!(found["input"].as_str().unwrap().starts_with("3 2\n"), "{found}");
}
