use std::path::{Path, PathBuf};

use hyperconf::run::tree;
use hyperconf::{Config, Format, Result, Value};

use crate::options::Options;

fn vectors() -> Vec<Value> {
    let file = Value::from_text(include_str!("vectors.json"), Format::Json).unwrap();
    file["cases"].as_list().unwrap().to_vec()
}

fn parse(case: &Value) -> Result<Options> {
    let loader = Options::loader().environment([("HOME", "/home/user")]);
    let loader = loader.text(case["yaml"].as_str().unwrap(), Format::Yaml);
    let mut options = loader
        .args([format!("is_train={}", case["is_train"])])
        .load()?
        .into_inner();
    let root = Path::new("/project");
    options.set_folders(root, &options.layout(root)?);
    Ok(options)
}

/// The original reads an absent key as `None`, and has no entry for a section that was not written.
fn without_absent(value: &Value) -> Value {
    let Some(entries) = value.entries() else {
        return value.clone();
    };
    let entries = entries.map(|(key, value)| (key, without_absent(value)));
    entries
        .filter(|(_, value)| !value.is_null() && *value != Value::default())
        .collect()
}

/// What is right where the original has an accident, as overrides on its result.
fn correction(name: &str) -> &'static str {
    match name.rsplit_once('_').unwrap().0 {
        "mc_suffix" => "datasets.train.data_type=img,datasets.val.mode=a_mc_b",
        "yaml_scalars" => "{train: {lr: 0.0001, niter: 500000}}",
        _ => "",
    }
}

#[test]
fn options_are_derived_as_in_the_original() {
    let mut compared = 0;
    for case in vectors().iter().filter(|case| !case["parsed"].is_null()) {
        let name = case["name"].as_str().unwrap();
        assert_eq!(
            tree(&case["parsed"]).unwrap(),
            case["dict2str"].as_str().unwrap(),
            "{name}"
        );
        if name.starts_with("absolute_name") {
            assert!(
                parse(case)
                    .unwrap_err()
                    .to_string()
                    .contains("cannot name a run")
            );
            continue;
        }
        let mut expected = case["parsed"].clone();
        assert_eq!(
            correction(name).is_empty(),
            case["quirk"].is_null(),
            "{name}"
        );
        expected.override_with(correction(name)).unwrap();
        let options = parse(case).unwrap();
        let diff = without_absent(&expected).diff(&without_absent(&options.to_value().unwrap()));
        assert_eq!(diff.unwrap().to_string(), "", "{name}");
        let visible = options.gpu_ids.as_ref().map(|gpus| gpus.visible_devices());
        assert_eq!(Value::from(visible), case["cuda_visible_devices"], "{name}");
        assert_eq!(options.replace(|_| {}).unwrap(), options, "{name}");
        compared += 1;
    }
    assert_eq!(compared, 15);
}

#[test]
fn resuming_points_each_network_at_its_weights() {
    let mut compared = 0;
    for case in vectors()
        .iter()
        .filter(|case| !case["parsed"]["path"]["resume_state"].is_null())
    {
        let (name, resume) = (case["name"].as_str().unwrap(), &case["resume"]);
        let Some(iteration) = resume["iter"].as_u64() else {
            continue;
        };
        let mut options = parse(case).unwrap();
        let layout = options.layout(Path::new("/project")).unwrap();
        let warnings = options.resume_from(&layout.checkpoint(iteration));
        assert_eq!(
            options.to_value().unwrap()["path"],
            resume["path"],
            "{name}"
        );
        // The original looks only at `G` and `D`, and drops other pretrained paths in silence.
        let warns = resume["log"][0][0] == "warning" || name == "extensible_train";
        assert_eq!(warnings.len(), usize::from(warns), "{name}");
        compared += 1;
    }
    assert_eq!(compared, 4);
}

#[test]
fn what_crashes_the_original_is_named_or_works() {
    let mut compared = 0;
    for case in vectors().iter().filter(|case| !case["error"].is_null()) {
        let name = case["name"].as_str().unwrap();
        if name == "debug_without_logger_train" {
            assert_eq!(parse(case).unwrap().logger.unwrap().print_freq, Some(1));
        } else if name.starts_with("flag_under_path") {
            assert_eq!(
                parse(case).unwrap().to_value().unwrap()["path"]["keep"],
                true
            );
        } else {
            let error = parse(case).unwrap_err().to_string();
            assert!(
                error.contains(&format!("{}`", case["missing_key"])),
                "{name}: {error}"
            );
        }
        compared += 1;
    }
    assert_eq!(compared, 9);
}

#[test]
#[ignore = "needs the corpus"]
fn the_corpus_recipes_load_unchanged() {
    let corpus = std::env::var_os("HYPERCONF_CORPUS").expect("HYPERCONF_CORPUS names the corpus");
    let folders = std::fs::read_dir(PathBuf::from(corpus).join("DL-Art-School/recipes")).unwrap();
    let files = folders.flat_map(|folder| std::fs::read_dir(folder.unwrap().path()).unwrap());
    let mut recipes: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    recipes.retain(|file| file.extension().unwrap() == "yml");
    assert!(recipes.len() >= 5);
    for recipe in recipes {
        let options = Options::from_file(&recipe).unwrap();
        let diff = Value::from_file(&recipe)
            .unwrap()
            .diff(&options.to_value().unwrap())
            .unwrap();
        assert!(
            diff.differences().iter().all(|it| it.before().is_none()),
            "{recipe:?}:\n{diff}"
        );
        assert!(
            options
                .datasets
                .iter()
                .all(|(key, it)| it.phase.as_ref() == Some(key))
        );
    }
}
