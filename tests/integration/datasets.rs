//! The dataset trait, the shared order, and the registry.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use hyperconf::data::*;
use hyperconf::{Config, Error, Format, ProblemKind, Result, Secret};
use serde_json::Value as Json;

use crate::support::*;

/// Each item is its own row's index.
#[derive(Debug)]
struct Counting {
    rows: usize,
    ids: Option<SampleIds>,
    classes: Vec<String>,
    mode: Mutex<Mode>,
}

fn counting(rows: usize) -> Counting {
    Counting {
        rows,
        ids: None,
        classes: vec!["even".into(), "odd".into()],
        mode: Mode::Train.into(),
    }
}

fn with_ids(ids: Result<SampleIds>) -> Counting {
    let ids = ids.unwrap();
    Counting {
        ids: Some(ids.clone()),
        ..counting(ids.len())
    }
}

impl Dataset for Counting {
    type Item = usize;

    fn len(&self) -> usize {
        self.rows
    }

    fn get(&self, index: usize) -> Result<usize> {
        Ok(index)
    }

    fn ids(&self) -> Option<&SampleIds> {
        self.ids.as_ref()
    }

    fn classes(&self) -> Option<&[String]> {
        Some(&self.classes)
    }

    fn kind(&self) -> Kind {
        "warmup".into()
    }

    fn mode(&self) -> Option<Mode> {
        Some(*self.mode.lock().unwrap())
    }

    fn set_mode(&self, mode: Mode) {
        *self.mode.lock().unwrap() = mode;
    }
}

#[derive(Config)]
#[config(restrict(rows <= most))]
struct CountingSettings {
    rows: usize,
    #[config(default = 100, volatile)]
    most: usize,
    #[config(computed = rows * 2)]
    doubled: usize,
    token: Option<Secret<String>>,
}

impl Load for Counting {
    const NAME: &str = "counting";
    type Settings = CountingSettings;

    fn load(path: &Path, settings: &CountingSettings) -> Result<Self> {
        let is_open = path != Path::new("locked") || settings.token == Some("hunter2".into());
        is_open
            .then(|| counting(settings.doubled))
            .ok_or_else(|| Error::custom("access denied"))
    }
}

hyperconf::register_dataset!(Counting);

fn items<D: Dataset>(dataset: D) -> Vec<D::Item> {
    (0..dataset.len())
        .map(|index| dataset.get(index).unwrap())
        .collect()
}

fn texts(ids: &SampleIds) -> Vec<String> {
    ids.iter().map(|id| id.to_string()).collect()
}

#[test]
fn the_vectors_are_ordered_as_by_numpy() {
    let file: Json = serde_json::from_str(include_str!("../vectors/shuffle.json")).unwrap();
    let cases = file["cases"].as_array().unwrap();
    assert!(cases.iter().any(|case| case["n"] == 1_000_000));
    let hash = |parts: Vec<String>| {
        hmac_sha256::Hash::hash(parts.join(",").as_bytes())
            .map(|it| format!("{it:02x}"))
            .concat()
    };
    for case in cases {
        let (name, seed) = (
            &case["name"],
            case["seed"].as_u64().map(|it| it.try_into().unwrap()),
        );
        let ids = match case["n"].as_u64() {
            Some(rows) => SampleIds::generated(case["prefix"].as_str().unwrap(), rows as usize),
            None => Ok(serde_json::from_value(case["ids"].clone()).unwrap()),
        };
        let shuffled = Shuffled::with_seed(with_ids(ids), seed).unwrap();
        assert_eq!(items(&shuffled), shuffled.order(), "{name}");
        if case["kind"] == "generated" {
            assert_eq!(
                hash(shuffled.order().iter().map(usize::to_string).collect()),
                case["order_sha256"],
                "{name}"
            );
            assert_eq!(
                hash(texts(shuffled.sample_ids())),
                case["ordered_ids_sha256"],
                "{name}"
            );
        } else {
            assert_eq!(Json::from(shuffled.order()), case["order"], "{name}");
            assert_eq!(
                serde_json::to_value(shuffled.sample_ids()).unwrap(),
                case["ordered_ids"],
                "{name}"
            );
        }
    }
}

#[test]
fn text_sorts_by_code_point_whatever_its_length() {
    let mut ids = vec![String::new()];
    for _ in 0..4 {
        let longer = ids
            .iter()
            .flat_map(|id| ["\0", "aaaaaa", "a", "é", "～😀"].map(|piece| format!("{id}{piece}")));
        ids = ids.iter().cloned().chain(longer).collect();
    }
    ids.sort_by(|a, b| a.chars().cmp(b.chars()));
    ids.dedup();
    let order = SampleIds::from_strings(ids.iter().rev())
        .unwrap()
        .order(None);
    assert_eq!(order, Vec::from_iter((0..ids.len()).rev()));
    for (row, id) in ids.iter().enumerate().step_by(7) {
        let error = SampleIds::from_strings(ids.iter().chain([id])).unwrap_err();
        assert_says(
            error.problems()[0].message(),
            &format!(
                "rows {row} and {} have the same sample id `{id}`",
                ids.len()
            ),
        );
    }
}

#[test]
fn a_wrong_count_or_a_duplicate_is_named() {
    assert_says(
        refused(
            SampleIds::from_ints([3, 7, 1, 7]),
            ProblemKind::DuplicateKey,
            "",
        ),
        "rows 1 and 3 have the same sample id `7`",
    );
    let short = Counting {
        rows: 3,
        ..with_ids(SampleIds::from_ints([1, 2]))
    };
    assert_says(
        Shuffled::new(&short).unwrap_err().to_string(),
        "2 sample ids for a dataset of 3 rows",
    );
    assert!(Subset::new(&short, [0]).is_err() && Subset::new(counting(2), [2]).is_err());
    assert_says(
        Shuffled::new(counting(2))
            .unwrap()
            .get(2)
            .unwrap_err()
            .to_string(),
        "no row 2",
    );
}

#[test]
fn the_wrapper_generates_ids_and_forwards_the_rest() {
    let dataset: Arc<dyn Dataset<Item = usize>> = Arc::new(counting(12));
    let shuffled = Shuffled::new(Arc::clone(&dataset)).unwrap();
    assert_eq!(
        shuffled.order(),
        SampleIds::generated("x", 12).unwrap().order(Some(100))
    );
    assert_eq!(texts(shuffled.sample_ids())[0], "warmup_7");
    std::thread::scope(|scope| drop(scope.spawn(|| shuffled.set_mode(Mode::Eval))));
    assert_eq!(
        (dataset.mode(), shuffled.mode()),
        (Some(Mode::Eval), Some(Mode::Eval))
    );
    assert_eq!(
        (shuffled.classes(), shuffled.kind()),
        (dataset.classes(), dataset.kind())
    );
}

#[test]
fn two_parties_in_different_row_orders_visit_the_same_samples() {
    let table = |header: &str, rows: &mut dyn Iterator<Item = String>| {
        let folder = Folder::with(&[(
            "t.csv",
            &rows.fold(format!("{header}\n"), |all, row| all + &row + "\n"),
        )]);
        Table::load(&folder.path("t.csv"), &TableSettings::default()).unwrap()
    };
    let guest = table(
        "id,y,a",
        &mut (0..500).map(|id| format!("{id},{},{}", id % 2, id * 2)),
    );
    let host = table(
        "b;SID",
        &mut (0..500)
            .map(|row| row * 37 % 500)
            .map(|id| format!("{};{id}", id * 3)),
    );
    let (guest, mut host) = (Shuffled::new(guest).unwrap(), Shuffled::new(host).unwrap());
    let agree = |guest: &dyn Dataset<Item = Row>, host: &dyn Dataset<Item = Row>| {
        assert_eq!(guest.ids(), host.ids());
        for (index, id) in texts(guest.ids().unwrap()).iter().enumerate() {
            let id: f32 = id.parse().unwrap();
            assert_eq!(
                [
                    guest.get(index).unwrap().features,
                    host.get(index).unwrap().features
                ],
                [[id * 2.0], [id * 3.0]]
            );
        }
    };
    assert_ne!(guest.order(), host.order());
    agree(&guest, &host);

    let guest = Shuffled::with_seed(guest.into_inner(), Some(7)).unwrap();
    assert_ne!(guest.ids(), host.ids());
    let sent = serde_json::to_string(guest.sample_ids()).unwrap();
    host.adopt(&serde_json::from_str(&sent).unwrap()).unwrap();
    agree(&guest, &host);
    agree(
        &shard(&guest, 1, 3, Remainder::Pad).unwrap(),
        &shard(&host, 1, 3, Remainder::Pad).unwrap(),
    );
}

#[test]
fn an_order_of_other_samples_is_refused() {
    let mut ours = Shuffled::with_seed(with_ids(SampleIds::from_ints(0..7)), None).unwrap();
    let error = ours
        .adopt(&SampleIds::from_strings(["1", "0", "02", "x"]).unwrap())
        .unwrap_err()
        .to_string();
    assert_says(&error, "only the order has `02`, `x`\n");
    assert_says(&error, "only the dataset has `2`, `3`, `4` and 2 more");
    assert!(ours.adopt(&SampleIds::from_ints(0..6).unwrap()).is_err());
    assert_eq!(ours.order(), [0, 1, 2, 3, 4, 5, 6]);
    ours.adopt(&SampleIds::from_strings("6543210".split_inclusive(|_| true)).unwrap())
        .unwrap();
    assert_eq!(items(&ours), [6, 5, 4, 3, 2, 1, 0]);
}

#[test]
fn fates_index_map_keeps_items_and_ids_together() {
    let mut ours =
        Shuffled::with_seed(with_ids(SampleIds::from_strings(["c", "a", "b"])), None).unwrap();
    // In FATE, the ids would follow this order of the entries, and the items that of the sorted ids.
    ours.adopt_index_map(HashMap::from([(0, 1), (1, 2), (2, 0)]))
        .unwrap();
    assert_eq!(
        (items(&ours), texts(ours.sample_ids()).concat()),
        (vec![2, 0, 1], "bca".to_owned())
    );
    for (map, reason) in [
        (&[(0, 0), (1, 1)][..], "lacks the key 2"),
        (&[(0, 0), (0, 1)], "the key 0 twice"),
        (&[(0, 1), (1, 1), (2, 2)], "the value 1 twice"),
        (&[(0, 3)], "no row 3"),
    ] {
        assert_says(
            ours.adopt_index_map(map.iter().copied())
                .unwrap_err()
                .to_string(),
            reason,
        );
    }
    assert_eq!(items(&ours), [2, 0, 1]);
}

#[test]
fn batches_and_shards_treat_the_remainder_as_told() {
    let batched = |rows, size, remainder| {
        batches(counting(rows), size, remainder)
            .unwrap()
            .collect::<Result<Vec<_>>>()
            .unwrap()
    };
    let sharded = |rows, world, remainder| {
        Vec::from_iter(
            (0..world).map(|rank| items(shard(counting(rows), rank, world, remainder).unwrap())),
        )
    };
    assert_eq!(batched(5, 2, Remainder::Keep), [&[0, 1][..], &[2, 3], &[4]]);
    assert_eq!(batched(5, 2, Remainder::Drop), [[0, 1], [2, 3]]);
    assert_eq!(batched(2, 5, Remainder::Pad), [[0, 1, 0, 1, 0]]);
    assert_eq!(sharded(5, 2, Remainder::Drop), [[0, 2], [1, 3]]);
    assert_eq!(sharded(5, 2, Remainder::Pad), [[0, 2, 4], [1, 3, 0]]);
    assert!(
        batched(0, 2, Remainder::Pad).is_empty()
            && sharded(0, 2, Remainder::Pad).concat().is_empty()
    );
    for (rows, world) in (0..12).flat_map(|rows| (1..6).map(move |world| (rows, world))) {
        let mut served = sharded(rows, world, Remainder::Keep).concat();
        served.sort_unstable();
        assert_eq!(served, Vec::from_iter(0..rows));
    }
    assert!(
        batches(counting(1), 0, Remainder::Keep).is_err()
            && shard(counting(1), 2, 2, Remainder::Keep).is_err()
    );
}

type Chosen = One<DatasetConfig<usize>>;

#[test]
fn a_config_chooses_a_dataset_that_another_crate_registered() {
    let mut config = layered::<Chosen>(
        &["x: {type: counting.py, path: locked, rows: 2}"],
        &["x.rows=3"],
    )
    .unwrap()
    .into_inner();
    assert_says(
        config.x.open().map(drop).unwrap_err().to_string(),
        "access denied\n  = note: in the `counting` dataset at `locked`",
    );
    let print = config.fingerprint().unwrap();
    config.override_with("x.token=hunter2,x.most=3").unwrap();
    assert_eq!(
        (config.x.name(), config.x.open().unwrap().len()),
        ("counting", 6)
    );
    assert_eq!(config.fingerprint().unwrap(), print);

    let saved = config.to_text(Format::Yaml).unwrap();
    assert_eq!(
        saved,
        "x:\n  type: counting\n  path: locked\n  rows: 3\n  most: 3\n  doubled: 6\n  token: \"********\"\n"
    );
    assert_eq!(
        *layered::<Chosen>(&[&saved], &["x.token=hunter2"]).unwrap(),
        config
    );
    assert_eq!(
        serde_json::from_str::<Chosen>(r#"{"x": {"type": "counting", "path": "a", "rows": 1}}"#)
            .unwrap()
            .x
            .open()
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn a_datasets_settings_are_checked_with_the_config() {
    let mut transcript = Transcript::default();
    for text in [
        "x: {type: tabel, path: a}",
        "x: {path: a}",
        "x: {type: counting, rows: many, mots: 1}",
        "x: {type: counting, path: a, rows: 101}",
        "x: {type: counting, path: a, rows: 1, label: y}",
        "x: {type: table, path: a}",
    ] {
        transcript.error(text, yaml::<Chosen>(text));
    }
    insta::assert_snapshot!(transcript.0);
}

#[test]
fn an_image_folder_lists_files_in_a_stable_order() {
    let names = [
        "dog/b.PNG",
        "dog/a/z.jpg",
        "dog/a.jpg",
        "Cat/10.png",
        "Cat/9.png",
        "dog/._b.png",
        "dog/notes.txt",
        "README",
        ".git/x.png",
    ];
    let folder = Folder::with(&names.map(|name| (name, "")));
    let open = |settings: &str| {
        let arguments = [
            "x=image_folder".to_owned(),
            format!("x.path={}", folder.path("").display()),
            format!("x={settings}"),
        ];
        One::<DatasetConfig<Image>>::from_args(arguments)
            .unwrap()
            .x
            .open()
    };
    let images = open("{kind: train}").unwrap();
    assert_eq!(
        (images.classes().unwrap().join(" "), images.kind()),
        ("Cat dog".to_owned(), Kind::Train)
    );
    let ids = texts(images.ids().unwrap());
    assert_eq!(
        ids,
        [
            "Cat/10.png",
            "Cat/9.png",
            "dog/a.jpg",
            "dog/a/z.jpg",
            "dog/b.PNG"
        ]
    );
    assert_eq!(
        items(&images),
        Vec::from_iter(
            ids.iter()
                .map(|id| Image::new(folder.path(id), id.starts_with("dog").into()))
        )
    );
    assert_eq!(
        texts(open("{ids: stem}").unwrap().ids().unwrap()),
        ["10", "9", "a", "z", "b"]
    );

    let complaint = |settings| open(settings).map(drop).unwrap_err().to_string();
    assert_says(complaint("{extensions: [jpg]}"), "Cat` has no images");
    folder.write("Cat/a.png", "");
    assert_says(complaint("{ids: stem}"), "have the same id `a`");
    folder.write("stray.png", "");
    assert_says(complaint("{}"), "is in no class's folder");
}
