//! Turns the visible sheets of an `.xlsx` workbook into CSV.

use std::io::Cursor;

use calamine::{Data, Reader, SheetVisible, Xlsx, XlsxError};

/// For a table in any form.
pub const MAX_MB: u64 = 64;
const MAX_CELLS: usize = 4_000_000;

/// A sheet's name, and its cells as CSV.
pub type NamedTable = (String, Vec<u8>);

/// `None` if the bytes are no such workbook. The error completes a sentence that starts with the file's name.
pub fn tables(bytes: &[u8]) -> Result<Option<Vec<NamedTable>>, String> {
    let Ok(zip) = zip::ZipArchive::new(Cursor::new(bytes)) else { return Ok(None) };
    if zip.decompressed_size().is_none_or(|size| size > u128::from(MAX_MB << 20)) {
        return Err(format!("is over the limit of {MAX_MB} MB once unpacked"));
    }
    let Ok(mut workbook) = Xlsx::new(Cursor::new(bytes)) else { return Ok(None) };
    let mut tables = Vec::new();
    let visible = workbook.sheets_metadata().iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
    for name in Vec::from_iter(visible.map(|sheet| sheet.name.clone())) {
        let cells = match cells(&mut workbook, &name) {
            Err(XlsxError::NotAWorksheet(_)) => continue,
            cells => cells.map_err(|error| format!("is a damaged workbook: {error}"))?,
        };
        let extent = |of: fn(&WorkbookCell) -> usize| cells.iter().map(|cell| of(cell) + 1).max().unwrap_or(0);
        let (height, width) = (extent(|cell| cell.0), extent(|cell| cell.1));
        if height.saturating_mul(width) > MAX_CELLS {
            return Err(format!("is over the limit of {MAX_CELLS} cells"));
        }
        let mut grid = vec![String::new(); height * width];
        cells.into_iter().for_each(|(row, column, text)| grid[row * width + column] = text);
        let mut table = csv::Writer::from_writer("\u{feff}".as_bytes().to_vec());
        grid.chunks(width.max(1)).for_each(|row| table.write_record(row).expect("rows of one width"));
        tables.extend(table.into_inner().ok().filter(|_| height > 0).map(|table| (name, table)));
    }
    Ok(Some(tables).filter(|_| !workbook.sheet_names().is_empty()))
}

/// Its row, its column and its text.
type WorkbookCell = (usize, usize, String);

fn cells(workbook: &mut Xlsx<Cursor<&[u8]>>, sheet: &str) -> Result<Vec<WorkbookCell>, XlsxError> {
    let (mut reader, mut cells) = (workbook.worksheet_cells_reader(sheet)?, Vec::new());
    while let Some((cell, style)) = reader.next_cell_with_style_id()? {
        let (row, column) = cell.get_position();
        let format = reader.styles().get(style).and_then(|style| style.number_format.as_ref());
        let text = match cell.get_value().clone().into() {
            Data::Float(share) if format.is_some_and(|format| is_percentage(&format.format_code)) => {
                text(Data::Float(share * 100.0)) + "%"
            }
            value => text(value),
        };
        cells.extend((!text.is_empty()).then_some((row as usize, column as usize, text)));
    }
    Ok(cells)
}

/// A percent sign in quotes or after a backslash is only a label, and leaves the number as it is.
fn is_percentage(format: &str) -> bool {
    format.replace("\\%", "").split('"').step_by(2).any(|part| part.contains('%'))
}

fn text(value: Data) -> String {
    match value {
        Data::DateTime(time) if time.is_datetime() => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        // A formula's result may be off in its last digits, which the spreadsheet does not show.
        Data::Float(number) if number.fract() != 0.0 => ((number * 1e9).round() / 1e9).to_string(),
        other => other.to_string(),
    }
}
