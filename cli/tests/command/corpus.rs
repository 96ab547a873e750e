//! Public config files, against what PyYAML, OmegaConf and Hydra make of them.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use crate::{Run, hyperconf};

fn corpus() -> PathBuf {
    std::env::var_os("HYPERCONF_CORPUS")
        .expect("HYPERCONF_CORPUS names the corpus")
        .into()
}

/// The files below `folder` whose names end in `suffix`.
fn files(folder: &Path, suffix: &str) -> Vec<String> {
    let paths = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let below = |path: PathBuf| match path.is_dir() {
        true => files(&path, suffix),
        false => Vec::from_iter(
            path.to_str()
                .filter(|it| it.ends_with(suffix))
                .map(str::to_owned),
        ),
    };
    paths.flat_map(below).collect()
}

fn show(file: impl AsRef<Path>, arguments: &[&str]) -> Run {
    hyperconf(
        &[
            &["show", "--format=json", file.as_ref().to_str().unwrap()],
            arguments,
        ]
        .concat(),
        "",
    )
}

/// As text, so that key order and the difference between `1` and `1.0` count.
fn normalized(json: &str) -> String {
    // The Python readers spell what JSON lacks as we do.
    let finite = json
        .replace("-Infinity", "\"-inf\"")
        .replace("Infinity", "\"inf\"");
    serde_json::to_string_pretty(&serde_json::from_str::<Json>(&finite).unwrap()).unwrap()
}

#[track_caller]
fn assert_shows(run: &Run, expected: &str, name: &str) {
    assert_eq!(run.status, Some(0), "{name}: {}", run.err);
    let (found, expected) = (normalized(&run.out), normalized(expected));
    let difference = found.lines().zip(expected.lines()).find(|(a, b)| a != b);
    assert!(found == expected, "{name}: {difference:?}");
}

fn assert_all_match(suffix: &str, count: usize, arguments: &[&str]) {
    let expected = files(&corpus(), suffix);
    assert_eq!(expected.len(), count);
    for path in expected {
        let run = show(path.strip_suffix(suffix).unwrap(), arguments);
        assert_shows(&run, &std::fs::read_to_string(&path).unwrap(), &path);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_file_reads_as_in_python() {
    assert_all_match(".expected.json", 149, &["--raw", "--lenient"]);
}

#[test]
#[ignore = "needs the corpus"]
fn references_resolve_as_in_omegaconf() {
    assert_all_match(".resolved.json", 13, &[]);
}

#[test]
#[ignore = "needs the corpus"]
fn bad_files_are_refused_at_their_line() {
    let list = std::fs::read_to_string(corpus().join("refused.tsv")).unwrap();
    let rows: Vec<Vec<_>> = list
        .lines()
        .skip(1)
        .map(|row| row.split('\t').collect())
        .collect();
    assert_eq!(rows.len(), 2);
    for row in rows {
        let run = show(corpus().join(row[0]), &["--raw", "--lenient"]);
        assert!(
            run.status == Some(2) && run.err.contains(&format!("{}:{}:", row[0], row[1])),
            "{run:?}"
        );
    }
}

fn hydra_cases(file: &str) -> Vec<(Json, Run)> {
    let cases: Vec<Json> =
        serde_json::from_slice(&std::fs::read(corpus().join(file)).unwrap()).unwrap();
    let run = |case: Json| {
        let [folder, name] = ["config_dir", "config_name"].map(|key| case[key].as_str().unwrap());
        let overrides = case["overrides"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it.as_str().unwrap());
        let arguments: Vec<_> = overrides.chain(["--no-resolve"]).collect();
        let run = show(
            corpus().join(folder).join(format!("{name}.yaml")),
            &arguments,
        );
        (case, run)
    };
    cases.into_iter().map(run).collect()
}

#[test]
#[ignore = "needs the corpus"]
fn trees_compose_as_in_hydra() {
    let cases = hydra_cases("hydra-compose.json");
    assert_eq!(cases.len(), 16);
    for (case, run) in cases {
        assert_shows(
            &run,
            &case["expected"].to_string(),
            &case["overrides"].to_string(),
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn what_hydra_refuses_is_refused() {
    let cases = hydra_cases("hydra-compose-errors.json");
    assert_eq!(cases.len(), 4);
    for (case, run) in cases {
        if case["overrides"][0] == "~seed" {
            // On purpose: Hydra takes a key that holds null for one that is absent.
            assert!(
                run.status == Some(0) && !run.out.contains("\"seed\""),
                "{run:?}"
            );
        } else {
            assert!(run.status == Some(2) && run.err.contains("nope"), "{run:?}");
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn detectron2_and_paddle_compose_with_their_bases() {
    let mut all = files(&corpus().join("detectron2"), ".yaml");
    all.extend(files(&corpus().join("PaddleDetection"), ".yml"));
    all.retain(|file| std::fs::read_to_string(file).unwrap().contains("_BASE_"));
    assert_eq!(all.len(), 14);
    for file in all {
        let run = show(&file, &[]);
        if file.ends_with("retinanet_R_50_FPN_3x.yaml") {
            assert!(
                run.status == Some(2) && run.err.contains("Base-RetinaNet.yaml:8:"),
                "{run:?}"
            );
        } else {
            assert!(
                run.status == Some(0) && !run.out.contains("_BASE_"),
                "{file}: {}",
                run.err
            );
        }
    }
    let keypoints = show(
        corpus().join("detectron2/configs/COCO-Keypoints/keypoint_rcnn_R_50_FPN_3x.yaml"),
        &[],
    );
    let keypoints: Json = serde_json::from_str(&keypoints.out).unwrap();
    // From the file, its base, and that one's base.
    assert_eq!(keypoints["SOLVER"]["MAX_ITER"], 270_000);
    assert_eq!(keypoints["MODEL"]["RPN"]["POST_NMS_TOPK_TRAIN"], 1500);
    assert_eq!(keypoints["MODEL"]["RPN"]["PRE_NMS_TOPK_TRAIN"], 2000);
}

#[test]
#[ignore = "needs the corpus"]
fn inferred_types_load_each_file_and_each_project() {
    let mut sets = Vec::new();
    let projects = std::fs::read_dir(corpus())
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for project in projects.filter(|path| path.is_dir()) {
        let mut configs = files(&project, ".expected.json");
        configs
            .iter_mut()
            .for_each(|path| *path = path.replace(".expected.json", ""));
        configs.retain(|path| show(path, &[]).out.starts_with('{'));
        configs.sort();
        sets.extend(configs.iter().map(|path| vec![path.clone()]));
        sets.extend((configs.len() > 1).then_some(configs));
    }
    println!(
        "{} files alone",
        sets.iter().filter(|set| set.len() == 1).count()
    );
    assert!(sets.len() > 100);
    crate::infer::assert_round_trips("corpus", &sets);
}
