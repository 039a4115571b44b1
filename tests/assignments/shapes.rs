//! Small assignments of many shapes, each graded on its unedited draft.

use serde_json::Value;

use crate::common::findings;
use crate::drafted::graded_on_a_draft;

fn program(statements: &str) -> String {
    let given =
        "Random dice = new Random(); Scanner in = new Scanner(System.in); java.io.PrintStream out = System.out;";
    format!(
        "import java.util.*; public class Task {{ public static void main(String[] a) {{ {given} {statements} }} }}"
    )
}

fn graded<const N: usize>(solution: &str, options: &[&str], students: [&str; N]) -> [Value; N] {
    graded_on_a_draft("Task", &program(solution), options, students.map(program))
}

#[track_caller]
fn assert_right(report: &Value) {
    assert_eq!(report["score"], 100, "{report:#}");
}

#[track_caller]
fn assert_asked(report: &Value) {
    assert!(findings(report).is_empty() && report["undecided"] != 0, "{report:#}");
}

#[track_caller]
fn assert_charged(report: &Value, words: &str) {
    assert!(matches!(findings(report)[..], [only] if only["message"].as_str().unwrap().contains(words)), "{report:#}");
}

#[test]
fn a_sampled_count_may_be_worded_by_its_value() {
    let roll = "int n = 0; for (int i = 0; i < 14; i++) if (dice.nextInt(6) == 0) n++;";
    let [singular, spelt] = graded(
        &format!(r#"{roll} out.println("Aces: " + n);"#),
        &[],
        [
            &format!(r#"{roll} if (n == 1) out.println("Just 1 ace"); else out.println("I saw " + n + " aces");"#),
            &format!(r#"{roll} if (n == 0) out.println("No aces at all"); else out.println("Aces: " + n);"#),
        ],
    );
    assert_right(&singular);
    assert_asked(&spelt);
}

#[test]
fn a_count_that_varies_widely_is_still_found_one_short() {
    let solution = r#"Set<Integer> seen = new HashSet<>(); int draws = 1;
        while (seen.add((int) (Math.random() * 400))) draws++;
        out.println("Draws: " + draws);"#;
    let with_random = solution.replace("(int) (Math.random() * 400)", "dice.nextInt(400)");
    let with_both = with_random.replace(r#""Draws: " + draws"#, r#"(draws - 1) + " were new, of " + draws"#);
    let [both, short] = graded(solution, &[], [&with_both, &with_random.replace("draws = 1", "draws = 0")]);
    assert_right(&both);
    assert_charged(&short, "is always 1 too low");
}

#[test]
fn a_grid_of_dots_is_read_whichever_call_begins_its_rows() {
    let grid =
        |cell: &str| format!("for (int r = 0; r < 3; r++) {{ for (int c = 0; c < 6; c++) {cell} out.println(); }}");
    let [by_two_calls, bare_edge] = graded(
        &grid(r#"out.print(dice.nextInt(3) == 0 ? "*" : ".");"#),
        &[],
        [
            &(grid(r#"if (dice.nextInt(3) == 0) out.print("* "); else out.print(". ");"#)
                + r#"out.println("Sky " + dice.nextInt(9));"#),
            &grid(r#"out.print(c < 5 && dice.nextInt(3) == 0 ? "*" : ".");"#),
        ],
    );
    assert_right(&by_two_calls);
    assert_charged(&bare_edge, "'*'");
}

#[test]
fn units_may_follow_their_numbers() {
    let split = "int n = in.nextInt(), crates = n / 24, boxes = n % 24 / 6, pairs = n % 6 / 2, eggs = n % 2;";
    let in_a_line = format!(
        r#"{split} out.printf("%d make %d crates, %d boxes, %d pairs and %d eggs%n", n, crates, boxes, pairs, eggs);"#
    );
    let [right, wrong] = graded(
        &format!(
            r#"{split} out.println("Crates: " + crates); out.println("Boxes: " + boxes);
            out.println("Pairs: " + pairs); out.println("Eggs: " + eggs);"#
        ),
        &["0", "1", "2", "6", "24", "33", "95"].map(|typed| ["--typed", typed]).concat(),
        [&in_a_line, &in_a_line.replace("n % 24 / 6", "n / 6")],
    );
    assert_right(&right);
    assert_charged(&wrong, "the boxes should be");
}

#[test]
fn two_statements_of_one_turn_are_two_facts() {
    let game = |says: &str| {
        format!(
            r#"do {{ out.println("Red or black?"); boolean bet = in.next().equals("r"), red = dice.nextBoolean();
            String colour = red ? "red" : "black", verdict = red == bet ? "You win" : "You lose";
            {says} out.println("Again?"); }} while (in.next().equals("y"));"#
        )
    };
    let one_line = game(r#"out.println("It fell on " + colour + ". " + verdict + ".");"#);
    let [right, biased] = graded(
        &game(r#"out.println("The wheel shows " + colour); out.println(verdict);"#),
        &["--answers", "r,b,y,n"],
        [&one_line, &one_line.replace("dice.nextBoolean()", "dice.nextInt(3) == 0")],
    );
    assert_right(&right);
    assert_charged(&biased, "the wheel");
}

#[test]
fn lines_that_only_change_places_are_left_to_chance() {
    let solution = r#"for (int tea = 2, all = 4; all > 0; all--) {
        boolean isTea = dice.nextInt(all) < tea; tea -= isTea ? 1 : 0;
        out.println("Cup of " + (isTea ? "tea" : "milk")); out.println("Left: " + (all - 1)); }"#;
    let even = solution.replace("dice.nextInt(all) < tea", "tea == all || tea > 0 && dice.nextBoolean()");
    let [even] = graded(solution, &[], [&even]);
    assert_charged(&even, "50%");
}

#[test]
fn a_quiz_is_also_played_with_several_right_answers() {
    let solution = r#"int score = 0;
        for (int i = 0; i < 3; i++) { int x = 1 + dice.nextInt(9), y = 1 + dice.nextInt(9);
            out.println("What is " + x + " x " + y + "?"); if (in.nextInt() == x * y) score += 1; }
        out.println("Score: " + score);"#;
    let [stuck] = graded(solution, &["--answers", "1..81"], [&solution.replace("+= 1", "= 1")]);
    assert_charged(&stuck, "the score should be");
}

#[test]
fn a_verdict_that_ends_a_line_of_numbers_is_not_called_missing() {
    let judge =
        r#"int degrees = in.nextInt() - 273; String state = degrees < 0 ? "solid" : degrees < 100 ? "liquid" : "gas";"#;
    let wrong = judge.replace("< 100", "<= 100") + r#"out.println("At " + degrees + " it counts as " + state);"#;
    let [report] = graded(
        &format!(r#"{judge} out.println("Degrees: " + degrees); out.println("State: " + state);"#),
        &["200", "300", "350", "373", "400"].map(|typed| ["--typed", typed]).concat(),
        [&wrong],
    );
    assert!(report["score"] != 100 && !report.to_string().contains("prints none"), "{report:#}");
}
