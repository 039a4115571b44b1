//! Names, modifiers, and which member does the work.

use super::Case;
use crate::repair::code::Node;
use crate::repair::edit::{Draft, Edit, Patch};

/// Gives a class, method or constant the assignment's name, wherever it is used.
pub fn renamed(case: &Case) -> Option<Draft> {
    let finding = case.finding;
    let (new, old) = match finding.rule.as_str() {
        "class-name" | "method-name" | "constant-name" => (finding.expected.as_deref()?, finding.actual.as_deref()?),
        "constant-missing" => {
            let stand_in = case.here.iter().find(|node| node.is("variable_declarator"))?;
            (case.spec.class.as_ref()?.track_constant.as_deref()?, stand_in.word("name"))
        }
        _ => return None,
    };
    let is_mention = |node: &Node| matches!(node.kind(), "identifier" | "type_identifier") && node.text() == old;
    let mut words = format!("Rename {old} to {new}.");
    let mut files =
        Patch::new("", case.code.nodes().filter(is_mention).map(|name| name.replace(new))).apply(&case.code.files);
    if let Some(file) = files.iter_mut().find(|file| file.name == format!("{old}.java")) {
        file.name = format!("{new}.java");
        words = format!("Rename {old} to {new}, and call its file {}.", file.name);
    }
    Some(Draft { files, words: vec![words] })
}

pub fn declarations(case: &Case) -> Vec<Patch> {
    let declared = case.here.iter().copied().find(|node| node.is("variable_declarator"));
    let patch = match case.finding.rule.as_str() {
        "constant-not-static" | "constant-not-final" => {
            return declared.map(|found| constant(case, found)).unwrap_or_default();
        }
        "constant-value" => {
            declared.and_then(|found| Some(Patch::change(found.get("value")?, case.finding.expected.clone()?)))
        }
        "main-not-static" => case
            .code
            .main()
            .and_then(|main| Some(Patch::new("Make main static.", [main.get("type")?.prefix("static ")]))),
        "no-instance" => instance(case),
        "constructor-missing" => constructor(case),
        "race-outside-constructor" => race_to_constructor(case),
        "banner-outside-constructor" => banner_to_constructor(case),
        "while-missing" => case.race.as_ref().and_then(|race| as_while(race.round?)),
        "package-line" => {
            Some(Patch::new("Remove the package line.", case.code.all("package_declaration").map(Node::remove)))
        }
        _ => None,
    };
    patch.into_iter().collect()
}

fn constant(case: &Case, shown: Node) -> Vec<Patch> {
    let wanted = case.spec.class.as_ref().and_then(|class| class.track_constant.as_deref());
    let declared = case
        .here
        .iter()
        .copied()
        .find(|node| node.is("variable_declarator") && Some(node.word("name")) == wanted)
        .unwrap_or(shown);
    let Some((declaration, kind)) = declared.parent().and_then(|parent| Some((parent, parent.get("type")?))) else {
        return Vec::new();
    };
    let (name, writes) = (declared.word("name"), declared.writes());
    let words = format!("Declare {name} as static and final.");
    let value = declared.get("value").or_else(|| writes.first()?.get("right")).map_or("", Node::text);
    let removals = writes.iter().filter_map(|write| write.statement()).map(Node::remove);
    let alone = format!("private static final {} {name} = {value};", kind.text());
    let others: Vec<&str> = declaration
        .children()
        .filter(|other| other.role() == "declarator" && *other != declared)
        .map(Node::text)
        .collect();
    if declared.is_field() && others.is_empty() {
        let missing: String = ["static", "final"]
            .iter()
            .filter(|word| !declaration.has_modifier(word))
            .map(|word| format!("{word} "))
            .collect();
        let before = declaration.downwards().find(|word| word.text() == "final").unwrap_or(kind);
        let first_value = declared.get("value").is_none().then(|| declared.suffix(format!(" = {value}")));
        return vec![Patch::new(words, removals.chain([before.prefix(missing)]).chain(first_value))];
    }
    let rest = match others[..] {
        [] => declaration.remove(),
        _ => declaration.splice(kind.range().end..declaration.range().end, format!(" {};", others.join(", "))),
    };
    let field = declared.class().and_then(|class| class.get("body")).map(|body| first_member(body, &alone));
    vec![Patch::new(words, removals.chain([rest]).chain(field))]
}

/// Adds a member at the top of a class.
pub fn first_member(body: Node, code: &str) -> Edit {
    let start = body.range().start + 1;
    body.splice(start..start, body.child().unwrap_or(body).laid_out(&format!("\n{code}")))
}

fn race_class<'a>(case: &Case<'a>) -> Option<Node<'a>> {
    let wanted = case.spec.class.as_ref().map(|class| class.name.as_str());
    case.code
        .all("class_declaration")
        .find(|class| Some(class.word("name")) == wanted)
        .or_else(|| case.code.main()?.class())
}

fn own_constructor<'a>(case: &Case<'a>) -> Option<Node<'a>> {
    race_class(case)?.all("constructor_declaration").find(|found| found.parameters().is_empty())?.get("body")
}

fn instance(case: &Case) -> Option<Patch> {
    let (name, body) = (race_class(case)?.word("name"), case.code.main()?.get("body")?);
    let unset = body.all("variable_declarator").find(|declared| {
        declared.get("value").is_none() && declared.parent().is_some_and(|line| line.word("type") == name)
    });
    let edit = unset
        .map_or_else(|| body.append(&format!("new {name}();")), |declared| declared.suffix(format!(" = new {name}()")));
    Some(Patch::new(format!("Create a {name} in main."), [edit]))
}

/// Turns a method that is named like the class into its constructor.
fn constructor(case: &Case) -> Option<Patch> {
    let name = race_class(case)?.word("name");
    let lookalike =
        case.code.all("method_declaration").find(|method| method.word("name").eq_ignore_ascii_case(name))?;
    let header = lookalike.splice(lookalike.get("type")?.range().start..lookalike.get("name")?.range().end, name);
    let calls = case.code.all("method_invocation").filter(|call| call.callee() == Some(lookalike));
    let edits = calls.filter_map(|call| match call.get("object") {
        Some(object) => without_call(call, object),
        None => Some(call.replace(format!("new {name}()"))),
    });
    let is_static = lookalike
        .downwards()
        .find(|word| word.text() == "static" && word.precedes(lookalike.get("type").unwrap_or(lookalike)));
    Some(Patch::new(
        "Remove the return type, so that it is a constructor.",
        edits.chain([header]).chain(is_static.map(Node::remove)),
    ))
}

/// Drops a call on an object, but not the object's creation.
fn without_call(call: Node, object: Node) -> Option<Edit> {
    Some(if object.is("object_creation_expression") { call.replace(object.text()) } else { call.statement()?.remove() })
}

fn race_to_constructor(case: &Case) -> Option<Patch> {
    let (body, main) = (own_constructor(case)?, case.code.main()?.get("body")?);
    let statements = main.statements();
    let creation =
        statements.iter().position(|statement| statement.downwards().any(|call| call.callee() == body.parent()))?;
    let words = "Run the race from the constructor.";
    if let Some(call) = statements[creation]
        .all("method_invocation")
        .find(|call| call.get("object").is_some_and(|object| object.is("object_creation_expression")))
    {
        let own = &call.text()[call.word("object").len()..];
        return Some(Patch::new(
            words,
            [
                without_call(call, call.get("object")?)?,
                body.append(&format!("{};", own.trim_start().trim_start_matches('.'))),
            ],
        ));
    }
    let object = statements[creation].all("variable_declarator").next().map_or("", |declared| declared.word("name"));
    let (after, last) = (statements[creation].range().end, statements.last()?.range().end);
    // The comments between the statements go with them.
    let indent = crate::repair::edit::indentation(main.source(), statements[creation].range().start);
    let lines = main.source()[after..last].lines().map(|line| line.strip_prefix(indent).unwrap_or(line));
    let moved = lines.collect::<Vec<_>>().join("\n");
    let on_object = regex::Regex::new(&format!(r"\b{}\.", regex::escape(object))).ok().filter(|_| !object.is_empty());
    let moved = on_object.map_or(moved.clone(), |pattern| pattern.replace_all(&moved, "").into_owned());
    (after < last).then(|| Patch::new(words, [main.splice(after..last, ""), body.append(moved.trim())]))
}

fn banner_to_constructor(case: &Case) -> Option<Patch> {
    let (body, first) = (own_constructor(case)?, case.here.iter().find_map(|node| node.statement())?);
    let prints = |statement: &Node| statement.child().is_some_and(Node::is_print);
    let banner: Vec<Node> = std::iter::once(first).chain(first.following()).take_while(prints).collect();
    let code = banner.iter().map(|line| line.lifted()).collect::<Vec<_>>().join("\n");
    let addition = body.statements().first()?.insert_before(&code);
    Some(Patch::new("Print the banner from the constructor.", banner.into_iter().map(Node::remove).chain([addition])))
}

fn as_while(round: Node) -> Option<Patch> {
    let body = round.get("body").filter(|body| round.is("for_statement") && body.is("block"))?;
    let clause = |role: &str| {
        let parts = round.children().filter(|part| part.role() == role);
        parts.map(|part| format!("{};\n", part.text().trim_end_matches(';'))).collect::<String>()
    };
    let header =
        round.laid_out(&format!("{}while ({}) ", clause("init"), round.condition().map_or("true", Node::text)));
    let update = Some(clause("update")).filter(|update| !update.is_empty()).map(|update| body.append(&update));
    let edits = update.into_iter().chain([round.splice(round.range().start..body.range().start, header)]);
    Some(Patch::new("Write the race's loop as a while loop.", edits))
}
