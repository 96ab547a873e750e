//! Build times of a program that holds the job's 24 structs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

const SERDE: &str =
    "serde = { version = '1', features = ['derive'] }\nserde_json = '1'\nserde_yaml = '0.9'";

/// With serde, these do what the default features do.
const TOML_AND_CLAP: &str = "toml = '1'\nclap = { version = '4', features = ['derive'] }";

struct Project {
    folder: PathBuf,
}

impl Project {
    fn new(name: &str, dependencies: &str) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        std::fs::create_dir_all(folder.join("src")).unwrap();
        let manifest = format!(
            "[workspace]\n[package]\nname = 'job'\nedition = '2024'\n[dependencies]\n{dependencies}"
        );
        std::fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        let project = Self { folder };
        project.write("plain", "Job::default()");
        project.cargo("fetch");
        project
    }

    /// Makes it a program that prints `config`, with the structs as they are written for `library`.
    fn write(&self, library: &str, config: &str) -> &Self {
        let structs = std::fs::read_to_string(format!("{}/{library}.rs", env!("OUT_DIR"))).unwrap();
        let main = format!(
            "#![allow(dead_code)]\n{structs}\nfn main() {{ println!(\"{{:?}}\", {config}); }}"
        );
        std::fs::write(self.folder.join("src/main.rs"), main).unwrap();
        self
    }

    /// The seconds that it takes.
    fn cargo(&self, command: &str) -> f64 {
        let start = Instant::now();
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(command.split(' '))
            .arg("--quiet")
            .current_dir(&self.folder);
        cargo
            .env("CARGO_INCREMENTAL", "0")
            .env("CARGO_TARGET_DIR", "target");
        assert!(cargo.status().unwrap().success());
        start.elapsed().as_secs_f64()
    }
}

/// What `build::check` adds to a clean build, to one with no change, and to one after an edit.
fn build_script(runtime: &Path) {
    let dependency = format!("hyperconf = {{ path = {runtime:?} }}");
    let projects = [
        Project::new("unchecked", &dependency),
        Project::new(
            "checked",
            &format!("{dependency}\n[build-dependencies]\n{dependency}"),
        ),
    ];
    let script = format!(
        "#![allow(dead_code)]\n{}\nfn main() {{ hyperconf::build::check::<Job>(\"job.yaml\") }}",
        include_str!(concat!(env!("OUT_DIR"), "/hyperconf.rs"))
    );
    std::fs::write(projects[1].folder.join("build.rs"), script).unwrap();
    let mut fastest = [[f64::INFINITY; 4]; 2];
    for _ in 0..5 {
        for (project, fastest) in projects.iter().zip(&mut fastest) {
            let edit_program = || {
                project.write(
                    "hyperconf",
                    r#"<Job as hyperconf::Config>::from_file("job.yaml")"#,
                )
            };
            let edit_config = || {
                std::fs::write(
                    project.folder.join("job.yaml"),
                    include_str!("job/base.yaml"),
                )
                .unwrap();
                project
            };
            edit_program().cargo("clean");
            let times = [
                edit_config().cargo("build"),
                project.cargo("build"),
                edit_program().cargo("build"),
                edit_config().cargo("build"),
            ];
            for (fastest, time) in fastest.iter_mut().zip(times) {
                *fastest = fastest.min(time);
            }
        }
    }
    let [without, with] = fastest;
    println!("with a build script that checks the job's file, against none:");
    for (index, case) in [
        "a clean build",
        "with no change",
        "after an edit of the program",
    ]
    .iter()
    .enumerate()
    {
        println!("  {case}: {:.2}", with[index] / without[index]);
    }
    println!(
        "  after an edit of the file, against one of the program: {:.2}",
        with[3] / without[2]
    );
}

fn main() {
    let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).join("../runtime");
    if std::env::args().any(|argument| argument == "build_script") {
        return build_script(&runtime);
    }
    let sides = [
        (
            Project::new("ours", &format!("hyperconf = {{ path = {runtime:?} }}")),
            "hyperconf",
            r#"<Job as hyperconf::Config>::from_file("job.yaml")"#,
        ),
        (
            Project::new("serde", SERDE),
            "serde",
            r#"(serde_yaml::from_str::<Job>(""), serde_json::from_str::<Job>("").map(|it| serde_yaml::to_string(&it)))"#,
        ),
    ];
    let lean = Project::new(
        "lean",
        &format!(
            "hyperconf = {{ path = {runtime:?}, default-features = false, features = ['derive', 'yaml', 'json'] }}"
        ),
    );
    let replaced = Project::new("replaced", &format!("{SERDE}\n{TOML_AND_CLAP}"));
    // For each side: a clean build, the program alone, and the program with no derive.
    let mut fastest = [[f64::INFINITY; 3]; 2];
    let [
        mut without_dependencies,
        mut with_fewer_features,
        mut with_toml_and_clap,
    ] = [f64::INFINITY; 3];
    for _ in 0..3 {
        for ((project, library, config), fastest) in sides.iter().zip(&mut fastest) {
            project.cargo("clean");
            let builds = [
                (*library, *config),
                (library, config),
                ("plain", "Job::default()"),
            ];
            for ((library, config), fastest) in builds.into_iter().zip(fastest) {
                *fastest = fastest.min(project.write(library, config).cargo("build"));
            }
        }
        let (project, library, config) = &sides[0];
        project
            .write(library, config)
            .cargo("clean --package hyperconf-core");
        without_dependencies = without_dependencies.min(project.cargo("build"));
        lean.write(library, config).cargo("clean");
        with_fewer_features = with_fewer_features.min(lean.cargo("build"));
        let (_, library, config) = &sides[1];
        replaced.write(library, config).cargo("clean");
        with_toml_and_clap = with_toml_and_clap.min(replaced.cargo("build"));
    }
    let [ours, serde] = fastest;
    println!(
        "a clean debug build, against serde's: {:.2}",
        ours[0] / serde[0]
    );
    println!(
        "  the core, the runtime and the program alone: {:.2}",
        without_dependencies / serde[0]
    );
    println!(
        "  with only `derive`, `yaml` and `json`: {:.2}",
        with_fewer_features / serde[0]
    );
    println!(
        "the same, against serde's with `toml` and clap's derive: {:.2}",
        ours[0] / with_toml_and_clap
    );
    println!(
        "what the derive adds, against serde's two: {:.2}",
        (ours[1] - ours[2]) / (serde[1] - serde[2])
    );
}
