//! The report as JUnit XML, with a test case for each rubric item.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::layout::one_line;
use super::{Feedback, ItemReport};

impl Feedback<'_> {
    pub fn junit(&self) -> String {
        let report = self.report;
        let mut suite = TestSuite::new(one_line(&report.spec, 200));
        for (name, value) in [("score", report.score), ("max", report.max), ("undecided", report.undecided)] {
            suite.add_property((name, value.to_string().as_str()));
        }
        suite.add_test_cases(report.items.iter().map(|item| self.test_case(item)));
        suite.set_system_out(self.plain_text());
        let mut document = quick_junit::Report::new("racecheck");
        document.add_test_suite(suite);
        document.to_string().expect("writing to memory cannot fail")
    }

    fn test_case(&self, item: &ItemReport) -> TestCase {
        let text = self.item_text(item);
        let mut status = match (item.lost() > 0, item.undecided > 0) {
            (false, false) => TestCaseStatus::success(),
            (false, true) => TestCaseStatus::skipped(),
            _ => TestCaseStatus::non_success(NonSuccessKind::Failure),
        };
        let charged = item.findings.iter().find(|finding| finding.points > 0);
        if let Some(why) = charged.map(|finding| &finding.message).or(item.undecided_reason.as_ref()) {
            status.set_message(format!("{} / {}: {}", item.score, item.max, one_line(why, 300)));
            status.set_description(&text);
        }
        if let Some(finding) = charged {
            status.set_type(&finding.rule);
        }
        // With its id, since GitLab drops a case whose name it has seen.
        let mut case = TestCase::new(one_line(&format!("{} [{}]", item.title, item.id), 200), status);
        case.set_classname(one_line(&format!("racecheck.{}", self.report.spec), 200));
        if item.score == item.max && !text.is_empty() {
            case.set_system_out(text);
        }
        case
    }
}
