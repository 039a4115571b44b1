use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn parse(bytes: &[u8]) -> Result<Spreadsheet> {
    Spreadsheet::parse("t.csv".into(), bytes.to_vec(), &[&|cells| cells.iter().any(|cell| cell == "id")], "id")
}

fn filled(bytes: &[u8], changes: &[(usize, &str)]) -> Vec<u8> {
    let mut out = Vec::new();
    let changes = |_| Ok(changes.iter().map(|(column, value)| (*column, value.as_bytes().to_vec())).collect());
    parse(bytes).unwrap().write(&mut out, changes).unwrap();
    out
}

#[test]
fn only_the_changed_cells_differ() {
    let cases: [(&[u8], &[u8]); 5] = [
        (b"id,g\na,\n", b"id,g\na,\"1,5\"\n"),
        (b"Title, 2024\r\n\r\nid;g;n\r\n;;\r\nJos\xe9;7; x ", b"Title, 2024\r\n\r\nid;g;n\r\n;;\r\nJos\xe9;1,5; x "),
        (b"\xef\xbb\xbf\"id\"\t\"g\"\r\"a\"\"\n\"\t\r", b"\xef\xbb\xbf\"id\"\t\"g\"\r\"a\"\"\n\"\t\"1,5\"\r"),
        (b"sep=;\nid;g\na\n", b"sep=;\nid;g\na;1,5\n"),
        (b"id|g\n5\" disk|\n", b"id|g\n5\" disk|1,5\n"),
    ];
    for (before, after) in cases {
        assert_eq!(filled(before, &[(1, "1,5")]).escape_ascii().to_string(), after.escape_ascii().to_string());
    }
    assert_eq!(filled(b"id,a,b,c\nx", &[(1, "1"), (3, "3")]), b"id,a,b,c\nx,1,,3");
}

#[test]
fn utf16_stays_utf16() {
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let saved = |text: &str| text.encode_utf16().flat_map(order).collect::<Vec<u8>>();
        let upload = filled(&saved("\u{feff}id\tg\r\n\u{90a}🐢\t\r\n"), &[(1, "9")]);
        assert_eq!(upload, saved("\u{feff}id\tg\r\n\u{90a}🐢\t9\r\n"));
    }
}

#[test]
fn what_is_no_table_is_named() {
    let cases: [(&[u8], &str); 7] = [
        (b"\xd0\xcf\x11\xe0\xa1", "binary Excel workbook"),
        (b"PK\x03\x04", ".xlsx"),
        (b"\xef\xbb\xbf\n", "is empty"),
        (b"a,b\n", "no header row"),
        (b"id,g\na,\"x\nb,y\n", "row 2: a quotation mark"),
        (b"id,g\na,\"x\nb,\"y\"\n", "row 2: a quotation mark"),
        (b"id,g\n\na,87,5\n", "row 3: more cells"),
    ];
    for (bytes, cause) in cases {
        let error = parse(bytes).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_filled_cell_reads_back_and_leaves_its_neighbours(body in "[aé,;\" \r\n]{0,30}") {
        let bytes = format!("id,g,n\n{body}").into_bytes();
        if let Ok(before) = parse(&bytes) {
            prop_assert_eq!(&filled(&bytes, &[]), &bytes);
            let after = parse(&filled(&bytes, &[(1, "1,\"5")])).unwrap();
            prop_assert_eq!(before.rows.len(), after.rows.len());
            for (old, new) in before.rows.iter().zip(&after.rows) {
                let expected = [before.cell(old, 0), "1,\"5".into(), before.cell(old, 2)];
                prop_assert_eq!([0, 1, 2].map(|column| after.cell(new, column)), expected);
            }
        }
    }
}
