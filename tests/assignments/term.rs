//! The assignments of fixtures/term, each graded from the pack of its unedited draft.

use assert_cmd::assert::Assert;
use predicates::str::contains;
use tempfile::{TempDir, tempdir};

use crate::common::{in_package, racecheck};
use crate::labelled::assert_graded_as_labelled;

fn draft(name: &str, options: &[&str]) -> (TempDir, Assert) {
    let (folder, mut command) = (tempdir().unwrap(), racecheck());
    let from = if options.contains(&"--driver") { "Die.java" } else { "Solution.java" };
    command.current_dir(in_package(&format!("fixtures/term/{name}"))).args(["spec", "new", "--from", from]);
    let drafted = command.arg(folder.path().join(name)).args(options).assert();
    (folder, drafted)
}

fn assert_works(name: &str, options: &[&str]) {
    let (folder, drafted) = draft(name, options);
    drafted.success().stdout(contains("earns full marks"));
    racecheck()
        .current_dir(&folder)
        .args(["spec", "pack", &format!("{name}/spec.toml"), "--out", "pack.toml"])
        .assert()
        .success();
    std::fs::remove_dir_all(folder.path().join(name)).unwrap();
    assert_graded_as_labelled(&format!("term/{name}"), folder.path().join("pack.toml").to_str().unwrap(), false);
}

macro_rules! assignments {
    ($($(#[$mark:meta])* $name:ident $options:expr;)*) => {
        $(#[test]
        $(#[$mark])*
        fn $name() {
            assert_works(&stringify!($name).replace('_', "-"), &$options);
        })*
    };
}

assignments! {
    die_class ["--driver", "Driver.java", "--arguments", "2", "--arguments", "5"];
    leap_year [];
    monty_hall [];
    password [];
    #[ignore = "slow"] blackjack ["--answers", "hit,stay"];
    #[ignore = "slow"] coupon [];
    #[ignore = "slow"] deck_of_cards [];
    #[ignore = "slow"] dice_table [];
    #[ignore = "slow"] discrete_distribution ["--arguments", "20 1 2 5", "--arguments", "3 4 4"];
    #[ignore = "slow"] gambler [];
    #[ignore = "slow"] guess_hints ["--answers", "1..100"];
    #[ignore = "slow"] magic8 [];
    #[ignore = "slow"] nim ["--answers", "0..50"];
    #[ignore = "slow"] pick_a_card [];
    #[ignore = "slow"] slot_machine ["--answers", "1..10,y,n"];
    #[ignore = "slow"] subtraction_quiz ["--answers", "0..9"];
}
