//! Names that the compiler does not know: missing imports, needless ones, and slips of spelling.

use std::sync::LazyLock;

use regex::Regex;

use super::ErrorSite;
use crate::engine::source::near_name;
use crate::engine::source::tokens::{JavaToken, TokenKind, tokens};
use crate::repair::edit::line_end;
use crate::repair::revision::Patch;

/// The classes that first-year programs import.
const PACKAGES: [(&str, &str); 7] = [
    (
        "java.util",
        "Random Scanner Arrays ArrayList List Map HashMap Set HashSet Collections LinkedList Locale SplittableRandom InputMismatchException",
    ),
    ("java.security", "SecureRandom"),
    ("java.util.concurrent", "ThreadLocalRandom TimeUnit"),
    ("java.util.stream", "IntStream Collectors Stream"),
    ("java.io", "IOException BufferedReader InputStreamReader PrintWriter PrintStream"),
    ("java.text", "DecimalFormat NumberFormat"),
    ("javax.swing", "JOptionPane"),
];
const WELL_KNOWN: &str = "System String StringBuilder Math Thread Integer out in print println printf random nextInt nextDouble \
    nextLine length equals equalsIgnoreCase append repeat sleep exit max min abs fill charAt toString parseInt int double char \
    boolean void true false null if else while for do switch case default break return new public private static final class import";
/// Each spelling costs a compile, so only the nearest few are tried.
const MOST_SPELLINGS: usize = 3;

static UNKNOWN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"symbol: +\w+ ([\w$]+)|^package ([\w$]+)").expect("the pattern is valid"));

pub fn mends(site: &ErrorSite) -> Vec<Patch> {
    if site.on_line().next().is_some_and(|first| first.text == "import") && !site.error.code.contains("expected") {
        return import_line(site);
    } else if site.error.code.contains("unreported.exception") {
        return declared_exception(site).into_iter().collect();
    }
    let unknown = UNKNOWN.captures(&site.error.message).and_then(|found| found.get(1).or(found.get(2)));
    match unknown.map(|name| name.as_str()) {
        Some(name) => imported(site, name).into_iter().chain(respelt(site, name, near_name)).collect(),
        None => {
            let names = site.on_line().filter(|token| {
                token.kind == TokenKind::Name && token.text.starts_with(char::is_uppercase)
                    || token.start == site.offset
            });
            names.flat_map(|name| respelt(site, name.text, str::eq_ignore_ascii_case)).take(MOST_SPELLINGS).collect()
        }
    }
}

fn classes() -> impl Iterator<Item = (&'static str, &'static str)> {
    PACKAGES.iter().flat_map(|(package, classes)| classes.split(' ').map(move |class| (*package, class)))
}

fn imported(site: &ErrorSite, name: &str) -> Option<Patch> {
    let (package, _) = classes().find(|(_, class)| *class == name)?;
    let line = format!("import {package}.{name};");
    let edit = match site.tokens.iter().rfind(|token| matches!(token.text, "import" | "package")) {
        Some(last) => site.edit(line_end(site.text, last.start)..line_end(site.text, last.start), format!("\n{line}")),
        None => site.edit(0..0, line + "\n"),
    };
    Some(Patch::new(format!("Import {package}.{name}."), [edit]))
}

/// An import that this JDK lacks is either needless or misspelt.
fn import_line(site: &ErrorSite) -> Vec<Patch> {
    let line: Vec<&JavaToken> = site.on_line().collect();
    let Some(end) =
        line.iter().position(|token| token.text == ";" && token.start >= site.offset).filter(|end| *end > 1)
    else {
        return Vec::new();
    };
    let first = line[..end].iter().rfind(|token| token.text == "import").unwrap_or(&line[0]);
    let (range, path) = (first.start..line[end].end(), site.text[first.end()..line[end].start].trim());
    let whole = if site.text[site.line()].trim().len() == range.len() {
        site.line().start..(site.line().end + 1).min(site.text.len())
    } else {
        range.clone()
    };
    let removal = Patch::new(format!("Remove the import of {path}, which this JDK lacks."), [site.edit(whole, "")]);
    let meant = classes()
        .map(|(package, class)| (format!("{package}.{class}"), class))
        .find(|(_, class)| class.eq_ignore_ascii_case(line[end - 1].text));
    let package = PACKAGES.iter().map(|(package, _)| format!("{package}.*")).find(|all| near_name(all, path));
    let right = meant.map(|(path, _)| path).or(package);
    let respelt = right.map(|right| {
        Patch::new(format!("Import {right}, not {path}."), [site.edit(range, format!("import {right};"))])
    });
    respelt.into_iter().chain([removal]).collect()
}

/// Writes a known name in place of one that is `alike`: where the compiler stopped, or else everywhere.
fn respelt(site: &ErrorSite, name: &str, alike: fn(&str, &str) -> bool) -> Vec<Patch> {
    let own = site
        .files
        .iter()
        .flat_map(|file| tokens(&file.text))
        .filter(|token| token.kind == TokenKind::Name)
        .map(|token| token.text);
    let known: indexmap::IndexSet<&str> =
        own.chain(WELL_KNOWN.split(' ')).chain(classes().map(|(_, class)| class)).collect();
    let mut spellings: Vec<&str> = known.into_iter().filter(|known| *known != name && alike(known, name)).collect();
    spellings.sort_by_key(|known| strsim::osa_distance(&known.to_lowercase(), &name.to_lowercase()));
    let here = site.on_line().filter(|token| token.text == name).min_by_key(|token| token.start.abs_diff(site.offset));
    let mentions: Vec<&JavaToken> = site.tokens.iter().filter(|token| token.text == name).collect();
    let places = [mentions.clone()].into_iter().chain(here.filter(|_| mentions.len() > 1).map(|here| vec![here]));
    let patch = |spelling: &str, places: &[&JavaToken]| {
        Patch::new(
            format!("Write {spelling}, not {name}."),
            places.iter().map(|token| site.edit(token.start..token.end(), spelling)),
        )
    };
    places
        .rev()
        .flat_map(|places| {
            spellings.iter().take(MOST_SPELLINGS).map(|spelling| patch(spelling, &places)).collect::<Vec<_>>()
        })
        .collect()
}

/// Adds `throws` to the method around the call, as `Thread.sleep` asks for.
fn declared_exception(site: &ErrorSite) -> Option<Patch> {
    let exception = site.error.message.split([' ', ';']).nth(2)?.trim_start_matches("java.lang.");
    let code = crate::repair::ast::Ast::parse(site.files.to_vec())?;
    let method =
        code.routines().filter(|method| method.file() == site.file && method.range().contains(&site.offset)).last()?;
    let edit = match method.children().find(|part| part.is("throws")) {
        Some(list) => list.suffix(format!(", {exception}")),
        None => method.get("parameters")?.suffix(format!(" throws {exception}")),
    };
    Some(Patch::new(format!("Declare that {} may throw {exception}.", method.word("name")), [edit]))
}
