//! Blackboard: a receipt for each attempt, and its files beside it under the same stamp.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use jiff::civil::DateTime;
use regex::Regex;

use super::roster::Roster;
use crate::course::files::{self, AttemptFiles, Files, ListedFile};
use crate::course::student::StudentAttempt;

const MAX_RECEIPT_BYTES: u64 = 1 << 20;
const NO_WORDS: [&str; 2] = ["There is no student submission text", "There are no student comments"];

/// The word before the stamp is `attempt` in the site's language.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?<owner>.+?_.+?)_[^_]+_(?<stamp>[0-9]{4}(?:-[0-9]{2}){5})(?:\.txt|_(?<file>.+))$").unwrap()
});
static FIRST_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[^:：]*[:：]\s*(?<name>.*?)\s*[(（](?<user>[^()（）]+)[)）]\s*$").unwrap());

#[derive(Default)]
struct BlackboardUpload {
    receipt: Option<Receipt>,
    files: Vec<(ListedFile, String)>,
}

#[derive(Default)]
struct Receipt {
    user: String,
    name: String,
    /// Each file's original name, and its name in the download.
    files: Vec<(String, String)>,
    /// The typed submission and the comment.
    words: Vec<String>,
}

pub fn read(listed: &[ListedFile], files: &Files) -> Option<Roster> {
    let mut roster = Roster::default();
    // By time, then by `<assignment>_<user>`.
    let mut attempts: BTreeMap<(DateTime, String), BlackboardUpload> = BTreeMap::new();
    let mut unstamped = HashMap::new();
    for file in listed.iter().filter(|file| !file.is_folder()) {
        let Some((key, saved_as)) = stamped(&file.path) else {
            unstamped.insert(file.file_name(), file);
            continue;
        };
        roster.claimed.insert(file.index);
        let found = attempts.entry(key).or_default();
        match saved_as {
            Some(saved_as) => found.files.push((file.clone(), saved_as)),
            None => found.receipt = files.read(file.index, MAX_RECEIPT_BYTES).ok().map(|bytes| receipt(&bytes)),
        }
    }
    let title = |((_, owner), found): (&(DateTime, String), &BlackboardUpload)| {
        Some(owner.strip_suffix(&found.receipt.as_ref()?.user)?.strip_suffix('_')?.to_owned())
    };
    roster.assignments = attempts.iter().filter_map(title).collect();
    // In any language, the words for "there is no comment" are those that most receipts have.
    let mut receipts: HashMap<String, usize> = HashMap::new();
    let all_words = attempts.values().filter_map(|found| found.receipt.as_ref()).flat_map(|receipt| &receipt.words);
    all_words.for_each(|words| *receipts.entry(words.clone()).or_default() += 1);
    let most = (attempts.len() / 2).max(1);
    let is_stock = |words: &String| receipts[words] > most || NO_WORDS.iter().any(|stock| words.starts_with(stock));

    for ((submitted, owner), mut found) in attempts {
        let receipt = found.receipt.unwrap_or_default();
        let mut attempt = StudentAttempt { submitted: Some(submitted), ..StudentAttempt::default() };
        let (promised, mut missing) = (receipt.files.len(), Vec::new());
        for (original, stored) in receipt.files {
            if let Some((_, saved_as)) = found.files.iter_mut().find(|(file, _)| file.file_name() == stored) {
                *saved_as = original;
            } else if let Some(file) = unstamped.remove(stored.as_str()) {
                roster.claimed.insert(file.index);
                found.files.push((file.clone(), original));
            } else {
                missing.push(original);
            }
        }
        // Unzipping may respell a name, so a file is missing only if there are fewer than the receipt lists.
        if found.files.len() < promised {
            attempt.doubts.push(format!("The receipt lists {}, which the download lacks.", missing.join(", ")));
        }
        attempt.handed = AttemptFiles::of(found.files.iter().map(|(file, saved_as)| file.renamed(saved_as)));
        attempt.comment = Vec::from_iter(receipt.words.into_iter().filter(|words| !is_stock(words))).join("\n");
        let user = if receipt.user.is_empty() { user_in(&owner, &roster.assignments) } else { receipt.user };
        roster.student(&user, &receipt.name).attempts.push(attempt);
    }
    roster.if_most_of(listed)
}

/// The attempt that a path names and, unless it is the receipt, the student's own name for the file.
/// The stamp may be on a folder, where an attached zip was unpacked.
fn stamped(path: &str) -> Option<((DateTime, String), Option<String>)> {
    let parts: Vec<&str> = path.split('/').collect();
    parts.iter().enumerate().find_map(|(depth, part)| {
        let name = NAME.captures(part).filter(|_| !part.starts_with("gradebook_"))?;
        let submitted = DateTime::strptime("%Y-%m-%d-%H-%M-%S", &name["stamp"]).ok()?;
        let saved_as = name.name("file").map(|file| [&[file.as_str()], &parts[depth + 1..]].concat().join("/"));
        Some(((submitted, name["owner"].to_owned()), saved_as))
    })
}

/// Labels are localised, so only the layout is used: the first line, and the indented lines at the very end,
/// which a student's comment cannot reach.
fn receipt(bytes: &[u8]) -> Receipt {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let mut receipt = Receipt::default();
    if let Some(line) = text.lines().next().and_then(|line| FIRST_LINE.captures(line)) {
        (receipt.name, receipt.user) = (line["name"].to_owned(), line["user"].trim().to_owned());
    }
    let last_section = text.lines().rev().take_while(|line| line.is_empty() || line.starts_with(['\t', ' ']));
    let values: Vec<&str> = last_section.filter_map(|line| Some(line.split_once([':', '：'])?.1.trim())).collect();
    receipt.files = values.chunks_exact(2).rev().map(|pair| (pair[1].to_owned(), pair[0].to_owned())).collect();
    receipt.words = sections(&text);
    receipt
}

/// The text under each heading but the last, which lists the files. A heading follows an empty line.
fn sections(text: &str) -> Vec<String> {
    let lines: Vec<&str> = text.lines().map(str::trim_end).collect();
    let is_heading = |at: &usize| lines[at - 1].is_empty() && lines[*at].ends_with([':', '：']);
    let headings = Vec::from_iter((1..lines.len()).filter(is_heading));
    // Any other line that looks like a heading is the student's own.
    let bounds = match headings[..] {
        [first, second, .., last] => vec![first, second, last],
        _ => headings,
    };
    let texts = bounds.windows(2).map(|pair| files::words_of(&lines[pair[0] + 1..pair[1]].join("\n")));
    texts.filter(|text| !text.is_empty()).collect()
}

/// The user name when no receipt gives it.
fn user_in(owner: &str, assignments: &BTreeSet<String>) -> String {
    let after_title = assignments.iter().rev().find_map(|title| owner.strip_prefix(title)?.strip_prefix('_'));
    after_title.or_else(|| Some(owner.split_once('_')?.1)).unwrap_or(owner).to_owned()
}
