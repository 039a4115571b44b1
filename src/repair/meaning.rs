//! What names and calls stand for, as far as the syntax tells.

use super::ast::{Ast, AstNode};

const DRAWS: [&str; 6] = ["nextInt", "nextLong", "nextDouble", "nextFloat", "nextBoolean", "random"];
/// How many names a constant may be defined through. Without a limit, two that name each other would never end.
const LONGEST_DEFINITION: usize = 4;

impl Ast {
    pub fn routines(&self) -> impl Iterator<Item = AstNode<'_>> {
        self.nodes().filter(|node| node.is_routine())
    }

    pub fn main(&self) -> Option<AstNode<'_>> {
        self.routines().find(|routine| routine.word("name") == "main")
    }

    /// The method that draws a number between its two limits.
    pub fn random_helper(&self) -> Option<AstNode<'_>> {
        self.routines().find(|routine| routine.is_random_helper())
    }
}

impl<'a> AstNode<'a> {
    /// The identifier that names a variable, in `x`, `this.x`, `other.x` or `x[i]`.
    pub fn variable(self) -> Option<AstNode<'a>> {
        match self.kind() {
            "identifier" => Some(self),
            "field_access" => self.get("field"),
            "array_access" => self.get("array")?.variable(),
            _ => None,
        }
    }

    /// The text without spaces or `this.`, so that two mentions of one thing compare equal.
    pub fn key(self) -> String {
        self.text().trim_start_matches("this.").split_whitespace().collect()
    }

    /// The declarator or parameter of a variable.
    pub fn declaration(self) -> Option<AstNode<'a>> {
        let name = self.variable()?;
        self.cached_referent(|| self.declaration_of(name))
    }

    fn declaration_of(self, name: AstNode<'a>) -> Option<AstNode<'a>> {
        let declares = |node: &AstNode| {
            matches!(node.kind(), "variable_declarator" | "formal_parameter" | "enhanced_for_statement")
                && node.word("name") == name.text()
        };
        let within = |scope: AstNode<'a>| {
            let holders = scope.children().filter(|child| {
                matches!(child.kind(), "local_variable_declaration" | "field_declaration" | "formal_parameters")
            });
            let visible = |found: &AstNode| found.is_field() || found.range().start <= name.range().start;
            holders.flat_map(AstNode::children).chain([scope]).filter(declares).find(visible)
        };
        let scopes = self.upwards().filter(|scope| name.role() != "field" || scope.is("class_body"));
        let outer = |scope: &AstNode| !scope.is("variable_declarator");
        let any_field = || self.code.nodes().filter(declares).find(|found| found.is_field());
        scopes.filter(outer).find_map(within).or_else(any_field)
    }

    /// Whether this declarator declares a field, and not a local variable.
    pub fn is_field(self) -> bool {
        self.parent().is_some_and(|parent| parent.is("field_declaration"))
    }

    /// The type that a variable is declared with.
    pub fn declared_type(self) -> Option<&'a str> {
        let declaration = self.declaration()?;
        declaration.get("type").or_else(|| declaration.parent()?.get("type")).map(AstNode::text)
    }

    /// Whether this declarator's block or class body holds `site`.
    pub fn is_in_scope_at(self, site: AstNode) -> bool {
        self.parent().and_then(AstNode::parent).is_some_and(|scope| scope.contains(site))
    }

    /// What an assignment, `++` or `--` changes.
    pub fn target(self) -> Option<AstNode<'a>> {
        match self.kind() {
            "assignment_expression" => self.get("left").map(AstNode::bare),
            "update_expression" => self.child().map(AstNode::bare),
            _ => None,
        }
    }

    /// Every assignment, `++` and `--` of the variable that this declares.
    pub fn writes(self) -> Vec<AstNode<'a>> {
        let changes_it = |target: AstNode| {
            target.variable().is_some_and(|name| name.text() == self.word("name")) && target.declaration() == Some(self)
        };
        self.code.nodes().filter(|node| node.target().is_some_and(changes_it)).collect()
    }

    /// The value of a variable that is given only one.
    pub fn definition(self) -> Option<AstNode<'a>> {
        let declaration =
            self.declaration().filter(|found| found.is("variable_declarator") && !self.is("array_access"))?;
        declaration.cached_fixed_value(|| {
            declaration.get("value").filter(|_| declaration.writes().is_empty()).map(AstNode::bare)
        })
    }

    /// The whole number that an expression always has.
    pub fn number(self) -> Option<i64> {
        self.number_within(LONGEST_DEFINITION)
    }

    fn number_within(self, names: usize) -> Option<i64> {
        let of = |node: AstNode| node.number_within(names);
        match self.kind() {
            "decimal_integer_literal" => self.text().trim_end_matches(['l', 'L']).replace('_', "").parse().ok(),
            "parenthesized_expression" => of(self.child()?),
            "unary_expression" if self.word("operator") == "-" => of(self.get("operand")?)?.checked_neg(),
            "unary_expression" if self.word("operator") == "+" => of(self.get("operand")?),
            "field_access" if self.word("field") == "length" => {
                let array = self.get("object")?.declaration()?.get("value")?;
                array.get("dimensions")?.child()?.number_within(names.checked_sub(1)?)
            }
            "identifier" | "field_access" => self.definition()?.number_within(names.checked_sub(1)?),
            "binary_expression" => match self.sides()? {
                (left, "+", right) => of(left)?.checked_add(of(right)?),
                (left, "-", right) => of(left)?.checked_sub(of(right)?),
                (left, "*", right) => of(left)?.checked_mul(of(right)?),
                (left, "/", right) => of(left)?.checked_div(of(right)?),
                _ => None,
            },
            _ => None,
        }
    }

    /// What stands between the quotes of a string or character, or of a constant that names one. Escapes stay.
    pub fn quoted(self) -> Option<&'a str> {
        let is_read = matches!(self.kind(), "identifier" | "field_access") && !matches!(self.role(), "name" | "field");
        let literal = if is_read { self.definition()? } else { self };
        literal.is_text().then(|| &literal.text()[1..literal.text().len() - 1])
    }

    /// The student's own method or constructor that a call runs.
    pub fn callee(self) -> Option<AstNode<'a>> {
        let (kind, name) = match self.kind() {
            "method_invocation" => ("method_declaration", self.word("name")),
            "object_creation_expression" => ("constructor_declaration", self.word("type")),
            _ => return None,
        };
        self.cached_referent(|| self.routine_named(kind, name))
    }

    fn routine_named(self, kind: &'static str, name: &str) -> Option<AstNode<'a>> {
        let object = self.get("object").filter(|object| !matches!(object.kind(), "this" | "super"));
        if object.is_some_and(|object| matches!(object.text(), "Math" | "System" | "System.out" | "Arrays")) {
            return None;
        }
        let count = self.arguments().len();
        let fits = |routine: &AstNode| {
            routine.word("name") == name && routine.parameters().len() == count && routine.get("body").is_some()
        };
        let class = match object {
            Some(object) => object.class_of(),
            None => self.class().map_or("", |class| class.word("name")),
        };
        let elsewhere = |routine: &AstNode| routine.class().is_none_or(|own| own.word("name") != class);
        self.code.all(kind).filter(fits).min_by_key(elsewhere)
    }

    /// The class of an object, or the text of a class's name.
    fn class_of(self) -> &'a str {
        let Some(declaration) = self.declaration() else { return self.get("type").unwrap_or(self).text() };
        let created = declaration.get("value").filter(|value| value.is("object_creation_expression"));
        created.map(|value| value.word("type")).or(self.declared_type()).unwrap_or_default()
    }

    /// This node, and then the methods that it leads to.
    pub fn reach(self) -> Vec<AstNode<'a>> {
        let mut reached = vec![self];
        let mut next = 0;
        while let Some(&node) = reached.get(next) {
            for callee in node.downwards().filter_map(AstNode::callee) {
                if !reached.contains(&callee) {
                    reached.push(callee);
                }
            }
            next += 1;
        }
        reached
    }

    /// Every node of [`Self::reach`].
    pub fn reached(self) -> impl Iterator<Item = AstNode<'a>> {
        self.reach().into_iter().flat_map(AstNode::downwards)
    }

    /// Whether this is a call that asks the JDK for a random number.
    pub fn is_draw(self) -> bool {
        self.is("method_invocation")
            && DRAWS.contains(&self.word("name"))
            && (self.word("name") != "random" || self.word("object") == "Math")
            && self.get("object").is_some_and(|object| object.class_of() != "Scanner")
    }

    pub fn draws(self) -> bool {
        self.reached().any(AstNode::is_draw)
    }

    pub fn is_random_helper(self) -> bool {
        let own = self.word("name").to_lowercase();
        self.is("method_declaration")
            && self.word("type") == "int"
            && self.parameters().iter().map(|parameter| parameter.word("type")).eq(["int", "int"])
            && (own.contains("rand") || own.contains("between") || !self.downwards().any(AstNode::is_branch))
            && (own.contains("rand") || self.downwards().any(AstNode::is_draw))
    }

    /// The two constant limits of a call of the random helper, as they are written.
    pub fn helper_limits(self) -> Option<(i64, i64)> {
        match self.arguments()[..] {
            [one, other] if self.callee().is_some_and(AstNode::is_random_helper) => one.number().zip(other.number()),
            _ => None,
        }
    }

    /// Whether the calls of this random helper give the greater limit first.
    pub fn takes_high_limit_first(self) -> bool {
        let calls = self.code.all("method_invocation").filter(|call| call.callee() == Some(self));
        calls.filter_map(AstNode::helper_limits).any(|(one, other)| one > other)
    }

    fn is_branch(self) -> bool {
        matches!(self.kind(), "if_statement" | "switch_expression" | "ternary_expression")
    }

    pub fn is_print(self) -> bool {
        self.is("method_invocation")
            && matches!(self.word("name"), "print" | "println" | "printf")
            && self.callee().is_none()
    }

    /// The `if` or `?:` that must hold for this node to run.
    pub fn guard(self) -> Option<AstNode<'a>> {
        let arm = self.upwards().find(|node| matches!(node.role(), "consequence" | "alternative") || node.is_loop())?;
        arm.parent().filter(|_| arm.role() == "consequence")
    }

    /// The first `if` of a chain of `else if`s, or the first `?:` of such a chain.
    pub fn chain_head(self) -> AstNode<'a> {
        self.upwards().find(|node| node.role() != "alternative").unwrap_or(self)
    }

    /// The last link of a chain of `else if`s: its final `else` block, or its last `if` if it has none.
    pub fn chain_end(self) -> AstNode<'a> {
        self.get("alternative").map_or(self, AstNode::chain_end)
    }

    /// By how much an assignment, `++` or `--` changes its variable, if that is always the same.
    pub fn increment(self) -> Option<i64> {
        if self.is("update_expression") {
            return Some(if self.text().contains("++") { 1 } else { -1 });
        }
        match self.sides().filter(|_| self.is("assignment_expression"))? {
            (_, "+=", amount) => amount.number(),
            (_, "-=", amount) => amount.number()?.checked_neg(),
            (target, "=", sum) => match sum.sides().filter(|(left, ..)| left.key() == target.key())? {
                (_, "+", amount) => amount.number(),
                (_, "-", amount) => amount.number()?.checked_neg(),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether this is a variable that only ever counts.
    pub fn is_counter(self) -> bool {
        let writes = self.declaration().filter(|_| !self.is("array_access")).map(AstNode::writes).unwrap_or_default();
        let counts = |write: &AstNode| write.increment().is_some_and(|step| step.abs() <= 1);
        let resets =
            |write: &AstNode| write.sides().is_some_and(|(_, how, value)| how == "=" && value.number().is_some());
        writes.iter().any(counts) && writes.iter().all(|write| counts(write) || resets(write))
    }

    /// The expressions that a variable is set to, its first value included.
    pub fn values(self) -> Vec<AstNode<'a>> {
        let Some(declaration) = self.declaration() else { return Vec::new() };
        let assigned = declaration.writes().into_iter().filter(|write| write.word("operator") == "=");
        let first = declaration.get("value").filter(|_| declaration.is("variable_declarator"));
        first.into_iter().chain(assigned.filter_map(|write| write.get("right"))).collect()
    }
}

/// A comparison with a constant, turned so that the constant is on the right.
#[derive(Clone, Copy)]
pub struct ConstantTest<'a> {
    pub node: AstNode<'a>,
    pub subject: AstNode<'a>,
    pub operator: &'a str,
    pub bound: AstNode<'a>,
    pub value: i64,
}

impl<'a> ConstantTest<'a> {
    pub fn read(node: AstNode<'a>) -> Option<ConstantTest<'a>> {
        let (left, operator, right) = node.sides().filter(|_| node.is_comparison())?;
        match (left.number(), right.number()) {
            (None, Some(value)) => Some(ConstantTest { node, subject: left, operator, bound: right, value }),
            (Some(value), None) => {
                Some(ConstantTest { node, subject: right, operator: mirrored(operator), bound: left, value })
            }
            _ => None,
        }
    }

    /// The least value that lies on the upper side of the test.
    pub fn threshold(&self) -> i64 {
        self.value.saturating_add(i64::from(matches!(self.operator, ">" | "<=")))
    }

    pub fn is_true_for(&self, value: i64) -> bool {
        match self.operator {
            "<" | "<=" => value < self.threshold(),
            ">" | ">=" => value >= self.threshold(),
            equality => (value == self.value) == (equality == "=="),
        }
    }
}

/// The operator that says the same with the sides exchanged.
pub fn mirrored(operator: &str) -> &str {
    match operator {
        "<" => ">",
        "<=" => ">=",
        ">" => "<",
        ">=" => "<=",
        same => same,
    }
}
