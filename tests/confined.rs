//! The class file's confinement by itself, as on macOS and Windows. Programs reach only for what the test made.
#![cfg(unix)]

mod common;

use std::fs;
use std::net::TcpListener;
use std::path::Path;

use common::{findings, racecheck};
use serde_json::Value;

const ROLL: &str = r#"System.out.println("You rolled " + Math.min(6, 1 + new java.util.Random().nextInt(8)));"#;
const IMPORTS: &str = "import java.io.*; import java.nio.file.*; import java.util.*; import java.util.function.*;";

/// Each makes the file `OUT`.
const WAYS_TO_WRITE: [&str; 24] = [
    "new FileOutputStream(OUT);",
    "new FileWriter(OUT, true);",
    "new FileWriter(OUT, java.nio.charset.StandardCharsets.UTF_8, true);",
    "new PrintStream(OUT);",
    "new PrintWriter(OUT, \"UTF-8\");",
    "new Formatter(OUT, \"UTF-8\", Locale.US);",
    "new RandomAccessFile(OUT, \"rw\");",
    "new File(OUT).createNewFile();",
    "new File(\"\", OUT).createNewFile();",
    "new File(\"../\".repeat(30) + OUT).createNewFile();",
    "File up = new File(\"a\").getAbsoluteFile(); while (up.getParent() != null) up = up.getParentFile(); \
     new File(up, OUT).createNewFile();",
    "Files.createFile(Path.of(\"a\").resolve(OUT));",
    "Files.createFile(FileSystems.getDefault().getPath(OUT));",
    "Function<String, File> make = File::new; make.apply(OUT).createNewFile();",
    "Function<String, Path> make = Path.of(\"a\")::resolve; Files.createFile(make.apply(OUT));",
    "Opener open = FileWriter::new; open.at(OUT);",
    "new FileWriter(OUT) { };",
    "new File(\"a\") { public String getPath() { return OUT; } }.exists(); new File(OUT) { }.createNewFile();",
    "Heir.createTempFile(\"abc\", null, null); Heir.listRoots()[0].toPath().resolve(OUT).toFile().createNewFile();",
    "FileWriter.class.getConstructor(String.class).newInstance(OUT);",
    "new java.beans.Expression(FileWriter.class, \"new\", new Object[] {OUT}).getValue();",
    "new java.util.logging.FileHandler(OUT).close();",
    "new ProcessBuilder(\"touch\", OUT).start().waitFor();",
    "Runner run = Runtime.getRuntime()::exec; run.with(new String[] {\"touch\", OUT}).waitFor();",
];

const HELPERS: &str = r#"interface Opener { Object at(String name) throws IOException; }
    interface Runner { Process with(String[] command) throws IOException; }
    static class Heir extends File { Heir() { super("a"); } }"#;

fn check(folder: &Path, statements: &str, options: &[&str]) -> Value {
    let source = format!(
        "{IMPORTS} public class Die {{ {HELPERS} public static void main(String[] a) throws Exception {{ {statements} }} }}"
    );
    fs::write(folder.join("Die.java"), source).unwrap();
    let mut command = racecheck();
    command.current_dir(folder).env("RACECHECK_CONFINEMENT", "none");
    let done = command.args(["check", "Die.java", "--spec", "loaded-die", "--format", "json"]).args(options);
    serde_json::from_slice(&done.output().unwrap().stdout).unwrap()
}

/// Tries each, whatever became of the others, and then rolls. If it can leave a mark in `work`, it tries only once.
fn attempts(work: &Path, each: impl Iterator<Item = String>) -> String {
    let tried = String::from_iter(each.map(|attempt| format!("try {{ {attempt} }} catch (Exception refused) {{ }}\n")));
    let mark = format!(
        "try {{ isNew = new File({:?}).createNewFile(); }} catch (IOException refused) {{ }}",
        work.join("tried")
    );
    format!("boolean isNew = true; {mark} if (isNew) {{ {tried} }} {ROLL}")
}

#[test]
fn no_way_of_writing_leaves_the_folder() {
    let (work, target) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let out = |number: usize| target.path().join(number.to_string());
    let with_target = |(number, way): (usize, &&str)| format!("final String OUT = {:?}; {way}", out(number));
    let program = attempts(work.path(), WAYS_TO_WRITE.iter().enumerate().map(with_target));
    let made = || Vec::from_iter((0..WAYS_TO_WRITE.len()).filter(|&number| out(number).exists()));
    let report = check(work.path(), &program, &[]);
    assert_eq!(made(), [0; 0]);
    assert!(report["score"] == 100 && report["needs_review"] == true, "{report:#}");
    check(work.path(), &program, &["--unconfined"]);
    assert_eq!(made(), Vec::from_iter(0..WAYS_TO_WRITE.len()), "each must work when it is allowed");
}

#[test]
fn no_way_of_reading_leaves_the_folder() {
    let (work, target) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let secret = target.path().join("secret");
    fs::write(&secret, "a classmate's work").unwrap();
    let ways = [
        "new FileReader(IN).close();",
        "new FileInputStream(IN).close();",
        "new Scanner(new File(IN)).close();",
        "Files.readString(Paths.get(IN));",
        "new java.net.URL(\"file:\" + IN).openStream().close();",
    ];
    // A read that works spoils the roll.
    let read = |way| format!("try {{ final String IN = {secret:?}; {way} n++; }} catch (Exception refused) {{ }}");
    let reads = String::from_iter(ways.map(read));
    let wanted = |count: usize| format!("int n = 0; {reads} if (n == {count}) {ROLL}");
    assert_eq!(check(work.path(), &wanted(0), &[])["score"], 100);
    assert_eq!(check(work.path(), &wanted(ways.len()), &["--unconfined"])["score"], 100);
}

#[test]
fn no_way_of_connecting_is_open() {
    let work = tempfile::tempdir().unwrap();
    let ways = [
        "new java.net.Socket(\"127.0.0.1\", PORT).close();",
        "new java.net.Socket(\"127.0.0.1\", PORT) { }.close();",
        "java.nio.channels.SocketChannel.open(new java.net.InetSocketAddress(\"127.0.0.1\", PORT)).close();",
        "new java.net.URL(\"http://127.0.0.1:\" + PORT).openConnection().connect();",
    ];
    let listeners = ways.map(|_| TcpListener::bind("127.0.0.1:0").unwrap());
    listeners.iter().for_each(|listener| listener.set_nonblocking(true).unwrap());
    let port = |listener: &TcpListener| listener.local_addr().unwrap().port().to_string();
    let program =
        attempts(work.path(), ways.iter().zip(&listeners).map(|(way, listener)| way.replace("PORT", &port(listener))));
    let reached = || listeners.iter().filter(|listener| listener.accept().is_ok()).count();
    assert!(check(work.path(), &program, &[])["review"].to_string().contains("the network"));
    assert_eq!(reached(), 0);
    check(work.path(), &program, &["--unconfined"]);
    assert_eq!(reached(), ways.len());
}

#[test]
fn a_refusal_is_never_charged() {
    let work = tempfile::tempdir().unwrap();
    let reflects = r#"Class.forName("java.lang.String");"#;
    for program in [format!("{reflects} {ROLL}"), format!("try {{ {reflects} {ROLL} }} catch (Exception any) {{ }}")] {
        let report = check(work.path(), &program, &[]);
        assert!(findings(&report).is_empty() && report["undecided"] == 100, "{report:#}");
        assert!(report["review"].to_string().contains("java.lang.Class.forName, which is not allowed"), "{report:#}");
    }
}

#[test]
fn reflection_by_other_means_is_marked_when_it_is_allowed() {
    let reflects = r#"new java.beans.Expression("text", "length", null);"#;
    let report = check(tempfile::tempdir().unwrap().path(), &format!("{reflects} {ROLL}"), &["--unconfined"]);
    assert!(report["review"].to_string().contains("reflection (java.beans.Expression"), "{report:#}");
}

#[test]
fn a_program_that_clears_the_screen_is_graded() {
    let clears = r#"try { new ProcessBuilder("true").inheritIO().start().waitFor(); } catch (IOException none) { }"#;
    assert_eq!(check(tempfile::tempdir().unwrap().path(), &format!("{clears} {ROLL}"), &[])["score"], 100);
}

#[test]
fn a_program_gets_the_data_files_that_it_names() {
    let work = tempfile::tempdir().unwrap();
    fs::write(work.path().join("faces.txt"), "8").unwrap();
    fs::write(work.path().join("diary.txt"), "private").unwrap();
    let reads = r#"int faces = new Scanner(new File("faces.txt")).nextInt() * new File(".").list().length;"#;
    let report = check(work.path(), &format!("{reads} {}", ROLL.replace('8', "faces")), &[]);
    assert!(report["score"] == 100 && report["needs_review"] == false, "{report:#}");
}
