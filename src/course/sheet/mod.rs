//! A table saved as text, which can be written back with some cells changed and every other byte as it was.
//!
//! The `csv` crate cannot tell where a field lies in its file, so the cells are split here.

mod workbook;

use std::borrow::Cow;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};

use self::workbook::MAX_MB;
use crate::core::error::{Error, Result};

/// Of two that fit equally well, the later is taken.
const SEPARATORS: [u8; 4] = *b"|,;\t";
/// How far down the header may be, below titles and empty rows.
const HEADER_WITHIN: usize = 50;

type IsHeader<'a> = &'a dyn Fn(&[String]) -> bool;

pub struct Spreadsheet {
    /// The file as the user named it.
    pub name: String,
    /// The file's bytes; those of UTF-16 as UTF-8.
    bytes: Vec<u8>,
    utf16: Option<&'static Encoding>,
    pub separator: u8,
    /// It was read from a workbook, and is written as CSV.
    pub is_workbook: bool,
    /// The names of the workbook's sheets that have such a header, where this is the first of several.
    pub alike_sheets: Vec<String>,
    pub header: SheetRow,
    /// The rows below the header, empty ones aside.
    pub rows: Vec<SheetRow>,
}

#[derive(Default)]
pub struct SheetRow {
    /// As a spreadsheet numbers it.
    pub number: usize,
    cells: Vec<Range<usize>>,
    unclosed_quote: bool,
}

impl Spreadsheet {
    /// Of a workbook, the first sheet that has the header.
    pub fn parse(name: String, bytes: Vec<u8>, is_header: &[IsHeader], wanted: &str) -> Result<Spreadsheet> {
        let mut sheets = Self::parse_all(name, bytes, is_header, wanted)?;
        let alike_sheets = Vec::from_iter(sheets.iter().map(|sheet| sheet.name.clone()).filter(|_| sheets.len() > 1));
        Ok(Spreadsheet { alike_sheets, ..sheets.swap_remove(0) })
    }

    /// Each sheet that has the header, and at least one. The first of `is_header` that knows some row by its cells
    /// decides, and `wanted` describes that row to the user.
    pub fn parse_all(name: String, bytes: Vec<u8>, is_header: &[IsHeader], wanted: &str) -> Result<Vec<Spreadsheet>> {
        let no_header = || Error::Input(format!("{name} has no header row with {wanted}"));
        let Some(tables) = workbook::tables(&bytes).map_err(|why| Error::Input(format!("{name} {why}")))? else {
            return Ok(vec![Self::parse_text(name.clone(), bytes, is_header)?.ok_or_else(no_header)?]);
        };
        for tests in is_header.chunks(1) {
            let mut sheets = Vec::new();
            for (title, table) in &tables {
                let name = if tables.len() > 1 { format!("{name}, sheet \"{title}\"") } else { name.clone() };
                let sheet = Self::parse_text(name, table.clone(), tests)?;
                sheets.extend(sheet.map(|sheet| Spreadsheet { is_workbook: true, ..sheet }));
            }
            if !sheets.is_empty() {
                return Ok(sheets);
            }
        }
        Err(if tables.is_empty() { Error::Input(format!("{name} is empty")) } else { no_header() })
    }

    /// `None` if it has no such header.
    fn parse_text(name: String, bytes: Vec<u8>, is_header: &[IsHeader]) -> Result<Option<Spreadsheet>> {
        let utf16 = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding).filter(|encoding| *encoding != UTF_8);
        let bytes = match utf16 {
            Some(encoding) => encoding.decode_without_bom_handling(&bytes).0.into_owned().into_bytes(),
            None => bytes,
        };
        if let Some(what) = why_no_table(&bytes) {
            return Err(Error::Input(format!("{name} {what}")));
        }
        let widest = |is_header: &IsHeader| {
            let found = SEPARATORS.into_iter().filter_map(|separator| {
                let mut top = split(&bytes, separator).take(HEADER_WITHIN);
                top.find(|row| is_header(&row.texts(&bytes))).map(|header| (separator, header))
            });
            // A heading may hold another separator, so the rows below have a say too.
            found.max_by_key(|(separator, header)| {
                let rows = split(&bytes, *separator).skip(header.number - 1).take(HEADER_WITHIN);
                rows.map(|row| row.cells.len().min(header.cells.len())).sum::<usize>()
            })
        };
        let Some((separator, header)) = is_header.iter().find_map(widest) else { return Ok(None) };
        let mut rows: Vec<SheetRow> = split(&bytes, separator).skip(header.number).collect();
        rows.retain(|row| row.texts(&bytes).iter().any(|text| !text.is_empty()));
        let sheet =
            Spreadsheet { name, bytes, utf16, separator, is_workbook: false, alike_sheets: Vec::new(), header, rows };
        sheet.rows.iter().try_for_each(|row| sheet.check_shape(row))?;
        Ok(Some(sheet))
    }

    fn check_shape(&self, row: &SheetRow) -> Result<()> {
        if row.unclosed_quote {
            Err(self.error(row, "a quotation mark is opened and not closed at the end of its cell"))
        } else if (self.header.cells.len()..row.cells.len()).any(|column| !self.cell(row, column).is_empty()) {
            let separator = char::from(self.separator);
            Err(self
                .error(row, &format!("more cells than the header has; put text that holds {separator:?} in quotes")))
        } else {
            Ok(())
        }
    }

    pub fn headings(&self) -> Vec<String> {
        self.header.texts(&self.bytes)
    }

    /// Puts a hyphen for each space of `words`, where a heading holds them.
    pub fn hyphenate(&mut self, column: usize, words: &str) {
        let heading = &mut self.bytes[self.header.cells[column].clone()];
        while let Some(at) = heading.windows(words.len()).position(|part| part == words.as_bytes()) {
            heading[at..at + words.len()].copy_from_slice(words.replace(' ', "-").as_bytes());
        }
    }

    /// Trimmed, and empty past the row's end.
    pub fn cell(&self, row: &SheetRow, column: usize) -> String {
        row.cells.get(column).map_or_else(String::new, |cell| text(&self.bytes[cell.clone()]))
    }

    /// A cell's text in the file's own encoding, to be written back.
    pub fn undecoded(&self, row: &SheetRow, column: usize) -> Vec<u8> {
        row.cells.get(column).map_or_else(Vec::new, |cell| unquoted(&self.bytes[cell.clone()]))
    }

    pub fn place(&self, row: &SheetRow) -> String {
        format!("{}, row {}", self.name, row.number)
    }

    pub fn error(&self, row: &SheetRow, what: &str) -> Error {
        Error::Input(format!("{}: {what}", self.place(row)))
    }

    /// Writes the file again. `changes` gives the new cells of the row with that index, from left to right.
    pub fn write(
        &self,
        out: &mut dyn Write,
        mut changes: impl FnMut(usize) -> io::Result<Vec<(usize, Vec<u8>)>>,
    ) -> io::Result<()> {
        let mut put = |bytes: &[u8]| out.write_all(&self.encoded(bytes));
        let is_quoted = |cell: &Range<usize>| self.bytes[cell.clone()].trim_ascii_start().starts_with(b"\"");
        let mut done = 0;
        for (index, row) in self.rows.iter().enumerate() {
            let end = row.cells.last().map_or(done, |cell| cell.end);
            let all_quoted = row.cells.iter().all(|cell| cell.is_empty() || is_quoted(cell));
            let mut width = row.cells.len();
            for (column, value) in changes(index)? {
                let cell = row.cells.get(column).cloned().unwrap_or(end..end);
                put(&self.bytes[done..cell.start])?;
                put(&vec![self.separator; (column + 1).saturating_sub(width)])?;
                let needs_quotes = value.iter().any(|byte| [b'"', b'\r', b'\n', self.separator].contains(byte));
                if all_quoted || is_quoted(&cell) || needs_quotes {
                    let doubled = Vec::from_iter(value.split(|byte| *byte == b'"')).join(&b"\"\""[..]);
                    put(&[b"\"", &doubled[..], b"\""].concat())?;
                } else {
                    put(&value)?;
                }
                (done, width) = (cell.end, width.max(column + 1));
            }
        }
        put(&self.bytes[done..])
    }

    /// Writes only the header, and the rows with those indexes, in those columns.
    pub fn write_part(
        &self,
        out: &mut dyn Write,
        (rows, columns): (&[usize], &[usize]),
        mut changes: impl FnMut(usize) -> io::Result<Vec<(usize, Vec<u8>)>>,
    ) -> io::Result<()> {
        let mark = &self.bytes[..Encoding::for_bom(&self.bytes).map_or(0, |(_, length)| length)];
        let line = |row: &SheetRow| {
            let cell = |column: &usize| row.cells.get(*column).map_or(&[][..], |cell| &self.bytes[cell.clone()]);
            [&Vec::from_iter(columns.iter().map(cell)).join(&self.separator)[..], b"\r\n"].concat()
        };
        let mut bytes = [mark, &line(&self.header)].concat();
        rows.iter().for_each(|row| bytes.extend(line(&self.rows[*row])));
        let below = split(&bytes, self.separator).skip(1).collect();
        let part = Spreadsheet {
            name: String::new(),
            alike_sheets: Vec::new(),
            header: SheetRow::default(),
            rows: below,
            bytes,
            ..*self
        };
        let moved = |(column, value)| Some((columns.iter().position(|kept| *kept == column)?, value));
        part.write(out, |index| Ok(changes(rows[index])?.into_iter().filter_map(moved).collect()))
    }

    fn encoded<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        let Some(encoding) = self.utf16 else { return bytes.into() };
        let order = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        String::from_utf8_lossy(bytes).encode_utf16().flat_map(order).collect()
    }
}

/// A table's file, up to just past the limit.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take((MAX_MB << 20) + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::Input(format!("cannot read {}: {error}", path.display())))?;
    Ok(bytes)
}

impl SheetRow {
    fn texts(&self, bytes: &[u8]) -> Vec<String> {
        self.cells.iter().map(|cell| text(&bytes[cell.clone()])).collect()
    }
}

fn why_no_table(bytes: &[u8]) -> Option<String> {
    let what = if bytes.len() as u64 > MAX_MB << 20 {
        return Some(format!("is over the limit of {MAX_MB} MB"));
    } else if UTF_8.decode(bytes).0.trim().is_empty() {
        return Some("is empty".into());
    } else if bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        "a binary Excel workbook (.xls)"
    } else if bytes.starts_with(b"PK\x03\x04") {
        "a zip, or a workbook other than a sound .xlsx"
    } else if bytes.starts_with(b"%PDF") {
        "a PDF"
    } else if bytes.contains(&0) {
        "binary, or UTF-16 without a byte-order mark"
    } else {
        return None;
    };
    Some(format!("is {what}, not a text table; save it as CSV UTF-8, or use the file as it was downloaded"))
}

fn text(cell: &[u8]) -> String {
    UTF_8.decode(&unquoted(cell)).0.trim().to_owned()
}

fn unquoted(cell: &[u8]) -> Vec<u8> {
    let Some(inner) = cell.trim_ascii().strip_prefix(b"\"").and_then(|inner| inner.strip_suffix(b"\"")) else {
        return cell.to_vec();
    };
    let mut is_second_mark = false;
    let kept = inner.iter().copied().filter(|byte| {
        let kept = !(is_second_mark && *byte == b'"');
        is_second_mark = kept && *byte == b'"';
        kept
    });
    kept.collect()
}

fn split(bytes: &[u8], separator: u8) -> impl Iterator<Item = SheetRow> {
    let mut at = Encoding::for_bom(bytes).map_or(0, |(_, length)| length);
    let run = move |from: usize, goes_on: &dyn Fn(u8) -> bool| {
        from + bytes[from..].iter().take_while(|byte| goes_on(**byte)).count()
    };
    (1..).map_while(move |number| {
        bytes.get(at)?;
        let mut row = SheetRow { number, ..SheetRow::default() };
        loop {
            let mut inside = run(at, &|byte| byte == b' ');
            let quoted = bytes.get(inside) == Some(&b'"');
            // A doubled quotation mark closes the text and opens it again.
            while bytes.get(inside) == Some(&b'"') {
                let close = run(inside + 1, &|byte| byte != b'"');
                row.unclosed_quote |= close == bytes.len();
                inside = bytes.len().min(close + 1);
            }
            let end = run(inside, &|byte| ![separator, b'\r', b'\n'].contains(&byte));
            // Text after the closing mark, lines further down: a stray mark has swallowed rows.
            row.unclosed_quote |=
                quoted && !bytes[inside..end].trim_ascii().is_empty() && bytes[at..inside].contains(&b'\n');
            row.cells.push(at..end);
            at = bytes.len().min(end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 });
            if bytes.get(end) != Some(&separator) {
                return Some(row);
            }
        }
    })
}

#[cfg(test)]
mod tests;
