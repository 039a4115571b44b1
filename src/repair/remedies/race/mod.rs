//! Guesses from the syntax which parts of a program play which part in the race. A wrong guess costs only a regrade.

mod texts;

use indexmap::IndexMap;

pub use texts::Message;

use crate::kinds::race::RaceSpec;
use crate::repair::code::{Code, Node};
use crate::repair::meaning::Test;

/// A position that is compared with this much or more is compared with a finish.
const SHORTEST_TRACK: i64 = 20;

pub struct Race<'a> {
    pub code: &'a Code,
    pub terms: RaceSpec,
    /// The loop that goes round once in each tick.
    pub round: Option<Node<'a>>,
    /// Each expression that holds a position, and whose. A helper's parameter is nobody's.
    positions: IndexMap<String, Option<usize>>,
}

impl<'a> Race<'a> {
    pub fn read(code: &'a Code, terms: RaceSpec) -> Race<'a> {
        let loops = code.nodes().filter(|node| node.is_loop() && node.draws());
        let round = loops
            .min_by_key(|found| (!found.reached().any(|node| node.is_print() || node.is_text()), found.range().len()));
        let mut race = Race { code, terms, round, positions: IndexMap::new() };
        let mut leanings: IndexMap<String, i32> = IndexMap::new();
        for operand in code.nodes().filter(|node| race.is_measured(*node)) {
            if !leanings.contains_key(&operand.key()) && race.may_be_position(operand) {
                leanings.insert(operand.key(), race.leaning(operand));
            }
        }
        let owner = |leaning: i32| (leaning != 0).then_some(usize::from(leaning < 0));
        race.positions = leanings.into_iter().map(|(key, leaning)| (key, owner(leaning))).collect();
        race
    }

    /// Whether the code compares or limits this variable, or finds a cell by it.
    fn is_measured(&self, node: Node) -> bool {
        let is_getter = node.is("method_invocation")
            && node.arguments().is_empty()
            && node.callee().is_some_and(|method| method.word("type") == "int");
        let passes_on = |outer: &Node| {
            outer.is("parenthesized_expression")
                || matches!(outer.word("operator"), "+" | "-") && outer.role() == "index"
        };
        let Some(user) = node.upwards().skip(1).find(|outer| !passes_on(outer)) else { return false };
        let is_limited =
            user.parent().is_some_and(|call| matches!(call.word("name"), "min" | "max")) && user.is("argument_list");
        let is_index = user.get("index").is_some_and(|index| index.holds(node)) && user.role() == "left";
        (node.variable().is_some() || is_getter) && (user.is_comparison() || is_limited || is_index)
    }

    fn may_be_position(&self, node: Node) -> bool {
        let declared = node.declaration().and_then(|found| found.upwards().take(2).find_map(|at| at.get("type")));
        let is_number = declared.is_none_or(|kind| {
            ["int", "long", "short", "Integer", "var", "double"].iter().any(|number| kind.text().starts_with(number))
        });
        let is_roll = |value: &Node| {
            let builds_on_itself = value.downwards().any(|part| part.key() == node.key());
            !builds_on_itself
                && value.downwards().any(|call| {
                    call.is_draw()
                        || call.callee().is_some_and(|method| {
                            method.is_random_helper() || method.parameters().is_empty() && method.draws()
                        })
                })
        };
        let tests = self.code.nodes().filter_map(Test::read).filter(|test| test.subject.key() == node.key());
        let bounds: Vec<i64> = tests.map(|test| test.value).collect();
        let picks_a_move = bounds.iter().any(|bound| (3..SHORTEST_TRACK).contains(bound))
            && bounds.iter().all(|bound| *bound < SHORTEST_TRACK);
        let in_helper = node.routine().is_some_and(Node::is_random_helper);
        is_number
            && node.number().is_none()
            && node.word("field") != "length"
            && !node.is_counter()
            && !node.values().iter().any(is_roll)
            && !picks_a_move
            && !in_helper
            && !node.draws()
    }

    /// Above 0 if the variable seems to be the first racer's, and below 0 if the second's.
    fn leaning(&self, variable: Node) -> i32 {
        let sign = |racer: Option<usize>| racer.map_or(0, |racer| 1 - 2 * racer as i32);
        let mut leaning = 16 * sign(self.named(variable.text()));
        for mention in self.code.nodes().filter(|node| node.kind() == variable.kind() && node.key() == variable.key()) {
            if let Some(write) = mention.parent().filter(|write| write.target() == Some(mention)) {
                let movers = write.all("method_invocation").chain(mention.routine());
                leaning += 2 * movers.map(|mover| sign(self.named(mover.word("name")))).sum::<i32>();
            }
            let tested = mention.upwards().take(4).find(|outer| outer.role() == "condition");
            let is_alone = tested.is_some_and(|test| {
                test.bare().is_comparison()
                    && test.bare().children().filter(|side| side.number().is_none() && !side.is_counter()).count() == 1
            });
            let cell = mention
                .upwards()
                .take(3)
                .find(|outer| outer.role() == "left" && outer.is("array_access") && *outer != mention);
            let shown = tested
                .filter(|_| is_alone)
                .and_then(|test| test.parent()?.get("consequence"))
                .or(cell.and_then(Node::parent));
            for text in shown.into_iter().flat_map(Node::downwards) {
                let winner = if let Some(Message::Wins(racer)) = self.message(text) { Some(racer) } else { None };
                leaning += sign(self.letter(text).or(winner));
            }
        }
        leaning
    }

    pub fn is_position(&self, node: Node) -> bool {
        let may_be = matches!(node.kind(), "identifier" | "field_access" | "array_access" | "method_invocation");
        may_be && !matches!(node.role(), "name" | "field") && self.positions.contains_key(&node.key())
    }

    /// The racer whose position this is.
    pub fn owner(&self, node: Node) -> Option<usize> {
        self.is_position(node).then(|| self.positions[&node.key()])?
    }

    /// A mention of each racer's position that is valid at `site`.
    pub fn pair(&self, site: Node<'a>) -> Option<[Node<'a>; 2]> {
        let visible = |mention: &Node| {
            let root = mention.downwards().find(|part| part.is("identifier") && part.role() != "name");
            let declared = root.and_then(Node::declaration);
            declared.is_none_or(|declared| {
                declared.is_field() && declared.class() == site.class()
                    || declared.upwards().nth(2).is_some_and(|scope| scope.holds(site))
            })
        };
        let near = site.upwards().flat_map(Node::downwards).filter(|node| self.is_position(*node)).filter(visible);
        let of = |racer: Option<usize>, taken: Option<Node>| {
            near.clone().find(|node| self.owner(*node) == racer && taken.is_none_or(|taken| taken.key() != node.key()))
        };
        let first = of(Some(0), None).or_else(|| of(None, None))?;
        Some([first, of(Some(1), None).or_else(|| of(None, Some(first)))?])
    }

    pub fn twins(&self) -> Vec<[String; 2]> {
        let pairs = self.code.routines().filter_map(|routine| self.pair(routine.get("body")?));
        pairs.map(|pair| pair.map(Node::key)).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    /// Every comparison of a position with a constant.
    pub fn tests(&self) -> Vec<Test<'a>> {
        let tests = self.code.nodes().filter_map(Test::read);
        tests
            .filter(|test| !test.subject.draws() && test.subject.downwards().any(|part| self.is_position(part)))
            .collect()
    }

    /// The comparisons that ask whether a racer is home.
    pub fn finish_tests(&self) -> Vec<Test<'a>> {
        self.tests()
            .into_iter()
            .filter(|test| test.value >= SHORTEST_TRACK && self.limited_by(test).is_none())
            .collect()
    }

    /// The constant that a position is put back to when the test holds.
    pub fn limited_by(&self, test: &Test<'a>) -> Option<Node<'a>> {
        let choice = test.node.upwards().take(3).find(|outer| outer.condition() == Some(test.node))?;
        let value = match choice.get("consequence")?.statements()[..] {
            [only] if only.is("expression_statement") => {
                only.child().filter(|set| set.word("operator") == "=")?.get("right")?
            }
            [only] if only.is("return_statement") => only.child()?,
            [only] => only,
            _ => return None,
        };
        value.number().map(|_| value)
    }

    /// The first position that the program takes for the finish.
    pub fn finish(&self) -> i64 {
        let tests = self.finish_tests();
        let in_round = tests.iter().find(|test| self.round.is_some_and(|round| round.holds(test.node)));
        in_round.or(tests.first()).map_or(self.origin() + self.terms.race.squares - 1, Test::threshold)
    }

    /// The first values of the racers' positions.
    pub fn starts(&self) -> Vec<Node<'a>> {
        let mut starts = Vec::new();
        for value in self.code.nodes().filter(|node| self.is_position(*node)).flat_map(Node::values) {
            let numbers: Vec<Node> =
                value.all("array_initializer").next().map_or(vec![value], |list| list.children().collect());
            let is_first = value.upwards().all(|outer| !outer.is("if_statement") && Some(outer) != self.round);
            starts.extend(
                numbers
                    .into_iter()
                    .filter(|start| is_first && start.number().is_some() && !starts.contains(start))
                    .collect::<Vec<_>>(),
            );
        }
        starts
    }

    /// The position that stands for the first square: 0 or 1.
    pub fn origin(&self) -> i64 {
        self.starts().iter().filter_map(|start| start.number()).max().map_or(0, |start| start.clamp(0, 1))
    }

    /// A number as the student would write it at `site`: by a constant, if there is one near it.
    pub fn spell(&self, value: i64, site: Node<'a>) -> String {
        let is_visible = |declared: &Node| {
            declared.is_field()
                && declared.class() == site.class()
                && declared.parent().is_some_and(|field| field.has_modifier("static"))
                || declared.upwards().nth(2).is_some_and(|scope| scope.holds(site) && declared.precedes(site))
        };
        let constants = self.code.all("variable_declarator").filter(is_visible).filter_map(|declared| {
            let name = declared.get("name")?;
            Some((name, value - name.number().filter(|own| *own >= SHORTEST_TRACK && own.abs_diff(value) <= 1)?))
        });
        constants.min_by_key(|(_, off)| off.abs()).map_or(value.to_string(), |(name, off)| name.plus(off))
    }

    /// The variable that counts the ticks.
    pub fn counter(&self) -> Option<Node<'a>> {
        let round = self.round?;
        let is_per_tick =
            |write: &Node| write.upwards().find(|outer| outer.is_loop()).is_none_or(|inner| inner == round);
        let targets = round.reached().filter(is_per_tick).filter_map(Node::target).filter(|target| target.is_counter());
        let timed: Vec<Node> = self
            .saying(Message::Elapsed)
            .into_iter()
            .filter_map(Node::statement)
            .chain(round.get("condition"))
            .collect();
        targets.min_by_key(|target| {
            timed.iter().flat_map(|part| part.all("identifier")).all(|name| name.key() != target.key())
        })
    }

    pub fn tick(&self) -> Vec<Node<'a>> {
        let mut statements = self.round.and_then(|round| round.get("body")).map(Node::statements).unwrap_or_default();
        // The tick may be one call, or lie in a `try`.
        while let Some(&holder) = statements.iter().find(|holder| {
            self.moves(**holder) == [true; 2] && statements.iter().all(|other| other == *holder || !other.draws())
        }) {
            let Some(inner) = holder.get("body").or_else(|| holder.child()?.callee()?.get("body")).filter(|inner| {
                inner.statements() != statements
                    && !inner.holds(holder)
                    && holder.reach().len() > inner.reach().len() - usize::from(holder.holds(*inner))
            }) else {
                break;
            };
            statements = inner.statements();
        }
        statements
    }

    /// For each racer, whether a statement moves it.
    pub fn moves(&self, statement: Node<'a>) -> [bool; 2] {
        let changed: Vec<Node> =
            statement.reached().filter_map(Node::target).filter(|target| !target.is_counter()).collect();
        let calls = statement.all("method_invocation").filter(|call| {
            !call.is_print()
                && call.callee().is_some_and(|method| {
                    method.reached().any(|node| {
                        node.target().is_some_and(|target| {
                            !target.is_counter()
                                && target
                                    .declaration()
                                    .is_some_and(|declared| declared.is_field() || target.is("array_access"))
                                && !target.parent().is_some_and(|set| set.downwards().any(Node::is_text))
                        })
                    })
                })
        });
        let named: Vec<usize> =
            calls.filter_map(|call| self.named(&format!("{}.{}", call.word("object"), call.word("name")))).collect();
        [0, 1].map(|racer| {
            named.contains(&racer)
                || changed.iter().any(|target| {
                    self.owner(*target) == Some(racer)
                        && (statement.holds(*target) || target.declaration().is_some_and(Node::is_field))
                })
        })
    }

    /// Whether a statement leads to the drawing of a racer.
    pub fn shows(&self, statement: Node<'a>) -> bool {
        statement.reached().any(|node| self.letter(node).is_some() || self.is_shared_mark(node))
    }

    /// The code that draws the track.
    pub fn drawing(&self) -> Vec<Node<'a>> {
        let mut parts: Vec<Node> = Vec::new();
        for statement in self.tick().into_iter().filter(|statement| self.shows(*statement)) {
            parts.extend(
                statement.reach().into_iter().filter(|part| !parts.contains(part) && !part.draws()).collect::<Vec<_>>(),
            );
        }
        parts
    }

    /// The code that runs and ends the race: all but the drawing and the dice.
    pub fn flow(&self, own: Option<Node<'a>>) -> Vec<Node<'a>> {
        let drawing = self.drawing();
        let is_table = |statement: &Node| {
            statement.downwards().any(|node| {
                node.is("switch_block")
                    || node.is("if_statement") && node.get("alternative").is_some_and(|next| next.is("if_statement"))
            }) && self.moves(*statement) != [false; 2]
                && self.moves(*statement) != [true; 2]
        };
        let routines = self
            .code
            .routines()
            .filter(|routine| Some(*routine) == own || !routine.is_random_helper() && !drawing.contains(routine));
        routines
            .filter_map(|routine| routine.get("body"))
            .flat_map(Node::statements)
            .filter(|statement| !is_table(statement))
            .collect()
    }
}
