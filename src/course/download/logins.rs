//! The table that says who each login of a repository is.

use std::collections::HashMap;

use crate::core::error::Result;
use crate::course::sheet::Spreadsheet;
use crate::course::words::{loose_id, squeezed};

const LOGIN: &str = "githubusername";
const WANTED: &str = "the columns github_username and identifier";

/// Who each login is: the identifier that the instructor gave them, and their name.
pub struct Logins(pub(super) HashMap<String, (String, String)>);

impl Logins {
    pub fn parse(name: String, bytes: Vec<u8>) -> Result<Logins> {
        let find = |cells: &[String], names: &[&str]| cells.iter().position(|cell| names.contains(&&*squeezed(cell)));
        let columns = |cells: &[String]| find(cells, &[LOGIN]).zip(find(cells, &["identifier", "rosteridentifier"]));
        let sheet = Spreadsheet::parse(name, bytes, &[&|cells| columns(cells).is_some()], WANTED)?;
        let (login, identifier) = columns(&sheet.headings()).unwrap_or_default();
        let name = find(&sheet.headings(), &["name"]).unwrap_or(usize::MAX);
        let person = |row| (loose_id(&sheet.cell(row, login)), (sheet.cell(row, identifier), sheet.cell(row, name)));
        Ok(Logins(sheet.rows.iter().map(person).filter(|(login, _)| !login.is_empty()).collect()))
    }
}
