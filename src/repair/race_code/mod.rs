//! Finds the positions, the counter and the drawing in a race's code. The race loop comes from the grader's runs. The
//! rest is guessed from the syntax, and a wrong guess costs only a regrade.

mod texts;

use indexmap::IndexMap;

pub use texts::ResultText;

use crate::core::Place;
use crate::kinds::race::RaceSpec;
use crate::repair::ast::{Ast, AstNode};
use crate::repair::meaning::ConstantTest;

/// No track is shorter than this, so a position that is compared with this much or more is compared with the finish.
const SHORTEST_TRACK: i64 = 20;
/// A position that is compared with this much or less is compared with the start, which is 0 or 1.
pub const NEAR_START: i64 = 2;
/// How much each sign counts towards whose position a variable is. Its own name outweighs the rest together.
const OWN_NAME_VOTES: i32 = 16;
const METHOD_NAME_VOTES: i32 = 2;

pub struct RaceCode<'a> {
    pub code: &'a Ast,
    pub spec: RaceSpec,
    /// The loop that goes round once in each tick.
    pub race_loop: Option<AstNode<'a>>,
    /// Each expression that holds a position, and the racer that it belongs to. A helper's parameter belongs to neither.
    positions: IndexMap<String, Option<usize>>,
}

impl<'a> RaceCode<'a> {
    /// `loop_head` is a line of the loop in which the grader saw the ticks played.
    pub fn read(code: &'a Ast, spec: RaceSpec, loop_head: Option<&Place>) -> RaceCode<'a> {
        // A loop without a test has its head on the first line of its body, where a drawing loop may start too.
        let loops = code.nodes().filter(|node| node.is_loop() && loop_head.is_some_and(|head| node.spans(head)));
        let race_loop = loops.min_by_key(|found| (!found.draws(), found.range().len()));
        let mut race = RaceCode { code, spec, race_loop, positions: IndexMap::new() };
        let mut votes: IndexMap<String, i32> = IndexMap::new();
        for operand in code.nodes().filter(|node| race.is_measured(*node)) {
            if !votes.contains_key(&operand.key()) && race.may_be_position(operand) {
                votes.insert(operand.key(), race.vote(operand));
            }
        }
        let owner = |vote: i32| (vote != 0).then_some(usize::from(vote < 0));
        race.positions = votes.into_iter().map(|(key, vote)| (key, owner(vote))).collect();
        race
    }

    /// Whether the code compares or limits this variable, or finds a cell by it.
    fn is_measured(&self, node: AstNode) -> bool {
        let is_getter = node.is("method_invocation")
            && node.arguments().is_empty()
            && node.callee().is_some_and(|method| method.word("type") == "int");
        let passes_on = |outer: &AstNode| {
            outer.is("parenthesized_expression")
                || matches!(outer.word("operator"), "+" | "-") && outer.role() == "index"
        };
        let Some(user) = node.upwards().skip(1).find(|outer| !passes_on(outer)) else { return false };
        let is_limited =
            user.parent().is_some_and(|call| matches!(call.word("name"), "min" | "max")) && user.is("argument_list");
        let is_index = user.get("index").is_some_and(|index| index.contains(node)) && user.role() == "left";
        (node.variable().is_some() || is_getter) && (user.is_comparison() || is_limited || is_index)
    }

    fn may_be_position(&self, node: AstNode) -> bool {
        let is_number = node.declared_type().is_none_or(|kind| {
            ["int", "long", "short", "Integer", "var", "double"].iter().any(|number| kind.starts_with(number))
        });
        let is_roll = |value: &AstNode| {
            let builds_on_itself = value.downwards().any(|part| part.key() == node.key());
            !builds_on_itself
                && value.downwards().any(|call| {
                    call.is_draw()
                        || call.callee().is_some_and(|method| {
                            method.is_random_helper() || method.parameters().is_empty() && method.draws()
                        })
                })
        };
        let tests = self.code.nodes().filter_map(ConstantTest::read).filter(|test| test.subject.key() == node.key());
        let bounds: Vec<i64> = tests.map(|test| test.value).collect();
        let picks_a_move = bounds.iter().any(|bound| (NEAR_START + 1..SHORTEST_TRACK).contains(bound))
            && bounds.iter().all(|bound| *bound < SHORTEST_TRACK);
        let in_helper = node.routine().is_some_and(AstNode::is_random_helper);
        is_number
            && node.number().is_none()
            && node.word("field") != "length"
            && !node.is_counter()
            && !node.values().iter().any(is_roll)
            && !picks_a_move
            && !in_helper
            && !node.draws()
    }

    /// Counts the signs that a variable is the first racer's, less the signs that it is the second's. They are its name,
    /// the names of the methods that change it, and the letter or the result that it decides.
    fn vote(&self, variable: AstNode) -> i32 {
        let sign = |racer: Option<usize>| racer.map_or(0, |racer| 1 - 2 * racer as i32);
        let mut vote = OWN_NAME_VOTES * sign(self.named(variable.text()));
        for mention in self.code.nodes().filter(|node| node.kind() == variable.kind() && node.key() == variable.key()) {
            if let Some(write) = mention.parent().filter(|write| write.target() == Some(mention)) {
                let movers = write.all("method_invocation").chain(mention.routine());
                vote += METHOD_NAME_VOTES * movers.map(|mover| sign(self.named(mover.word("name")))).sum::<i32>();
            }
            let tested = mention.upwards().find(|outer| outer.role() == "condition");
            let is_alone = tested.is_some_and(|test| {
                test.bare().is_comparison()
                    && test.bare().children().filter(|side| side.number().is_none() && !side.is_counter()).count() == 1
            });
            let cell =
                mention.upwards().find(|outer| outer.role() == "left" && outer.is("array_access") && *outer != mention);
            let shown = tested
                .filter(|_| is_alone)
                .and_then(|test| test.parent()?.get("consequence"))
                .or(cell.and_then(AstNode::parent));
            for text in shown.into_iter().flat_map(AstNode::downwards) {
                let winner =
                    if let Some(ResultText::Wins(racer)) = self.result_text(text) { Some(racer) } else { None };
                vote += sign(self.letter(text).or(winner));
            }
        }
        vote
    }

    pub fn is_position(&self, node: AstNode) -> bool {
        let may_be = matches!(node.kind(), "identifier" | "field_access" | "array_access" | "method_invocation");
        may_be && !matches!(node.role(), "name" | "field") && self.positions.contains_key(&node.key())
    }

    /// The racer whose position this is.
    pub fn owner(&self, node: AstNode) -> Option<usize> {
        self.is_position(node).then(|| self.positions[&node.key()])?
    }

    /// A mention of each racer's position that is valid at `site`.
    pub fn pair(&self, site: AstNode<'a>) -> Option<[AstNode<'a>; 2]> {
        let visible = |mention: &AstNode| {
            let root = mention.downwards().find(|part| part.is("identifier") && part.role() != "name");
            let declared = root.and_then(AstNode::declaration);
            declared.is_none_or(|declared| {
                declared.is_field() && declared.class() == site.class() || declared.is_in_scope_at(site)
            })
        };
        let near = site.upwards().flat_map(AstNode::downwards).filter(|node| self.is_position(*node)).filter(visible);
        let of = |racer: Option<usize>, taken: Option<AstNode>| {
            near.clone().find(|node| self.owner(*node) == racer && taken.is_none_or(|taken| taken.key() != node.key()))
        };
        let first = of(Some(0), None).or_else(|| of(None, None))?;
        Some([first, of(Some(1), None).or_else(|| of(None, Some(first)))?])
    }

    /// Every comparison of a position with a constant.
    pub fn tests(&self) -> Vec<ConstantTest<'a>> {
        let tests = self.code.nodes().filter_map(ConstantTest::read);
        tests
            .filter(|test| !test.subject.draws() && test.subject.downwards().any(|part| self.is_position(part)))
            .collect()
    }

    /// The comparisons that ask whether a racer has finished.
    pub fn finish_tests(&self) -> Vec<ConstantTest<'a>> {
        self.tests()
            .into_iter()
            .filter(|test| test.value >= SHORTEST_TRACK && self.limited_by(test).is_none())
            .collect()
    }

    /// The constant that a position is put back to when the test holds.
    pub fn limited_by(&self, test: &ConstantTest<'a>) -> Option<AstNode<'a>> {
        let choice = test.node.upwards().find(|outer| outer.condition() == Some(test.node))?;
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
        let in_race_loop =
            tests.iter().find(|test| self.race_loop.is_some_and(|race_loop| race_loop.contains(test.node)));
        in_race_loop.or(tests.first()).map_or(self.origin() + self.spec.race.squares - 1, ConstantTest::threshold)
    }

    /// The first values of the racers' positions.
    pub fn starts(&self) -> Vec<AstNode<'a>> {
        let mut starts = Vec::new();
        for value in self.code.nodes().filter(|node| self.is_position(*node)).flat_map(AstNode::values) {
            let numbers: Vec<AstNode> =
                value.all("array_initializer").next().map_or(vec![value], |list| list.children().collect());
            let is_first = value.upwards().all(|outer| !outer.is("if_statement") && Some(outer) != self.race_loop);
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
    pub fn spell(&self, value: i64, site: AstNode<'a>) -> String {
        let is_visible = |declared: &AstNode| {
            declared.is_field()
                && declared.class() == site.class()
                && declared.parent().is_some_and(|field| field.has_modifier("static"))
                || declared.is_in_scope_at(site) && declared.precedes(site)
        };
        let constants = self.code.all("variable_declarator").filter(is_visible).filter_map(|declared| {
            let name = declared.get("name")?;
            Some((name, value - name.number().filter(|own| *own >= SHORTEST_TRACK && own.abs_diff(value) <= 1)?))
        });
        constants.min_by_key(|(_, off)| off.abs()).map_or(value.to_string(), |(name, off)| name.plus(off))
    }

    /// The variable that counts the ticks.
    pub fn counter(&self) -> Option<AstNode<'a>> {
        let race_loop = self.race_loop?;
        let is_per_tick =
            |write: &AstNode| write.upwards().find(|outer| outer.is_loop()).is_none_or(|inner| inner == race_loop);
        let targets =
            race_loop.reached().filter(is_per_tick).filter_map(AstNode::target).filter(|target| target.is_counter());
        let timed: Vec<AstNode> = self
            .saying(ResultText::Elapsed)
            .into_iter()
            .filter_map(AstNode::statement)
            .chain(race_loop.get("condition"))
            .collect();
        targets.min_by_key(|target| {
            timed.iter().flat_map(|part| part.all("identifier")).all(|name| name.key() != target.key())
        })
    }

    /// The statements that play one tick.
    pub fn tick(&self) -> Vec<AstNode<'a>> {
        let mut statements =
            self.race_loop.and_then(|race_loop| race_loop.get("body")).map(AstNode::statements).unwrap_or_default();
        // The tick may be one call, or lie in a `try`.
        while let Some(&holder) = statements.iter().find(|holder| {
            self.moves(**holder) == [true; 2] && statements.iter().all(|other| other == *holder || !other.draws())
        }) {
            let Some(inner) = holder.get("body").or_else(|| holder.child()?.callee()?.get("body")).filter(|inner| {
                inner.statements() != statements
                    && !inner.contains(holder)
                    && holder.reach().len() > inner.reach().len() - usize::from(holder.contains(*inner))
            }) else {
                break;
            };
            statements = inner.statements();
        }
        statements
    }

    /// For each racer, whether a statement moves it.
    pub fn moves(&self, statement: AstNode<'a>) -> [bool; 2] {
        let changed: Vec<AstNode> =
            statement.reached().filter_map(AstNode::target).filter(|target| !target.is_counter()).collect();
        let calls = statement.all("method_invocation").filter(|call| {
            !call.is_print()
                && call.callee().is_some_and(|method| {
                    method.reached().any(|node| {
                        node.target().is_some_and(|target| {
                            !target.is_counter()
                                && target
                                    .declaration()
                                    .is_some_and(|declared| declared.is_field() || target.is("array_access"))
                                && !target.parent().is_some_and(|set| set.downwards().any(AstNode::is_text))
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
                        && (statement.contains(*target) || target.declaration().is_some_and(AstNode::is_field))
                })
        })
    }

    /// Whether a statement leads to the drawing of a racer.
    pub fn shows(&self, statement: AstNode<'a>) -> bool {
        statement.reached().any(|node| self.letter(node).is_some() || self.is_shared_mark(node))
    }

    /// The code that draws the track.
    pub fn drawing(&self) -> Vec<AstNode<'a>> {
        let mut parts: Vec<AstNode> = Vec::new();
        for statement in self.tick().into_iter().filter(|statement| self.shows(*statement)) {
            parts.extend(
                statement.reach().into_iter().filter(|part| !parts.contains(part) && !part.draws()).collect::<Vec<_>>(),
            );
        }
        parts
    }

    /// The code that runs and ends the race: all but the drawing and the dice.
    pub fn flow(&self, own: Option<AstNode<'a>>) -> Vec<AstNode<'a>> {
        let drawing = self.drawing();
        let is_table = |statement: &AstNode| {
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
            .flat_map(AstNode::statements)
            .filter(|statement| !is_table(statement))
            .collect()
    }
}
