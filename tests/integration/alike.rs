//! Datasets that must number their classes and order their columns alike.

use hyperconf::Config;
use hyperconf::data::{DatasetConfig, Image, Row};

use crate::support::*;

#[derive(Config)]
struct Split<Dataset> {
    train: Dataset,
    test: Dataset,
}

fn split<Item: 'static>(
    folder: &Folder,
    kind: &str,
    names: [&str; 2],
) -> Split<DatasetConfig<Item>> {
    let [train, test] = names.map(|name| folder.path(name).display().to_string());
    Split::from_args([
        format!("train={{type: {kind}, path: '{train}'}}"),
        format!("test={{type: {kind}, path: '{test}'}}"),
    ])
    .unwrap()
}

const TRAIN: &str = "a,b,label\n1,2,cat\n3,4,dog\n5,6,fox\n";

#[test]
fn a_table_opened_like_another_takes_its_classes_and_columns() {
    let open = |test: &str| {
        let folder = Folder::with(&[("train.csv", TRAIN), ("test.csv", test)]);
        let data = split::<Row>(&folder, "table", ["train.csv", "test.csv"]);
        data.test
            .open_like(&data.train.open().unwrap())
            .map_err(|error| error.to_string())
    };
    let test = open("label,B,a\nfox,8,7\n").unwrap();
    assert_eq!(
        (test.get(0).unwrap().class, test.get(0).unwrap().features),
        (Some(2), vec![7.0, 8.0])
    );
    assert_eq!(test.classes().unwrap(), ["cat", "dog", "fox"]);
    assert_eq!(
        open("b,a\n8,7\n").unwrap().get(0).unwrap().features,
        [7.0, 8.0]
    );
    for (text, complaint) in [
        ("a,b,label\n1,2,owl\n", "only it has the class `owl`"),
        ("a,b,c,label\n1,2,3,cat\n", "only it has the column `c`"),
        ("a,label\n1,cat\n", "it lacks the column `b`"),
    ] {
        assert_says(open(text).err().unwrap(), complaint);
    }
}

#[test]
fn plain_open_refuses_datasets_of_one_config_that_disagree() {
    for (test, complaint) in [
        ("a,b,label\n1,2,cat\n3,4,fox\n", Some("`fox` is class")),
        ("b,a,label\n1,2,cat\n", Some("is feature")),
        ("a,b,label\n1,2,cat\n3,4,dog\n", None),
        ("u,v,label\n1,2,fox\n", None),
        ("a,b,label\n1,2,red\n3,4,blue\n", None),
    ] {
        let folder = Folder::with(&[("train.csv", TRAIN), ("test.csv", test)]);
        for names in [["train.csv", "test.csv"], ["test.csv", "train.csv"]] {
            let data = split::<Row>(&folder, "table", names);
            data.train.open().unwrap();
            match complaint {
                Some(complaint) => {
                    assert_says(data.test.open().err().unwrap().to_string(), complaint)
                }
                None => assert!(data.test.open().is_ok(), "{test}"),
            }
            assert!(split::<Row>(&folder, "table", names).test.open().is_ok());
        }
    }
}

#[test]
fn an_image_folder_finds_every_image_and_takes_no_split_for_a_class() {
    let names = [
        "train/cat/1.HEIC",
        "train/cat/2.jfif",
        "train/cat/notes.txt",
        "train/train/3.avif",
        "val/train/4.jpg",
    ];
    let folder = Folder::with(&names.map(|name| (name, "")));
    let data = split::<Image>(&folder, "image_folder", ["train", ""]);
    assert_eq!(data.train.open().unwrap().len(), 3);
    assert_says(
        data.test.open().err().unwrap().to_string(),
        "parts of a dataset",
    );
    folder.write(
        "train/cat/5.jpg_large",
        b"\xff\xd8\xff\xe0 and the rest of it",
    );
    assert_says(
        data.train.open().err().unwrap().to_string(),
        "5.jpg_large` is an image",
    );
}
