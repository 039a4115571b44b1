//! Blanks out the code that has no say in one variable, so that other dice do not multiply the cases.

use super::machine::RETURNED;
use crate::core::SourceFile;
use crate::repair::code::Node;

/// `x` for `x`, `this.x` and `x[i]`, but `other.x` for another object's.
fn name(variable: Node) -> String {
    let key = variable.key();
    key.split('[').next().unwrap_or_default().to_owned()
}

/// Whether two names may stand for one variable.
pub fn overlap(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|name| name.split('[').next().unwrap_or_default());
    let is_field_of = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|object| object.ends_with('.'));
    one == other || is_field_of(one, other) || is_field_of(other, one)
}

/// The variables that a statement changes, but for the locals of the methods that it calls.
fn written(statement: Node) -> Vec<String> {
    let declared = statement.all("variable_declarator").map(|declarator| declarator.word("name").to_owned());
    let lasts = |target: &Node| {
        statement.holds(*target) || !target.is("identifier") || target.declaration().is_none_or(Node::is_field)
    };
    statement.reached().filter_map(Node::target).filter(lasts).map(name).chain(declared).collect()
}

/// What a block may compute: its result, and each variable that it changes.
pub fn subjects(block: Node) -> Vec<String> {
    let returns = block.parent().is_some_and(|routine| !matches!(routine.word("type"), "" | "void"));
    let all = returns.then(|| RETURNED.to_owned()).into_iter().chain(written(block));
    all.collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

/// The program with only those statements of `block` that `subject` depends on, and the methods that they call.
pub fn cut(block: Node, subject: &str) -> Vec<SourceFile> {
    let mut files = block.code.files.clone();
    let mut blank = |node: Node, first: &str, last: &str| {
        let inside = node.text().bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).skip(first.len());
        let inside: String = inside.take(node.range().len() - first.len() - last.len()).collect();
        files[node.file()].text.replace_range(node.range(), &[first, &inside, last].concat());
    };
    let is_method = block.parent().is_some_and(Node::is_routine);
    let (mut needed, mut kept) = (vec![subject.to_owned()], Vec::new());
    for statement in block.statements().into_iter().rev() {
        let is_needed = |name: &str| needed.iter().any(|needed| overlap(needed, name));
        let returns = is_method && statement.all("return_statement").next().is_some();
        if !returns && !written(statement).iter().any(|name| is_needed(name)) {
            blank(statement, "{", "}");
            continue;
        }
        let declarators: Vec<Node> = statement.children().filter(|child| child.is("variable_declarator")).collect();
        let idle = declarators.iter().filter(|declarator| !is_needed(declarator.word("name")));
        idle.filter_map(|declarator| declarator.get("value")).filter(|value| value.draws()).for_each(|value| {
            blank(value, "0", "");
        });
        // What a variable held before it was set afresh has no say, unless the statement reads it.
        let set = statement.child().filter(|change| change.word("operator") == "=").and_then(Node::target);
        let set = set.filter(|target| target.is("identifier"));
        needed.retain(|name| set.is_none_or(|target| target.text() != name));
        let is_variable = |node: &Node| match node.kind() {
            "identifier" => !matches!(node.role(), "name" | "field") && Some(*node) != set,
            kind => kind == "field_access",
        };
        let is_shared = |node: &Node| statement.holds(*node) || node.declaration().is_some_and(Node::is_field);
        needed.extend(statement.reached().filter(is_variable).filter(is_shared).map(name));
        kept.extend(statement.reach());
    }
    let is_unused =
        |body: &Node| !body.holds(block) && kept.iter().all(|part| !part.holds(*body) && !body.holds(*part));
    let bodies = block.code.routines().filter_map(|routine| routine.get("body"));
    let outermost = |body: &Node| body.upwards().filter(|node| node.is_routine()).count() == 1;
    bodies.filter(outermost).filter(is_unused).for_each(|body| blank(body, "{", "}"));
    files
}
