//! Follows a block of plain Java through every roll of its dice.

use std::collections::BTreeMap;

use super::Odds;
use super::values::{Dice, Value};
use crate::repair::code::Node;

/// Stands among the variables for what the block returns.
pub const RETURNED: &str = "return";
/// Stands for all that the block prints and changes around it, as one number for each different outcome.
pub const OUTCOME: &str = "all that it does";
/// What a variable holds if the block finds it set: a square well away from both ends of a track.
pub const UNKNOWN_START: i64 = 35;
/// The steps that one block may take over all its paths.
const MOST_STEPS: usize = 1_000_000;
const MOST_OUTCOMES: usize = 32;
const DEEPEST_CALL: usize = 6;
/// A loop that draws again and again is followed until its chance is this small.
const NEGLIGIBLE: f64 = 1e-9;

enum Flow<'a> {
    Next,
    Break,
    Continue,
    Return(Value<'a>),
    Yield(Value<'a>),
}

#[derive(Default)]
struct Frame<'a> {
    /// The object whose method runs, with its dot.
    receiver: String,
    locals: Vec<(&'a str, Value<'a>)>,
}

#[derive(Default)]
pub struct Machine<'a> {
    dice: Dice,
    ideal_helper: bool,
    steps: usize,
    frame: Frame<'a>,
    calls: usize,
    /// Fields, array elements and the variables around the block, once they are changed.
    shared: Vec<(String, Value<'a>)>,
    printed: Vec<Value<'a>>,
    /// What the syntax says of names and calls, which is slow to find.
    definitions: Vec<(Node<'a>, Option<Node<'a>>)>,
}

impl<'a> Machine<'a> {
    /// The odds of each whole-number variable after the block. `arguments` go to the parameters of its method.
    pub fn explore(
        block: Node<'a>,
        arguments: &[i64],
        ideal_helper: bool,
        steps: &mut usize,
    ) -> Option<BTreeMap<String, Odds>> {
        let allowed = MOST_STEPS.min(*steps);
        let mut machine = Machine { ideal_helper, steps: allowed, ..Machine::default() };
        let odds = machine.every_path(block, arguments);
        *steps -= allowed - machine.steps;
        odds
    }

    fn every_path(&mut self, block: Node<'a>, arguments: &[i64]) -> Option<BTreeMap<String, Odds>> {
        let mut odds: BTreeMap<String, Odds> = BTreeMap::new();
        let (parameters, mut outcomes) = (block.parent()?.parameters(), Vec::new());
        loop {
            let given = parameters.iter().zip(arguments).map(|(name, value)| (name.word("name"), Value::Whole(*value)));
            (self.frame, self.calls) = (Frame { locals: given.collect(), ..Frame::default() }, 0);
            self.shared.clear();
            self.printed.clear();
            self.dice.restart();
            let returned = match self.run(block) {
                Some(Flow::Return(value)) => value,
                None if self.dice.chance >= NEGLIGIBLE || self.steps == 0 => return None,
                _ => Value::Opaque,
            };
            let shared = self.shared.iter().map(|(name, value)| (name.as_str(), *value));
            let results = [(RETURNED, returned), (OUTCOME, self.outcome(returned, &mut outcomes))];
            for (name, value) in shared.chain(self.frame.locals.iter().copied()).chain(results) {
                if let Value::Whole(value) = value {
                    *odds.entry(name.to_owned()).or_default().entry(value).or_default() += self.dice.chance;
                }
            }
            if !self.dice.advance() {
                break;
            }
        }
        for values in odds.values_mut() {
            *values.entry(UNKNOWN_START).or_default() += 1.0 - values.values().sum::<f64>();
        }
        Some(odds)
    }

    /// The number of this path's outcome among those that are `known`. Numbers that it prints tell it best.
    fn outcome(&self, returned: Value<'a>, known: &mut Vec<Vec<(String, Value<'a>)>>) -> Value<'a> {
        let unnamed = self.printed.iter().chain([&returned]).map(|value| (String::new(), *value));
        let is_told = self.printed.iter().any(|value| matches!(value, Value::Whole(_))) || self.shared.is_empty();
        let effects: Vec<_> = unnamed.chain(self.shared.iter().filter(|_| !is_told).cloned()).collect();
        let index = known.iter().position(|other| *other == effects).unwrap_or(known.len());
        if index == known.len() && index < MOST_OUTCOMES {
            known.push(effects);
        }
        Value::Whole(index as i64)
    }

    fn step(&mut self) -> Option<()> {
        self.steps = self.steps.checked_sub(1)?;
        (self.dice.chance >= NEGLIGIBLE).then_some(())
    }

    fn run(&mut self, statement: Node<'a>) -> Option<Flow<'a>> {
        self.step()?;
        match statement.kind() {
            _ if statement.is_block() => return self.run_all(statement.children()),
            "local_variable_declaration" => {
                for declarator in statement.children().filter(|child| child.is("variable_declarator")) {
                    let value = declarator.get("value").map_or(Some(Value::Opaque), |value| self.value(value))?;
                    let value = if statement.word("type") == "double" {
                        value.real().map_or(value, Value::Real)
                    } else {
                        value
                    };
                    self.frame.locals.retain(|(name, _)| *name != declarator.word("name"));
                    self.frame.locals.push((declarator.word("name"), value));
                }
            }
            "if_statement" => {
                let way = if self.holds(statement.get("condition")?)? { "consequence" } else { "alternative" };
                return statement.get(way).map_or(Some(Flow::Next), |arm| self.run(arm));
            }
            "switch_expression" => return self.switch(statement),
            "while_statement" | "do_statement" | "for_statement" => return self.repeat(statement),
            "try_statement" => return self.run(statement.get("body")?),
            "break_statement" => return Some(Flow::Break),
            "continue_statement" => return Some(Flow::Continue),
            "yield_statement" => return Some(Flow::Yield(self.value(statement.child()?)?)),
            "return_statement" => {
                return Some(Flow::Return(statement.child().map_or(Some(Value::Opaque), |value| self.value(value))?));
            }
            "expression_statement" => return self.value(statement.child()?).map(|_| Flow::Next),
            "assignment_expression" | "update_expression" => return self.value(statement).map(|_| Flow::Next),
            "throw_statement" => return None,
            _ => {}
        }
        Some(Flow::Next)
    }

    fn run_all(&mut self, statements: impl Iterator<Item = Node<'a>>) -> Option<Flow<'a>> {
        for statement in statements {
            match self.run(statement)? {
                Flow::Next => {}
                left => return Some(left),
            }
        }
        Some(Flow::Next)
    }

    fn repeat(&mut self, statement: Node<'a>) -> Option<Flow<'a>> {
        let clause = |role: &'static str| statement.children().filter(move |child| child.role() == role);
        self.run_all(clause("init"))?;
        let mut untested = statement.is("do_statement");
        while std::mem::take(&mut untested) || statement.get("condition").map_or(Some(true), |test| self.holds(test))? {
            match self.run(statement.get("body")?)? {
                Flow::Next | Flow::Continue => self.run_all(clause("update"))?,
                Flow::Break => break,
                left => return Some(left),
            };
        }
        Some(Flow::Next)
    }

    fn switch(&mut self, switch: Node<'a>) -> Option<Flow<'a>> {
        let (selector, cases) = (self.value(switch.get("condition")?)?, switch.get("body")?.children());
        let (mut chosen, mut default) = (None, None);
        for (index, case) in cases.clone().enumerate() {
            for label in case.children().filter(|child| child.is("switch_label")) {
                default = default.or(label.child().is_none().then_some(index));
                for constant in label.children() {
                    // A label that comes twice does not compile.
                    if self.value(constant)? == selector && chosen.replace(index).is_some() {
                        return None;
                    }
                }
            }
        }
        let mut cases = cases.skip(chosen.or(default).unwrap_or(usize::MAX)).peekable();
        let flow = match cases.peek().filter(|case| case.is("switch_rule")).and_then(|rule| rule.children().last()) {
            Some(arm) if arm.is("expression_statement") && !switch.is_statement() => {
                Flow::Yield(self.value(arm.child()?)?)
            }
            Some(arm) => self.run(arm)?,
            None => self.run_all(cases)?,
        };
        Some(if matches!(flow, Flow::Break) { Flow::Next } else { flow })
    }

    fn holds(&mut self, condition: Node<'a>) -> Option<bool> {
        if let Value::Truth(holds) = self.value(condition)? { Some(holds) } else { None }
    }

    fn value(&mut self, node: Node<'a>) -> Option<Value<'a>> {
        self.step()?;
        Some(match node.kind() {
            "decimal_integer_literal" => Value::Whole(node.number()?),
            "decimal_floating_point_literal" => {
                Value::Real(node.text().trim_end_matches(['f', 'F', 'd', 'D']).parse().ok()?)
            }
            "true" | "false" => Value::Truth(node.is("true")),
            "string_literal" | "character_literal" => Value::Word(node.text()),
            "parenthesized_expression" => self.value(node.child()?)?,
            "array_initializer" => Value::List(node),
            "array_creation_expression" => node.get("value").map_or(Value::Opaque, Value::List),
            "identifier" | "field_access" | "array_access" => self.read(node)?,
            "method_invocation" => self.call(node)?,
            "switch_expression" => match self.switch(node)? {
                Flow::Yield(value) => value,
                _ => Value::Opaque,
            },
            "ternary_expression" => {
                let way = if self.holds(node.get("condition")?)? { "consequence" } else { "alternative" };
                self.value(node.get(way)?)?
            }
            "cast_expression" => match (node.word("type"), self.value(node.get("value")?)?) {
                ("int" | "long" | "short" | "byte", value) => {
                    Value::Whole(self.dice.rounded(value, 0.0, f64::trunc)? as i64)
                }
                (_, value) => value.real().map_or(value, Value::Real),
            },
            "unary_expression" => match (node.word("operator"), self.value(node.get("operand")?)?) {
                ("!", Value::Truth(holds)) => Value::Truth(!holds),
                (sign, value) => self.dice.apply(Value::Whole(0), sign, value)?,
            },
            "binary_expression" => match node.sides()? {
                (left, "&&", right) => Value::Truth(self.holds(left)? && self.holds(right)?),
                (left, "||", right) => Value::Truth(self.holds(left)? || self.holds(right)?),
                (left, operator, right) => {
                    let (left, right) = (self.value(left)?, self.value(right)?);
                    self.dice.apply(left, operator, right)?
                }
            },
            "assignment_expression" | "update_expression" => self.assign(node)?,
            _ => Value::Opaque,
        })
    }

    fn assign(&mut self, change: Node<'a>) -> Option<Value<'a>> {
        let target = change.target()?;
        let old = if change.word("operator") == "=" { Value::Opaque } else { self.read(target)? };
        let new = match change.sides() {
            Some((_, "=", value)) => self.value(value)?,
            Some((_, operator, amount)) => {
                let amount = self.value(amount)?;
                self.dice.apply(old, operator.trim_end_matches('='), amount)?
            }
            None => self.dice.apply(old, "+", Value::Whole(change.increment()?))?,
        };
        let new =
            if let Value::Whole(_) = old { Value::Whole(self.dice.rounded(new, 0.0, f64::trunc)? as i64) } else { new };
        if let Some((_, local)) = self.frame.locals.iter_mut().find(|(name, _)| *name == target.text()) {
            *local = new;
        } else {
            let address = self.address(target)?;
            self.shared.retain(|(known, _)| *known != address);
            self.shared.push((address, new));
        }
        Some(if change.is("update_expression") && change.range().start == target.range().start { old } else { new })
    }

    /// The name under which a variable that is not local is kept.
    fn address(&mut self, variable: Node<'a>) -> Option<String> {
        if variable.is("array_access") {
            let Value::Whole(index) = self.value(variable.get("index")?)? else { return None };
            return Some(format!("{}[{index}]", self.address(variable.get("array")?)?));
        }
        let own = variable.text().trim_start_matches("this.");
        Some(if own.contains('.') { own.to_owned() } else { [&self.frame.receiver, own].concat() })
    }

    fn read(&mut self, variable: Node<'a>) -> Option<Value<'a>> {
        if let Some((_, value)) = self.frame.locals.iter().find(|(name, _)| *name == variable.text()) {
            return Some(*value);
        }
        let array = variable.get("array").or(variable.get("object").filter(|_| variable.word("field") == "length"));
        if let Some(Value::List(list)) = array.and_then(|array| self.read(array)) {
            let Some(index) = variable.get("index") else { return Some(Value::Whole(list.children().count() as i64)) };
            let Value::Whole(index) = self.value(index)? else { return None };
            return self.value(list.children().nth(usize::try_from(index).ok()?)?);
        }
        let address = self.address(variable)?;
        if let Some((_, value)) = self.shared.iter().find(|(known, _)| *known == address) {
            return Some(*value);
        }
        match self.look_up(variable) {
            Some(flag) if flag.word("type") == "boolean" => Some(Value::Truth(false)),
            Some(constant) if constant.is("enum_constant") => Some(Value::Word(constant.word("name"))),
            Some(definition) => self.nested(|machine| machine.value(definition)),
            None => Some(Value::Whole(UNKNOWN_START)),
        }
    }

    /// The method of a call; or a variable's fixed value, its constant of an enum, or its declaration as a boolean.
    fn look_up(&mut self, node: Node<'a>) -> Option<Node<'a>> {
        if let Some((_, found)) = self.definitions.iter().find(|(known, _)| *known == node) {
            return *found;
        }
        let name = node.variable().map_or("", Node::text);
        let found = (node.callee())
            .or_else(|| node.definition().filter(|value| !value.draws()))
            .or_else(|| node.declaration()?.parent().filter(|declaration| declaration.word("type") == "boolean"))
            .or_else(|| node.code.all("enum_constant").find(|constant| constant.word("name") == name));
        self.definitions.push((node, found));
        found
    }

    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.calls = Some(self.calls + 1).filter(|calls| *calls <= DEEPEST_CALL)?;
        let result = work(self);
        self.calls -= 1;
        result
    }

    fn call(&mut self, call: Node<'a>) -> Option<Value<'a>> {
        if call.is_print() {
            for part in call.arguments().into_iter().flat_map(|argument| argument.terms("+")) {
                let value = self.value(part)?;
                self.printed.push(value);
            }
            return Some(Value::Opaque);
        }
        let arguments: Vec<Value> =
            call.arguments().into_iter().map(|value| self.value(value)).collect::<Option<_>>()?;
        let Some(method) = self.look_up(call) else {
            return match (call.word("name"), call.get("object"), arguments.as_slice()) {
                ("equals", Some(object), [other]) => Some(Value::Truth(self.value(object)? == *other)),
                (name, ..) => self.dice.call(name, &arguments),
            };
        };
        if let [Value::Whole(one), Value::Whole(other)] = arguments[..]
            && self.ideal_helper
            && method.is_random_helper()
        {
            return self.dice.roll(one.min(other), one.max(other).checked_add(1)?);
        }
        let receiver = match call.get("object").filter(|object| !object.is("this") && !method.has_modifier("static")) {
            Some(object) => format!("{}.", object.key()),
            None => self.frame.receiver.clone(),
        };
        let locals = method.parameters().iter().map(|parameter| parameter.word("name")).zip(arguments).collect();
        let caller = std::mem::replace(&mut self.frame, Frame { receiver, locals });
        let flow = self.nested(|machine| machine.run(method.get("body")?));
        self.frame = caller;
        Some(if let Flow::Return(value) = flow? { value } else { Value::Opaque })
    }
}
