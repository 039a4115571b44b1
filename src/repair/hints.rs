//! Points a finding at the line of its cause and names the slip there, where the code shows that without a regrade.

use super::ast::{Ast, AstNode};
use super::finding::FindingInCode;
use super::progress::faults;
use super::remedies;
use super::slips::{ClassicSlip, Topic};
use crate::core::SourceFile;
use crate::core::report::Report;
use crate::kinds::Spec;

/// A slip further than this from the finding's line is more often a second fault than the cause of this one.
const NEAR_LINES: u32 = 8;

pub fn name_causes(spec: &Spec, files: &[SourceFile], report: &mut Report) {
    if faults(report).is_empty() {
        return;
    }
    let (Some(code), original) = (Ast::parse(files.to_vec()), report.clone()) else { return };
    for finding in report.items.iter_mut().flat_map(|item| &mut item.findings).filter(|finding| finding.price > 0) {
        let fault = FindingInCode::new(&code, spec, &original, finding);
        let slip = fault.slips().into_iter().find(|slip| explains(slip, &fault));
        let place = slip.as_ref().map(|slip| slip.node).or_else(|| remedies::evident(&fault)).map(AstNode::place);
        // A racer that is off the track makes a right line crash.
        let lacks_a_limit = matches!(finding.rule.as_str(), "start-wall" | "overshoot");
        // An instructor's own hint stands.
        if let Some(words) = slip.map(|slip| slip.words).filter(|_| !spec.hints.contains_key(&finding.rule)) {
            finding.hint = words;
        }
        if let Some(place) = place {
            (finding.file, finding.line) = (Some(place.file.clone()), Some(place.line));
            finding.values.near = Some(place);
        } else if let Some(near) = finding.values.near.as_ref().filter(|_| finding.line.is_none() || lacks_a_limit) {
            (finding.file, finding.line, finding.near_line) = (Some(near.file.clone()), None, Some(near.line));
        }
    }
}

/// Whether the slip would show as this finding. One that would not is still worth a regrade, but is not named.
fn explains(slip: &ClassicSlip, fault: &FindingInCode) -> bool {
    let rule = fault.finding.rule.as_str();
    let is_about_a_loop =
        rule.starts_with("race") || matches!(rule, "ends-early" | "tick-limit" | "wrong-length" | "program-fails");
    let near = fault.finding.values.near.as_ref().map(|near| near.line);
    let is_near = slip.node.routine() == fault.code.routine_at(fault.finding)
        && [fault.finding.line, near].iter().flatten().any(|line| slip.node.line().abs_diff(*line) <= NEAR_LINES);
    match fault.topic() {
        Some(Topic::Any) if slip.topics == [Topic::Drawing] => rule == "fact-missing",
        Some(Topic::Any) if matches!(rule, "not-random" | "fact-odds") => slip.topics.contains(&Topic::Dice),
        Some(Topic::Flow | Topic::Any) if slip.node.statement().is_some_and(AstNode::is_loop) => is_about_a_loop,
        Some(Topic::Flow | Topic::Any) => is_near,
        _ => true,
    }
}
