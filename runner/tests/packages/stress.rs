use super::*;

/// It must be a number from 1 to 1000.
const VALIDATOR: &str = "read n; [ \"$n\" -ge 1 ] && [ \"$n\" -le 1000 ] && exit 42; exit 43";

/// A solver that fails from 7 up, on a package whose only test holds 900.
fn desk(interactor: &str) -> Desk {
    let desk = icpc(MODERN, interactor, &["secret/1"]);
    desk.write("p/data/secret/1.in", "900\n");
    desk.write("solver.sh", doubles_below(7));
    desk
}

fn stress(desk: &Desk) -> Value {
    let ran = desk.run("stress p solver.sh --json").exits(1).says("no generator");
    let found = ran.lines("stress").remove(0);
    assert_eq!(desk.replayed(&found), ["WA"], "{found}");
    found
}

#[test]
fn an_input_is_edited_only_when_a_validator_can_vouch_for_it() {
    let desk = desk(KATTIS);
    assert_eq!(stress(&desk)["input"], "900\n");
    desk.write("p/input_validators/range.sh", VALIDATOR);
    assert_eq!(stress(&desk)["input"], "7\n");
    desk.write("p/input_validators/range.sh", VALIDATOR.replace("-ge 1 ", "-ge 20 "));
    assert_eq!(stress(&desk)["input"], "20\n");
}

#[test]
fn a_test_with_an_answer_keeps_it_and_is_never_edited() {
    let desk = desk("cat $1; read got; [ $got = $(cat $2) ] || exit 43");
    desk.write("p/data/secret/1.ans", "1800\n");
    desk.write("p/input_validators/range.sh", VALIDATOR);
    let found = stress(&desk);
    assert_eq!(found["input"], "900\n");
    assert!(found["replay"].as_str().unwrap().contains("--case secret/1"));
    desk.run("stress p double.sh").exits(0).says("No failure in 1 match");
}
