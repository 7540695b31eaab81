use crate::support::Desk;
use crate::{desk_with_fault, stress};

#[test]
fn a_saved_final_input_gives_the_same_dialogue_against_the_ordinary_oracle() {
    let desk = Desk::new();
    for (problem, strategy) in [("lcs", "insertion"), ("thowwar", "weighing")] {
        let play = format!("play {problem} --strategy {strategy} --json --transcript");
        let adaptive = format!("{play} --oracle adversary --param n=30 --seed 1 --cases 1");
        let first = desk.run(&format!("{adaptive} --save {problem}.in")).exits(0).lines("match");
        let again = desk.run(&format!("{play} --input {problem}.in")).exits(0).lines("match");
        assert_eq!(first[0]["transcript"], again[0]["transcript"]);
        assert_eq!(first[0]["final_input"], desk.read(&format!("{problem}.in")));
    }
}

#[test]
fn several_matches_save_their_final_inputs_in_a_folder() {
    let desk = Desk::new();
    let play = "play thowwar --oracle adversary --param n=9 --seed 1 --cases 2";
    desk.run(&format!("{play} --save one.in")).exits(2).says("cannot share one file");
    desk.run(&format!("{play} --save ends")).exits(0).says("wrote 4 final inputs");
    assert!(desk.read("ends/textbook/uniform-2.in").starts_with("9\n"));
    desk.run("play thowwar --cases 1 --save none").exits(0).says("nothing was saved");
}

#[test]
fn judge_saves_a_secret_that_refutes_a_lucky_guess() {
    let desk = Desk::new();
    desk.write("1.in", "3 2\naba\n");
    let judge = |options: &str| desk.run_with_stdin(&format!("judge lcs {options}"), "! aba\n");
    judge("--input 1.in --save same.in").exits(0);
    assert_eq!(desk.read("same.in"), "3 2\naba\n");
    judge("--input 1.in --oracle adversary --save end.in").exits(1);
    judge("--input end.in").exits(1).says("wrong answer");
}

#[test]
fn stress_hands_over_the_input_that_an_adversary_ends_on() {
    let desk = desk_with_fault(r#"n == 4 && strchr(password, 'b')"#);
    let found = stress(&desk, "lcs sol.c --oracle adversary --tries 500 --save end.in", 1);
    assert_eq!(found["is_final_input"], true);
    assert!(!found["replay"].as_str().unwrap().contains("--oracle"), "{found}");
    desk.run("play lcs sol.c --input end.in").exits(1);
}
