//! Remedies for names, modifiers, and which member does the work.

use super::FindingInCode;
use crate::core::Value;
use crate::repair::ast::AstNode;
use crate::repair::revision::{Edit, Patch};

/// Gives a class, method or constant the assignment's name, wherever it is used.
pub fn renamed(fault: &FindingInCode) -> Option<Patch> {
    let (new, old) = match (&fault.finding.values.expected, &fault.finding.values.found) {
        (Some(Value::Name(new)), Some(Value::Name(old))) => (new.as_str(), old.as_str()),
        _ if fault.finding.rule == "constant-missing" => {
            let stand_in = fault.here.iter().find(|node| node.is("variable_declarator"))?;
            (fault.spec.class.as_ref()?.track_constant.as_deref()?, stand_in.word("name"))
        }
        _ => return None,
    };
    let is_mention = |node: &AstNode| matches!(node.kind(), "identifier" | "type_identifier") && node.text() == old;
    let edits = fault.code.nodes().filter(is_mention).map(|name| name.replace(new));
    Some(match fault.code.files.iter().position(|file| file.name == format!("{old}.java")) {
        Some(file) => {
            let words = format!("Rename {old} to {new}, and call its file {new}.java.");
            Patch { new_file_name: Some((file, format!("{new}.java"))), ..Patch::new(words, edits) }
        }
        None => Patch::new(format!("Rename {old} to {new}."), edits),
    })
}

pub fn declarations(fault: &FindingInCode) -> Vec<Patch> {
    let declared = fault.here.iter().copied().find(|node| node.is("variable_declarator"));
    let patch = match fault.finding.rule.as_str() {
        "constant-not-static" | "constant-not-final" => {
            return declared.map(|found| constant(fault, found)).unwrap_or_default();
        }
        "constant-value" => declared.and_then(|found| {
            let (value, (wanted, _)) = (found.get("value")?, fault.numbers()?);
            Some(Patch::new(format!("Change {} to {wanted}.", value.text()), [value.replace(wanted.to_string())]))
        }),
        "main-not-static" => fault
            .code
            .main()
            .and_then(|main| Some(Patch::new("Make main static.", [main.get("type")?.prefix("static ")]))),
        "no-instance" => instance(fault),
        "race-outside-constructor" => race_to_constructor(fault),
        "banner-outside-constructor" => banner_to_constructor(fault),
        "while-missing" => fault.race.as_ref().and_then(|race| as_while(race.race_loop?)),
        _ => None,
    };
    patch.into_iter().collect()
}

fn constant(fault: &FindingInCode, shown: AstNode) -> Vec<Patch> {
    let wanted = fault.spec.class.as_ref().and_then(|class| class.track_constant.as_deref());
    let declared = fault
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
    let value = declared.get("value").or_else(|| writes.first()?.get("right")).map_or("", AstNode::text);
    let removals = writes.iter().filter_map(|write| write.statement()).map(AstNode::remove);
    let alone = format!("private static final {} {name} = {value};", kind.text());
    let others: Vec<&str> = declaration
        .children()
        .filter(|other| other.role() == "declarator" && *other != declared)
        .map(AstNode::text)
        .collect();
    if declared.is_field() && others.is_empty() {
        let missing: String = ["static", "final"]
            .iter()
            .filter(|word| !declaration.has_modifier(word))
            .map(|word| format!("{word} "))
            .collect();
        let before = declaration.downwards().find(|word| word.text() == "final").unwrap_or(kind);
        let first_value = declared.get("value").is_none().then(|| declared.suffix(format!(" = {value}")));
        return vec![Patch::indivisible(words, removals.chain([before.prefix(missing)]).chain(first_value))];
    }
    let rest = match others[..] {
        [] => declaration.remove(),
        _ => declaration.splice(kind.range().end..declaration.range().end, format!(" {};", others.join(", "))),
    };
    let field = declared.class().and_then(|class| class.get("body")).map(|body| first_member(body, &alone));
    vec![Patch::indivisible(words, removals.chain([rest]).chain(field))]
}

/// Adds a member at the top of a class.
fn first_member(body: AstNode, code: &str) -> Edit {
    let start = body.range().start + 1;
    body.splice(start..start, body.child().unwrap_or(body).laid_out(&format!("\n{code}")))
}

fn race_class<'a>(fault: &FindingInCode<'a>) -> Option<AstNode<'a>> {
    let wanted = fault.spec.class.as_ref().map(|class| class.name.as_str());
    fault
        .code
        .all("class_declaration")
        .find(|class| Some(class.word("name")) == wanted)
        .or_else(|| fault.code.main()?.class())
}

fn own_constructor<'a>(fault: &FindingInCode<'a>) -> Option<AstNode<'a>> {
    race_class(fault)?.all("constructor_declaration").find(|found| found.parameters().is_empty())?.get("body")
}

fn instance(fault: &FindingInCode) -> Option<Patch> {
    let (name, body) = (race_class(fault)?.word("name"), fault.code.main()?.get("body")?);
    let unset = body.all("variable_declarator").find(|declared| {
        declared.get("value").is_none() && declared.parent().is_some_and(|line| line.word("type") == name)
    });
    let edit = unset
        .map_or_else(|| body.append(&format!("new {name}();")), |declared| declared.suffix(format!(" = new {name}()")));
    Some(Patch::new(format!("Create a {name} in main."), [edit]))
}

fn race_to_constructor(fault: &FindingInCode) -> Option<Patch> {
    let (body, main) = (own_constructor(fault)?, fault.code.main()?.get("body")?);
    let statements = main.statements();
    let creation =
        statements.iter().position(|statement| statement.downwards().any(|call| call.callee() == body.parent()))?;
    let words = "Run the race from the constructor.";
    if let Some(call) = statements[creation]
        .all("method_invocation")
        .find(|call| call.get("object").is_some_and(|object| object.is("object_creation_expression")))
    {
        let own = &call.text()[call.word("object").len()..];
        return Some(Patch::indivisible(
            words,
            [call.replace(call.word("object")), body.append(&format!("{};", own.trim_start().trim_start_matches('.')))],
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
    (after < last).then(|| Patch::indivisible(words, [main.splice(after..last, ""), body.append(moved.trim())]))
}

fn banner_to_constructor(fault: &FindingInCode) -> Option<Patch> {
    let (body, first) = (own_constructor(fault)?, fault.here.iter().find_map(|node| node.statement())?);
    let prints = |statement: &AstNode| statement.child().is_some_and(AstNode::is_print);
    let banner: Vec<AstNode> = std::iter::once(first).chain(first.following()).take_while(prints).collect();
    let code = banner.iter().map(|line| line.unindented()).collect::<Vec<_>>().join("\n");
    let addition = body.statements().first()?.insert_before(&code);
    Some(Patch::indivisible(
        "Print the banner from the constructor.",
        banner.into_iter().map(AstNode::remove).chain([addition]),
    ))
}

fn as_while(race_loop: AstNode) -> Option<Patch> {
    let body = race_loop.get("body").filter(|body| race_loop.is("for_statement") && body.is("block"))?;
    let clause = |role: &str| {
        let parts = race_loop.children().filter(|part| part.role() == role);
        parts.map(|part| format!("{};\n", part.text().trim_end_matches(';'))).collect::<String>()
    };
    let header = race_loop.laid_out(&format!(
        "{}while ({}) ",
        clause("init"),
        race_loop.condition().map_or("true", AstNode::text)
    ));
    let update = Some(clause("update")).filter(|update| !update.is_empty()).map(|update| body.append(&update));
    let edits = update.into_iter().chain([race_loop.splice(race_loop.range().start..body.range().start, header)]);
    Some(Patch::indivisible("Write the race's loop as a while loop.", edits))
}
