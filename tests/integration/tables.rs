//! CSV files, as people and spreadsheets save them.

use hyperconf::data::{Dataset, Load, Table, TableSettings};
use hyperconf::{Config, Result};

use crate::support::*;

fn load(bytes: impl AsRef<[u8]>, settings: &str) -> Result<Table, String> {
    let folder = Folder::with(&[]);
    let mut chosen = TableSettings::default();
    chosen.override_with(settings).unwrap();
    Table::load(&folder.write("t.csv", bytes), &chosen)
        .map_err(|error| folder.relative(&error.to_string()))
}

/// The ids, the classes, and each row's class and features.
#[track_caller]
fn read(bytes: impl AsRef<[u8]>, settings: &str) -> String {
    let table = load(bytes, settings).unwrap_or_else(|error| panic!("{error}"));
    let rows = (0..table.len()).map(|index| table.get(index).unwrap());
    let rows: Vec<_> = rows
        .map(|row| {
            format!(
                "{}{:?}",
                row.class.map_or(String::new(), |it| it.to_string()),
                row.features
            )
        })
        .collect();
    let ids = table
        .ids()
        .map_or("-".to_owned(), |ids| serde_json::to_string(ids).unwrap());
    format!(
        "{ids} {} {}",
        table.classes().map_or("-".to_owned(), |it| it.join("/")),
        rows.join(" ")
    )
}

const PLAIN: &str = "id,y,a,b\n2,10,0.5,1234.5\n1,9,-1e-3,7\n";
const MEANING: &str = "[2,1] 9/10 1[0.5, 1234.5] 0[-0.001, 7.0]";

#[test]
fn every_way_of_saving_reads_the_same() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(bytes))
    };
    assert_eq!(
        read(utf16(&PLAIN.replace(',', "\t"), u16::to_le_bytes), ""),
        MEANING
    );
    assert_eq!(read(utf16(PLAIN, u16::to_be_bytes), ""), MEANING);
    for text in [
        PLAIN,
        PLAIN.trim_end(),
        &format!("\u{feff}{PLAIN}"),
        &PLAIN.replace('\n', "\r\n"),
        &PLAIN.replace('\n', "\r"),
        &PLAIN.replace('\n', "\n\n,,,\n \n"),
        &PLAIN.replace('\n', ",,\n"),
        &PLAIN.replace(',', ", "),
        &PLAIN.replace(',', "|"),
        &PLAIN.replace(',', ";").replace('.', ","),
        &format!("sep=;\n{}", PLAIN.replace(',', ";")),
        &format!("Sales, by region\nExported:,2024,,\nID,77\n\n{PLAIN}"),
        &format!("Results; final,,,\n{PLAIN}"),
        " ID ,\u{a0}Y,\"a\n(mm)\",b\n2,10,0.5,1234.5\n1,9,-1e-3,7\n",
        ",id,y,a,b\n,2,10,0.5,1234.5\n,1,9,-1e-3,7\n",
        "0,1,Target,sid\n+.5,1234.5,10,2\n−0.001,7.,9,1\n",
        "\"id\",\"y\",\"a\",\"b\"\n2,10,\"0,5\",\"1.234,5\"\n1,9,\"-1,0E-03\",7\n",
        "id;label;a, mm;b\n2;10;0,5;1\u{a0}234,5\n1;9;-0,001;7\n",
        "id,y,a,b\n2,10,0.5,\"1,234.5\"\n1,9,-0.001,7\n",
    ] {
        assert_eq!(read(text, ""), MEANING, "{text:?}");
    }
}

#[test]
fn columns_take_their_roles() {
    for (text, settings, meaning) in [
        (
            "id,sid,target,y\n1,2,3,4\n",
            "id=id,label=y",
            "[1] 4 0[2.0, 3.0]",
        ),
        ("a\n1\n2\n", "", "- - [1.0] [2.0]"),
        ("id\nb\na\n", "", r#"["b","a"] - [] []"#),
        (
            "id,label\nb,dog\na,Cat\nc,none\n",
            "",
            r#"["b","a","c"] Cat/dog/none 1[] 0[] 2[]"#,
        ),
        (
            "id,a\n007,TRUE\n=\"08\",false\n7,1\n",
            "",
            r#"["007","08","7"] - [1.0] [0.0] [1.0]"#,
        ),
        (
            "id,a\n10,1\n9,1\n",
            "text_ids=true",
            r#"["10","9"] - [1.0] [1.0]"#,
        ),
        (
            "y,a\n1.0,1\n1,2\n-2,3\n",
            "",
            "- -2/1.0 1[1.0] 1[2.0] 0[3.0]",
        ),
        (
            "key,y,Churn,note\nk,1,no,hi\n",
            "id=KEY,label=churn,drop=[note]",
            r#"["k"] no 0[1.0]"#,
        ),
        (",a\n0,5\n1,6\n", "id=''", "[0,1] - [5.0] [6.0]"),
        (
            "a,b\n1,\nNA,2\n3,4\n",
            "fill=mean",
            "- - [1.0, 3.0] [2.0, 2.0] [3.0, 4.0]",
        ),
        ("a,b\n1,\nnan,2\n", "fill=-1", "- - [1.0, -1.0] [-1.0, 2.0]"),
        ("a;b\n1,234;5\n", "decimal=comma", "- - [1.234, 5.0]"),
        ("a;b\n1,234;5\n", "decimal=point", "- - [1234.0, 5.0]"),
        ("a;b\n1,234;5\n0,5;6\n", "", "- - [1.234, 5.0] [0.5, 6.0]"),
        (
            "a;b\n1.234;5\n2.000,5;6\n",
            "",
            "- - [1234.0, 5.0] [2000.5, 6.0]",
        ),
        ("a,b\n1.234,5\n", "", "- - [1.234, 5.0]"),
        ("x,z\n400,500.5\n1,2\n", "header_line=2", "- - [1.0, 2.0]"),
        ("y\na\nA\n", "exact_labels=true", "- A/a 1[] 0[]"),
        ("a:b\n1:2\n", "separator=:", "- - [1.0, 2.0]"),
        ("a\n0,5\n", "separator=;", "- - [0.5]"),
    ] {
        assert_eq!(read(text, settings), meaning, "{text:?}");
    }
    assert_eq!(
        read(b"y,a\ncaf\xe9,1\n", "encoding=windows-1252"),
        "- café 0[1.0]"
    );

    let table = load("y, long  name \n0.25,1\n", "regression=true").unwrap();
    assert_eq!(
        (table.classes(), table.get(0).unwrap().target),
        (None, Some(0.25))
    );
    assert_eq!(table.feature_names(), ["long name"]);
    assert!(table.get(1).is_err());
}

#[test]
fn labels_are_one_class_only_if_they_are_the_same_whole_number() {
    for (labels, settings, classes) in [
        ("420 0420 900 0420", "", "0420/420/900"),
        (
            "9007199254740993 9007199254740992",
            "",
            "9007199254740992/9007199254740993",
        ),
        (
            "-9007199254740992 -9007199254740993.0",
            "",
            "-9007199254740993.0/-9007199254740992",
        ),
        ("1 01 +1 1.0 TRUE -0.0 0 false", "", "-0.0/01/1"),
        ("1.10 1.1 1 1.0", "exact_labels=true", "1/1.0/1.1/1.10"),
        ("EU NA SA", "exact_labels=true", "EU/NA/SA"),
        ("0 1 None", "exact_labels=true", "0/1/None"),
        ("Mild None 3", "", "3/Mild/None"),
    ] {
        let table = load(format!("y\n{}", labels.replace(' ', "\n")), settings).unwrap();
        assert_eq!(table.classes().unwrap().join("/"), classes, "{labels}");
    }
    assert_eq!(
        read("y,a\n420,1\n0420,2\n420.0,3\n", ""),
        "- 0420/420 1[1.0] 0[2.0] 1[3.0]"
    );
    for (labels, complaint) in [
        ("1.1 1.10", "row 3, column `y` is nearly the same"),
        ("1000 1e3", "row 3, column `y` is nearly the same"),
        (
            "0.1 0.10000000000000000001",
            "row 3, column `y` is nearly the same",
        ),
        ("0 1 None", "row 4, column `y` has no label"),
        ("0 - 1 unknown", "row 3, column `y` has no label"),
        ("0 #VALUE!", "row 3, column `y` is a spreadsheet's error"),
        (
            "cat #REF! dog",
            "row 3, column `y` is a spreadsheet's error",
        ),
        ("cat #WERT!", "row 3, column `y` is a spreadsheet's error"),
        (r"cat \N", "row 3, column `y` has no label"),
        ("1 cat 1.0", "row 4, column `y` is nearly the same"),
    ] {
        let text = format!("y\n{}", labels.replace(' ', "\n"));
        assert_says(load(text, "").unwrap_err(), complaint);
    }
}

#[test]
fn a_word_for_missing_does_not_turn_integer_ids_into_text() {
    let text = "id,a\n10,1\nNA,2\n9,3\n";
    assert_says(load(text, "").unwrap_err(), "row 3, column `id` has no id");
    assert_eq!(
        read(text, "text_ids=true"),
        r#"["10","NA","9"] - [1.0] [2.0] [3.0]"#
    );
    assert_eq!(
        read("id,a\nNA,1\nEU,2\n", ""),
        r#"["NA","EU"] - [1.0] [2.0]"#
    );
}

#[test]
fn ids_that_were_saved_as_floats_are_integers() {
    for (text, settings, meaning) in [
        ("id,a\n10.0,1\n9,2\n", "", "[10,9] - [1.0] [2.0]"),
        ("id;a\n10,0;1\n", "", "[10] - [1.0]"),
        ("# id,a\n1.200000000000000000e+01,1\n", "", "[12] - [1.0]"),
        ("id,a\n1.0,1\n1.1,2\n", "", r#"["1.0","1.1"] - [1.0] [2.0]"#),
        ("id,a\n3.,1\n", "", r#"["3."] - [1.0]"#),
        ("id;a\n7.000;1\n", "", r#"["7.000"] - [1.0]"#),
        ("id,a\n1.0,1\n", "text_ids=true", r#"["1.0"] - [1.0]"#),
    ] {
        assert_eq!(read(text, settings), meaning, "{text:?}");
    }
}

#[test]
fn what_numpy_and_pandas_add_to_a_header_changes_no_feature() {
    for (text, settings, features) in [
        ("# label,mass\n0,1.5\n", "", "mass"),
        ("# Two runs\n#id,mass\n0,1.5\n", "", "mass"),
        ("# mass,speed,y\n0,1.5,1\n", "", "mass/speed"),
        ("# mass,speed,y\n0,1.5,1\n", "drop=[mass]", "speed"),
        ("# kind,mass\n0,1.5\n", "label='# kind'", "mass"),
        ("# of rooms,y\n3,1\n", "", "# of rooms"),
        ("#label,label\n3,1\n", "", "#label"),
        ("Unnamed: 0.1,Unnamed: 0,id,x\n0,0,11,0.5\n", "", "x"),
        ("id,x,__index_level_0__\n11,0.5,0\n", "", "x"),
        ("Unnamed: 0,x\n7,0.5\n", "id='Unnamed: 0'", "x"),
    ] {
        let table = load(text, settings).unwrap();
        assert_eq!(table.feature_names().join("/"), features, "{text}");
    }
    assert_eq!(read("# y,0,1\n5,2,4\n", ""), "- 5 0[2.0, 4.0]");
    let error = load("Unnamed: 0,x\n7,0.5\n", "").unwrap_err();
    assert_says(error, "`Unnamed: 0` is a saved index");
}

#[test]
fn a_table_may_have_100_000_columns() {
    let row = |prefix: &str| String::from_iter((0..100_000).map(|it| format!(",{prefix}{it}")));
    let table = load(format!("id{}\n7{}\n", row("x"), row("-")), "").unwrap();
    assert_eq!(table.feature_names()[99_999], "x99999");
    assert_eq!(table.get(0).unwrap().features[99_999], -99_999.0);
}

#[test]
fn what_is_bad_or_in_doubt_is_named_at_its_cell() {
    let mut transcript = String::new();
    for (bytes, settings) in [
        (&b"Title\r\n\r\nid,a,b\r\n1,\"2\",x\r\n"[..], ""),
        (b"id,a\r1,2\r\r2,\r", ""),
        (b"id,a\n1,2\n2,inf\n", ""),
        (b"id,a\n1,1e39\n", ""),
        (b"id,y\n1,cat\n2,NA\n", "fill=0"),
        (b"y\ndog\nDog.\n", ""),
        ("y\ncafé\ncafe\u{301}\n".as_bytes(), ""),
        (b"id,a\n,1\n", ""),
        (b"id,a\n1,2\n7,2\n\n1,3\n", ""),
        (b"id,a\n1,2\nTotal,2\n", ""),
        (b"id,a\n1.23457E+11,2\n", ""),
        (b"id,a\n9,2\n18446744073709551615,2\n", ""),
        (b"a,id\n2,\"1\n2,3\n", "header_line=1"),
        (b"id,a,b\n1,2,3\n4,5,6\n7,8,9\n2,3\n", "fill=0"),
        (b"id,a\n1,0,5\n2,1\n3,1\n", ""),
        (b",a\n0,1\n1,2\n", "header_line=1"),
        (b"id;a\n1;1.234\n", ""),
        (b"id;a\n1;0,5\n2;1.234\n", ""),
        (b"id;a\n1;0,5\n2;0.5\n", ""),
        (b"1,0.5,y\n2,0.7,n\n", ""),
        (b"width,height\nmm,mm\n1,2\n", ""),
        (b"a,b;c\n1,2;3\n", ""),
        (b"id,a,a\n1,2,3\n", ""),
        (b"id,ID\n1,2\n", ""),
        (b"id,churn\n1,2\n", "label=chrun"),
        (b"id,y\n1,caf\xe9\n", ""),
        (b"id,a\n1,\n", "fill=mean"),
        (b"id,a\n", ""),
        (b"", ""),
        (b"PK\x03\x04\0\0", ""),
    ] {
        let heading = format!("{} {settings}", bytes.escape_ascii());
        transcript += &format!(
            "## {}\n{}\n\n",
            heading.trim_end(),
            load(bytes, settings).expect_err(&heading)
        );
    }
    insta::assert_snapshot!(transcript);
}

#[test]
fn numbers_are_rounded_as_through_f64_in_a_file_of_many_buffers() {
    let mut state = 1_u64;
    let mut cell = |_| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        let number = (state as i64 >> 11) as f64 / 10_f64.powi((state >> 8) as i32 & 15 | 1);
        format!("{number:.*}", (state >> 16) as usize % 18)
    };
    let cells: Vec<_> = ["0.5".to_owned()]
        .into_iter()
        .chain((1..40_000).map(&mut cell))
        .collect();
    let expected = Vec::from_iter(cells.iter().map(|it| it.parse::<f64>().unwrap() as f32));
    let rows = cells.chunks(2).enumerate().map(|(row, it)| {
        if row % 7 == 0 {
            format!("\"{}\";{}\r\n", it[0], it[1])
        } else {
            it.join(";") + "\r\n"
        }
    });
    let text = "a;b\r\n".to_owned() + &String::from_iter(rows);
    for text in [text.replace('.', ","), text] {
        assert_eq!(load(&text, "").unwrap().features(), expected);
        assert_says(load(text + "1;x", "").unwrap_err(), "t.csv:20002:3");
    }
}

#[test]
fn a_column_in_doubt_needs_a_setting() {
    assert_says(
        load("x,y,label\n1,5,0\n", "").unwrap_err(),
        "both `y` and `label` could be the label",
    );
    assert_says(
        load("id,sid\n1,5\n", "").unwrap_err(),
        "both `id` and `sid` could be the id",
    );
    assert_eq!(read("x,y,label\n1,5,0\n", "drop=[y]"), "- 0 0[1.0]");
    let times = "time,a\n1700000000,1\n1700000001,2\n";
    assert_says(
        load(times, "").unwrap_err(),
        "row 3, column `time` is an integer that `f32` cannot hold",
    );
    assert!(load(times, "rounded=[time]").is_ok() && load(times, "id=time").is_ok());
    assert!(load("price\n17000001\n0.5\n", "").is_ok());
}
