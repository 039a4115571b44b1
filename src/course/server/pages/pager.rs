//! Cuts a long list into pages.

use askama::Template;

use crate::course::server::query::PageQuery;

pub const ROWS_ON_A_PAGE: usize = 100;

#[derive(Template)]
#[template(path = "course/server/templates/pager.html")]
pub struct Pager {
    address: String,
    pub page: usize,
    pages: usize,
}

impl Pager {
    pub fn new(address: String, rows: usize, choice: &PageQuery) -> Pager {
        let pages = rows.div_ceil(ROWS_ON_A_PAGE).max(1);
        Pager { address, page: choice.page.unwrap_or(1).clamp(1, pages), pages }
    }

    pub fn cut<T>(&self, rows: impl Iterator<Item = T>) -> Vec<T> {
        rows.skip((self.page - 1) * ROWS_ON_A_PAGE).take(ROWS_ON_A_PAGE).collect()
    }

    pub fn link(&self, page: usize) -> String {
        format!("{}page={page}", self.address)
    }
}
