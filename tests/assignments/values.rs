//! What a program computed is read, however it is formatted or spelt.

use std::fs;

use serde_json::Value;

use crate::common::{grade_all, racecheck};

fn program(statement: &str) -> String {
    let pick = "int pick = new java.util.Random().nextInt(4);";
    format!("public class Draw {{ public static void main(String[] a) {{ {pick} {statement} }} }}")
}

/// On a spec that is drafted from the solution.
fn graded<const N: usize>(solution: &str, students: [&str; N]) -> [Value; N] {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("Draw.java"), program(solution)).unwrap();
    racecheck().current_dir(&folder).args(["spec", "new", "draw", "--from", "Draw.java"]).assert().success();
    let spec = folder.path().join("draw/spec.toml");
    let programs = students.iter().enumerate().map(|(index, own)| (format!("s{index}"), vec![program(own)]));
    let mut reports = grade_all(spec.to_str(), programs).into_iter();
    students.map(|_| reports.next().unwrap().1)
}

#[test]
fn a_number_with_separators_is_one_number() {
    let [plain, short] = graded(
        r#"System.out.printf("Bonus: %,d coins%n", 2000 + 3000 * pick);"#,
        [
            r#"System.out.println((2000 + 3000 * pick) + " coins");"#,
            r#"System.out.println("Bonus: " + (2 + 3 * pick));"#,
        ],
    );
    assert_eq!(plain["score"], 100, "{plain:#}");
    assert!(short["score"] != 100 && short["undecided"] == 0, "{short:#}");
}

#[test]
fn a_typo_in_a_fixed_answer_is_no_fault_of_the_odds() {
    let fortunes = r#"System.out.println(new String[] {"A journey awaits", "Beware of ladders", "Money will find you",
        "Call an old friend"}[pick]);"#;
    let [typo, lost] =
        graded(fortunes, [&fortunes.replace("journey", "journy"), &fortunes.replace("[pick]", "[pick % 3]")]);
    assert!(typo["score"] == 100 && typo.to_string().contains("journy"), "{typo:#}");
    assert!(lost.to_string().contains("fact-odds"), "{lost:#}");
}
