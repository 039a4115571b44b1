//! Remedies for a move whose steps are not those of the assignment's table.

use super::FindingInCode;
use crate::repair::ast::AstNode;
use crate::repair::revision::Patch;

/// The least and the greatest number of a range.
type NumberRange = (i64, i64);

/// The usual dice for picking a row of the table. They give no distance.
const ROW_DICE: [NumberRange; 4] = [(0, 9), (1, 10), (0, 99), (1, 100)];

/// How far one branch of a move goes: a call of the random helper, or a number that is added to the position.
struct StepAmount<'a> {
    node: AstNode<'a>,
    limits: NumberRange,
    /// The `+=` or `-=` that applies it directly. Without one, the direction of the step is not known.
    operator: Option<AstNode<'a>>,
}

impl<'a> StepAmount<'a> {
    fn read(node: AstNode<'a>, is_position: impl Fn(AstNode) -> bool) -> Option<StepAmount<'a>> {
        let change = node.parent().filter(|change| node.role() == "right" && change.target().is_some_and(&is_position));
        let operator =
            change.and_then(|change| change.get("operator")).filter(|sign| matches!(sign.text(), "+=" | "-="));
        let (one, other) = node.helper_limits().or(operator.and(node.number()).map(|number| (number, number)))?;
        Some(StepAmount { node, limits: (one.min(other), one.max(other)), operator })
    }

    /// Whether it would give the steps of `row` with these limits.
    fn gives(&self, limits: NumberRange, row: NumberRange) -> bool {
        match self.operator.map(AstNode::text) {
            Some("+=") => limits == row,
            Some(_) => negated(limits) == row,
            None => limits == row || negated(limits) == row,
        }
    }

    /// The patch that makes it give the steps of `row`, if it is near enough to have been meant for that row.
    fn made_to_give(&self, row: NumberRange) -> Option<Patch> {
        if let Some(operator) = self.operator.filter(|_| self.gives(negated(self.limits), row)) {
            return Some(change(operator, if operator.text() == "+=" { "-=" } else { "+=" }));
        }
        let shares_an_end = |(low, high): NumberRange| low < high && (low == self.limits.0 || high == self.limits.1);
        let limits = [row, negated(row)].into_iter().find(|limits| self.gives(*limits, row) && shares_an_end(*limits));
        self.with_limits(limits?)
    }

    fn with_limits(&self, (low, high): NumberRange) -> Option<Patch> {
        let helper = self.node.callee().or(self.node.code.random_helper())?;
        let (first, second) = if helper.takes_high_limit_first() { (high, low) } else { (low, high) };
        let callee = self.node.text().split_once('(').filter(|_| self.node.callee().is_some());
        let name = callee.map_or(helper.word("name"), |(name, _)| name);
        Some(change(self.node, &format!("{name}({first}, {second})")))
    }
}

fn negated((low, high): NumberRange) -> NumberRange {
    (high.saturating_neg(), low.saturating_neg())
}

fn change(node: AstNode, text: &str) -> Patch {
    let around = node.parent().filter(|_| node.callee().is_none()).unwrap_or(node);
    around.change_part(node, text)
}

/// Each amount that is in no row of the racer's table, with the patches that would put it in a row that the move lacks.
fn wrong_steps<'a>(fault: &FindingInCode<'a>) -> Vec<(AstNode<'a>, Vec<Patch>)> {
    let (Some(race), "move-odds") = (&fault.race, fault.finding.rule.as_str()) else { return Vec::new() };
    let Some(index) = (0..2).find(|index| Some(&race.spec.racer(*index).name) == fault.finding.racer.as_ref()) else {
        return Vec::new();
    };
    let rows_of = |racer: usize| race.spec.racer(racer).moves.iter().map(|row| row.steps().into_inner());
    let is_own_position = |target: AstNode| race.is_position(target) && race.owner(target) != Some(1 - index);
    let nodes = fault.scope().into_iter().flat_map(AstNode::downwards);
    let amounts: Vec<StepAmount> = nodes.filter_map(|node| StepAmount::read(node, is_own_position)).collect();
    let lacking = rows_of(index).filter(|row| !amounts.iter().any(|amount| amount.gives(amount.limits, *row)));
    let lacking: Vec<NumberRange> = lacking.collect();

    let is_own_method =
        fault.code.routine_at(fault.finding).is_some_and(|own| race.named(own.word("name")) == Some(index));
    let mut wrong = Vec::new();
    for amount in amounts.iter().filter(|amount| !ROW_DICE.contains(&amount.limits)) {
        // A method that is not named for this racer may move both, so the amount may be right for the other.
        let mut rows = rows_of(index).chain(rows_of(1 - index).filter(|_| amount.operator.is_none() && !is_own_method));
        if rows.any(|row| amount.gives(amount.limits, row)) {
            continue;
        }
        let is_one_off = |(low, high): &NumberRange| {
            low.abs_diff(amount.limits.0).saturating_add(high.abs_diff(amount.limits.1)) == 1
        };
        let row_dice = ROW_DICE.into_iter().filter(|die| amount.operator.is_none() && is_one_off(die));
        let patches = lacking.iter().filter_map(|row| amount.made_to_give(*row));
        wrong.push((amount.node, row_dice.filter_map(|die| amount.with_limits(die)).chain(patches).collect()));
    }
    wrong
}

pub fn remedies(fault: &FindingInCode) -> Vec<Patch> {
    let wrong = wrong_steps(fault).into_iter().flat_map(|(_, patches)| patches);
    let nodes = fault.scope().into_iter().flat_map(AstNode::downwards).filter(|_| fault.finding.rule == "move-odds");
    wrong.chain(nodes.filter_map(counted_as_its_cases)).collect()
}

/// For a switch whose die counts from 0 while its cases count from 1, or the other way round.
fn counted_as_its_cases(switch: AstNode) -> Option<Patch> {
    let die = switch.condition().filter(|_| switch.is("switch_expression"))?;
    let die = StepAmount::read(die.definition().unwrap_or(die), |_| false)?;
    let (low, high) = die.limits;
    let mut cases = switch.all("switch_label").flat_map(AstNode::children).filter_map(AstNode::number);
    let by = cases.find(|case| !(low..=high).contains(case)).map(|unreached| if unreached > high { 1 } else { -1 })?;
    die.with_limits((low.saturating_add(by), high.saturating_add(by)))
}

/// The one amount that is in no row of the table. An amount that is part of a sum may be right all the same.
pub fn only_wrong_step<'a>(fault: &FindingInCode<'a>) -> Option<AstNode<'a>> {
    match &wrong_steps(fault)[..] {
        [(node, patches)] if !patches.is_empty() && !node.parent()?.is("binary_expression") => Some(*node),
        _ => None,
    }
}
