//! The report as one page that needs no other file.

use askama::Template;

use super::{Adjustment, Feedback, Report};
use crate::submission::SourceFile;

/// Colours, type, cards and tables, for every page that we write.
pub const STYLE: &str = include_str!("../../templates/report/base.css");

pub fn render(report: &Report, files: &[SourceFile], title: &str) -> String {
    render_adjusted(report, files, title, None)
}

pub fn render_adjusted(report: &Report, files: &[SourceFile], title: &str, adjustment: Option<&Adjustment>) -> String {
    Feedback { adjustment, ..Feedback::new(report, files) }.html(title)
}

#[derive(Template)]
#[template(ext = "html", source = "<!doctype html><meta charset=utf-8><title>{{ title }}</title><pre>{{ text }}</pre>")]
struct Page<'a> {
    title: &'a str,
    text: String,
}

impl Feedback<'_> {
    pub fn html(&self, title: &str) -> String {
        Page { title, text: self.plain_text() }.to_string()
    }
}
