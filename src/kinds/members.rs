//! Members that a spec requires by their signature.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;

use crate::core::{SourceFile, Urgency};
use crate::engine::source::tokens::tokens;
use crate::engine::source::{ClassFacts, Facts, MethodFacts, near_name};
use crate::engine::verdict::{Claim, Rule};

pub static RULES: &[&Rule] = &[&MEMBER_MISSING];

pub static MEMBER_MISSING: Rule = Rule {
    id: "member-missing",
    urgency: Urgency::Compiling,
    about: "A class lacks a constructor or method of `[members]`, or declares it with other types. If a driver needs \
        it, it costs the items that then go wrong.",
    hint: "The name, the types and their order must be just as the assignment gives them. Capitals count.",
};

/// By class, its signatures.
pub type RequiredMembers = IndexMap<String, Vec<String>>;

/// Such as `static int roll(int, int)`, or `Die(int)` for a constructor.
#[derive(Debug, PartialEq)]
pub struct Signature {
    is_static: bool,
    /// Empty for a constructor.
    returns: String,
    name: String,
    parameters: Vec<String>,
}

pub struct MissingMember {
    pub claim: Claim,
    /// Whether the class declares a method of that name with other types.
    pub is_mistyped: bool,
    class: String,
    signature: Signature,
}

impl Signature {
    /// `public` and the parameters' names may be written, and are not required.
    pub fn parse(text: &str) -> Option<Signature> {
        static FORM: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^\s*(?:public\s+)?(static\s+)?(?:(\S.*?)\s+)?(\w+)\s*\((.*)\)\s*;?\s*$").expect("it is valid")
        });
        let (parts, mut depth) = (FORM.captures(text)?, 0);
        let parameters = parts[4].split(|letter| {
            depth += i32::from(letter == '<') - i32::from(letter == '>');
            letter == ',' && depth == 0
        });
        let type_of = |parameter: &str| {
            let named = parameter.rsplit_once(' ').filter(|(_, name)| name.chars().all(char::is_alphanumeric));
            named.map_or(parameter, |(own, _)| own).trim().to_owned()
        };
        Some(Signature {
            is_static: parts.get(1).is_some(),
            returns: parts.get(2).map_or("", |returns| returns.as_str()).to_owned(),
            name: parts[3].to_owned(),
            parameters: parameters.map(str::trim).filter(|parameter| !parameter.is_empty()).map(type_of).collect(),
        })
    }

    pub fn of(method: &MethodFacts) -> Signature {
        let (returns, name, parameters) = (method.returns.clone(), method.name.clone(), method.parameters.clone());
        Signature { is_static: method.modifiers.is_static, returns, name, parameters }
    }

    pub fn text(&self) -> String {
        self.written(&self.parameters)
    }

    fn written(&self, parameters: &[String]) -> String {
        let start = format!("{}{}", if self.is_static { "static " } else { "" }, self.returns);
        format!("{} {}({})", start.trim(), self.name, parameters.join(", ")).trim().to_owned()
    }

    /// A declaration that compiles, and does nothing.
    pub fn stub(&self, remark: &str) -> String {
        let named = self.parameters.iter().zip('a'..).map(|(own, name)| format!("{own} {name}"));
        let result = match self.returns.as_str() {
            "" | "void" => "",
            "boolean" => "return false; ",
            "int" | "long" | "short" | "byte" | "char" | "float" | "double" => "return 0; ",
            "String" => "return \"\"; ",
            _ => "return null; ",
        };
        format!("public {} {{ {remark}{result}}}", self.written(&Vec::from_iter(named)))
    }

    fn is_met_by(&self, method: &MethodFacts) -> bool {
        // A type may be written with its package, and with or without what it holds.
        let bare = |name: &String| {
            let outer = name.split('<').next().unwrap_or_default().replace("...", "[]").replace(' ', "");
            outer.rsplit('.').next().unwrap_or_default().to_owned()
        };
        method.name == self.name
            && !method.modifiers.is_private
            && (method.modifiers.is_static || !self.is_static)
            && bare(&method.returns) == bare(&self.returns)
            && method.parameters.iter().map(bare).eq(self.parameters.iter().map(bare))
    }
}

pub fn missing(required: &RequiredMembers, facts: &Facts) -> Vec<MissingMember> {
    let all = required
        .iter()
        .flat_map(|(class, all)| all.iter().filter_map(move |text| Some((class, Signature::parse(text)?))));
    let lack = |(name, signature): (&String, Signature)| {
        let class = facts.classes().find(|class| class.name == *name);
        let mut declared = class.iter().flat_map(|class| class.methods.iter().chain(&class.constructors));
        let is_mistyped =
            declared.any(|own| own.name == signature.name && own.parameters.len() == signature.parameters.len());
        let claim = match class {
            Some(class) => lack_in(class, &signature, facts)?,
            None => MEMBER_MISSING
                .claim(facts.witness(), format!("There is no class {name}, which needs `{}`", signature.text())),
        };
        Some(MissingMember { claim, is_mistyped, class: name.clone(), signature })
    };
    all.filter_map(lack).collect()
}

fn lack_in(class: &ClassFacts, wanted: &Signature, facts: &Facts) -> Option<Claim> {
    let is_a_constructor = wanted.returns.is_empty();
    let own = if is_a_constructor { &class.constructors } else { &class.methods };
    let is_implied = is_a_constructor && own.is_empty() && wanted.parameters.is_empty();
    if is_implied || own.iter().any(|method| wanted.is_met_by(method)) {
        return None;
    }
    let message = format!("{} needs `{}`", class.name, wanted.text());
    let alike = own.iter().chain(&class.methods).find(|method| near_name(&wanted.name, &method.name));
    Some(match alike {
        Some(alike) => {
            let private = if alike.modifiers.is_private { "private " } else { "" };
            let message = format!("{message}; yours is `{private}{}`", Signature::of(alike).text());
            MEMBER_MISSING.claim(facts.witness(), message).at(alike.place.clone())
        }
        None => MEMBER_MISSING.claim(facts.witness(), message).near(class.place.clone()),
    })
}

/// A copy in which each missing member does nothing, so that the others can be run. Every line keeps its number.
pub fn stubbed(files: &[SourceFile], missing: &[MissingMember]) -> Vec<SourceFile> {
    let mut files = files.to_vec();
    for (file, MissingMember { class, signature, .. }) in
        (0..files.len()).flat_map(|file| missing.iter().map(move |one| (file, one)))
    {
        let text = &mut files[file].text;
        let all = Vec::from_iter(tokens(text));
        let Some(start) = all.windows(2).position(|pair| pair[0].text == "class" && pair[1].text == class) else {
            continue;
        };
        let Some(body) = all[start..].iter().find(|token| token.text == "{").map(|brace| brace.end()) else { continue };
        // A namesake with other types would clash with the stub, so it and its uses take another name.
        let namesakes = all.iter().filter(|token| token.text == signature.name && signature.name != *class);
        let mut edits = Vec::from_iter(namesakes.map(|token| (token.end(), "$".to_owned())));
        edits.push((body, signature.stub("")));
        edits.sort();
        edits.iter().rev().for_each(|(at, inserted)| text.insert_str(*at, inserted));
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_may_be_copied_from_the_code() {
        let read = |text| Signature::parse(text).map(|signature| signature.text());
        assert_eq!(
            read("public static int[] deal(Map<A, B> deck, int n);").unwrap(),
            "static int[] deal(Map<A, B>, int)"
        );
        assert_eq!(read(" Die( int )").unwrap(), "Die(int)");
        assert_eq!(read("throwDie"), None);
    }
}
