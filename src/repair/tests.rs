//! Slips and mends, on small programs. tests/reports/fixes.rs has the whole way from a report to a fix.

use super::ast::Ast;
use super::slips::{self, Topic};
use super::*;
use crate::kinds::Spec;

fn file(text: &str) -> Vec<SourceFile> {
    vec![SourceFile { name: "A.java".into(), saved_as: "A.java".into(), text: text.into() }]
}

/// A method's body without each of the slips in it.
fn without_slips(body: &str) -> Vec<String> {
    let (head, tail) = ("class A { void m(int n, int k) { ", " } }");
    let code = Ast::parse(file(&[head, body, tail].concat())).unwrap();
    let found = slips::find(&code.routines().collect::<Vec<_>>(), Topic::Any);
    let mended = found.iter().map(|slip| Revision::of(&code.files).patched(&slip.patch).files.remove(0).text);
    mended.map(|text| text[head.len()..text.len() - tail.len()].to_owned()).collect()
}

#[test]
fn each_classic_slip_is_found_with_its_edit() {
    for (slip, right) in [
        ("n = (int) Math.random() * 6 + 1;", "n = (int) (Math.random() * 6) + 1;"),
        ("while (n < 9); { n++; }", "while (n < 9) { n++; }"),
        ("if (n >= 1 || n <= 5) k++;", "if (n >= 1 && n <= 5) k++;"),
        ("if (n == 1 && n == 2) k++;", "if (n == 1 || n == 2) k++;"),
        ("while (n != k || n != 7) n++;", "while (n != k && n != 7) n++;"),
        ("while (n < 70 || k < 70) n++;", "while (n < 70 && k < 70) n++;"),
        ("while (n < 70 || k < 70 && n != 9) n++;", "while (n < 70 && k < 70 && n != 9) n++;"),
        ("switch (n) { case 1: k++; case 2: k--; }", "switch (n) { case 1: k++; break; case 2: k--; }"),
        ("if (Math.random() < 1 / 4) k++;", "if (Math.random() < 1.0 / 4) k++;"),
        ("double mean = n / k;", "double mean = (double) n / k;"),
        ("n = n^2 + k^2;", "n = n * n + k * k;"),
        ("n =- 2;", "n -= 2;"),
        ("System.out.print(n);", "System.out.println(n);"),
        ("n = (int) Math.round(Math.random() * 5);", "n = (int) Math.floor(Math.random() * 6);"),
    ] {
        assert_eq!(without_slips(slip), [right]);
    }
}

#[test]
fn code_that_only_looks_like_a_slip_is_left_alone() {
    for innocent in [
        "n = (int) (Math.random() * 6);",
        "while (n++ < 9); k = n;",
        "if (n < 1 || n > 5) k++;",
        "switch (n) { case 1: case 2: k--; break; default: return; }",
        "switch (n) { case 1: if (k > 0) break; else { k++; if (k > 0) break; } case 2: k--; }",
        "int half = n / 2;",
        "n = -2;",
        "System.out.print(n + \"\\n\");",
    ] {
        assert_eq!(without_slips(innocent), [""; 0], "{innocent}");
    }
}

const SOUND: &str = "\
import java.util.Random;

public class A {
    public static void main(String[] args) throws InterruptedException {
        Random dice = new Random();
        int total = 0;
        for (int roll = 0; roll < 3; roll++) {
            total += dice.nextInt(6);
        }
        Thread.sleep(1);
        System.out.println(\"Total: \" + total); // é 🐢
        if (total > 9) {
            System.out.println(\"High\");
        }
    }
}
";

#[test]
fn small_compile_errors_are_mended_back_to_what_was_meant() {
    let spec = Spec::load(Spec::DEFAULT).unwrap();
    let grader = Grader::new(&spec).unwrap();
    let mended = |edits: &[(&str, &str)]| {
        let broken = edits.iter().fold(SOUND.to_owned(), |text, (old, new)| text.replacen(old, new, 1));
        assert_ne!(broken, SOUND);
        mending::mend(&grader, &file(&broken)).unwrap().map(|mut revision| revision.files.remove(0).text)
    };
    let slips = [
        ("total = 0;", "total = 0"),
        ("\"High\");", "\"High\")"),
        ("nextInt(6);\n        }\n", "nextInt(6);\n"),
        ("    }\n}\n", "    }\n"),
        ("    }\n}\n", "    }\n}\n}\n"),
        ("> 9) {", "> 9)"),
        ("nextInt(6)", "nextInt(6"),
        ("\"High\"", "\"High"),
        ("\"High\"", "“High”"),
        ("total +=", "Total +="),
        ("System.out", "system.out"),
        ("nextInt", "nextint"),
        ("String[]", "string[]"),
        ("public class", "Public class"),
        ("util.Random", "util.random"),
        ("import java.util.Random;\n", ""),
        ("Random;\n", "Random;\nimport javafx.scene.Node;\n"),
        (" throws InterruptedException", ""),
    ];
    for slip in slips {
        assert_eq!(mended(&[slip]).as_deref(), Some(SOUND), "{slip:?}");
    }
    assert_eq!(mended(&[slips[0], slips[3], slips[9], slips[15]]).as_deref(), Some(SOUND));
    assert_eq!(mended(&[("dice.nextInt(6)", "rollTheDice()")]), None, "a missing method is no small slip");
}
