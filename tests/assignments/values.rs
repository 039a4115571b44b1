//! What a program computed is read, however it is formatted or spelt.

use serde_json::Value;

use crate::drafted::graded_on_a_draft;

fn program(statement: &str) -> String {
    let pick = "int pick = new java.util.Random().nextInt(4);";
    format!("public class Draw {{ public static void main(String[] a) {{ {pick} {statement} }} }}")
}

/// On a spec that is drafted from the solution.
fn graded<const N: usize>(solution: &str, students: [&str; N]) -> [Value; N] {
    graded_on_a_draft("Draw", &program(solution), &[], students.map(program))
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
