//! Names a fact after the words that the solution prints with it, or the variable that holds it.

use indexmap::IndexMap;

use super::lines::tidied;
use crate::engine::source::tokens::{JavaToken, TokenKind, tokens as java_tokens};
use crate::kinds::reference::reading::tokens::tokens;
use crate::kinds::reference::spec::Fact;

const SMALL_WORDS: [&str; 22] = [
    "a", "an", "the", "is", "are", "was", "of", "to", "at", "on", "in", "by", "you", "your", "his", "her", "and", "it",
    "its", "has", "what", "how",
];
const ORDINALS: [&str; 6] = ["first", "second", "third", "fourth", "fifth", "sixth"];
const LONGEST_LABEL: usize = 4;

/// Where a value stands.
pub struct ValueInLine<'a> {
    /// The fixed text on each side of it, up to the next value.
    pub before: &'a str,
    pub after: &'a str,
    pub variable: Option<String>,
    /// What it is called if nothing says more, such as "number".
    pub noun: &'a str,
}

pub struct NamedFact {
    pub name: String,
    /// The words that may tell it from the other facts.
    pub words: Vec<String>,
    pub fact: Fact,
}

pub fn is_telling(word: &str) -> bool {
    !SMALL_WORDS.contains(&word)
}

fn words(text: &str) -> Vec<String> {
    tokens(text).iter().filter_map(|token| token.word().map(String::from)).collect()
}

impl ValueInLine<'_> {
    pub fn name(self, fact: Fact) -> NamedFact {
        let clause = self.before.rsplit(['.', '!', '?', ',', ';']).next().unwrap_or_default();
        let (mut before, after) =
            (words(clause), words(self.after.split(['.', '!', '?', ',', ';']).next().unwrap_or_default()));
        before.pop_if(|word| ["a", "an"].contains(&word.as_str()));
        let is_linked = before.pop_if(|word| ["is", "was", "are"].contains(&word.as_str())).is_some();
        let label = Vec::from_iter(before.iter().skip_while(|word| !is_telling(word)).cloned());
        let is_a_label = is_linked
            || clause.trim_end_matches([' ', '$']).ends_with([':', '='])
            || before.len() == 1 && label.len() == 1;
        let label = Some(label).filter(|label| is_a_label && (1..=LONGEST_LABEL).contains(&label.len()));
        // "The card you picked is" heads a line of two values, and names neither.
        let heads_several = label.as_ref().is_some_and(|label| label.iter().any(|word| word == "you"));
        let variable = self.variable.filter(|name| name.len() > 2 && is_telling(name)).map(|name| words(&name));
        let unit = after.first().filter(|word| self.noun == "number" && word.ends_with('s') && is_telling(word));
        let named = label.filter(|_| !heads_several).or(variable).or(unit.map(|word| vec![word.clone()]));
        let shown = tidied(clause);
        let name = match &named {
            Some(words) => words.join(" "),
            None if before.iter().any(|word| is_telling(word)) => format!("{} after \"{shown}\"", self.noun),
            None => self.noun.to_owned(),
        };
        NamedFact { name, words: named.into_iter().flatten().filter(|word| is_telling(word)).collect(), fact }
    }
}

/// For each value that a statement prints, the words of its variable, if it is no more than one.
pub fn variables(statement: &str) -> Vec<Option<String>> {
    let (mut depth, mut operands) = (0, vec![Vec::<JavaToken>::new()]);
    for token in java_tokens(statement).skip_while(|token| !token.text.starts_with("print")).skip(1) {
        depth -= i32::from([")", "]"].contains(&token.text));
        match token.text {
            "+" | "," if depth == 1 => operands.push(Vec::new()),
            _ if depth == 1 => operands.iter_mut().rev().take(1).for_each(|operand| operand.push(token)),
            _ => {}
        }
        depth += i32::from(["(", "["].contains(&token.text));
        if depth <= 0 {
            break;
        }
    }
    let name = |operand: &Vec<JavaToken>| match &operand[..] {
        [name] if name.kind == TokenKind::Name => Some(spelt_out(name.text)),
        [list, open, _] if open.text == "[" => Some(spelt_out(list.text).trim_end_matches('s').to_owned()),
        _ => None,
    };
    operands
        .iter()
        .filter(|operand| !matches!(&operand[..], [only] if only.kind == TokenKind::Quoted))
        .map(name)
        .collect()
}

/// What a variable holds, going by the last word of the program's own method that gives it its value, as in `c = drawCard()`.
pub fn maker(source: &str, variable: &str) -> Option<String> {
    let all = Vec::from_iter(java_tokens(source));
    let call = all.windows(4).find(|four| [four[0].text, four[1].text, four[3].text] == [variable, "=", "("])?;
    words(&spelt_out(call[2].text))
        .pop()
        .filter(|word| word.len() > 3 && !["random", "between"].contains(&word.as_str()))
}

fn spelt_out(name: &str) -> String {
    let is_a_constant = name.to_uppercase() == name;
    let spaced = name
        .chars()
        .flat_map(|letter| (letter.is_uppercase() && !is_a_constant).then_some(' ').into_iter().chain([letter]));
    words(&String::from_iter(spaced)).join(" ")
}

/// Tells namesakes apart by their order, and gives each fact its id, its item and the cues that are its alone.
pub fn by_id(all: &[NamedFact]) -> IndexMap<String, Fact> {
    let mut facts = IndexMap::new();
    for (index, own) in all.iter().enumerate() {
        let namesakes = |among: &[NamedFact]| among.iter().filter(|other| other.name == own.name).count();
        let nth = namesakes(&all[..index]);
        let name = match ORDINALS.get(nth) {
            _ if namesakes(all) == 1 => own.name.clone(),
            Some(ordinal) => format!("{ordinal} {}", own.name),
            None => format!("{} {}", own.name, nth + 1),
        };
        let stem =
            Vec::from_iter(words(&name).into_iter().filter(|word| is_telling(word) && word != "after")).join("-");
        let id = unused(&facts, if ["", "program"].contains(&stem.as_str()) { "value" } else { &stem });
        let is_its_own = |word: &&String| all.iter().filter(|other| other.words.contains(word)).count() == 1;
        let cues = own.words.iter().filter(|word| is_its_own(word) && own.fact.says.is_empty()).cloned().collect();
        facts.insert(
            id.clone(),
            Fact { name: (name != id.replace('-', " ")).then_some(name), item: id, cues, ..own.fact.clone() },
        );
    }
    facts
}

pub fn unused<T>(taken: &IndexMap<String, T>, name: &str) -> String {
    let numbered = (2..).map(|number| format!("{name}-{number}"));
    [name.to_owned()].into_iter().chain(numbered).find(|name| !taken.contains_key(name)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_named_by_its_label_or_else_its_variable() {
        let found = variables(r#"System.out.println("A " + suits[n / 13] + ", " + 2 * n + " in " + numTries); f(x);"#);
        assert_eq!(found, [Some("suit".to_owned()), None, Some("num tries".to_owned())]);
        assert_eq!(
            ["c", "n"].map(|name| maker("int c = drawCard(), n = r.nextInt(5);", name)),
            [Some("card".into()), None]
        );
        let name = |before, variable: &str| {
            ValueInLine { before, after: "", variable: Some(variable.into()), noun: "number" }
                .name(Fact::default())
                .name
        };
        assert_eq!(
            [name("Done. Wins by luck: ", "total"), name("You get ", "total"), name("You get ", "t")],
            ["wins by luck", "total", "number after \"You get\""]
        );
    }
}
