//! Run folders, snapshots and resuming.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use hyperconf::run::{GpuIds, Layout, tree};
use hyperconf::{Config, ProblemKind, Secret, Value};

use crate::support::*;

const PROGRAM: &str = env!("CARGO_BIN_EXE_start_run");

fn start(root: &Folder, arguments: &[&str]) -> Command {
    with_arguments(Command::new(PROGRAM), root, arguments)
}

fn with_arguments(mut command: Command, root: &Folder, arguments: &[&str]) -> Command {
    command
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap());
    command
        .current_dir(root.path(""))
        .arg("root=.")
        .args(arguments);
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn together(commands: impl Iterator<Item = Command>) -> Vec<String> {
    let children: Vec<_> = commands.map(|mut it| it.spawn().unwrap()).collect();
    children
        .into_iter()
        .map(|it| printed(it.wait_with_output().unwrap()))
        .collect()
}

#[track_caller]
fn printed(output: Output) -> String {
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

#[track_caller]
fn complaint(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

fn names(folder: impl AsRef<Path>) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let names: BTreeSet<_> = entries
        .map(|it| it.unwrap().file_name().into_string().unwrap())
        .collect();
    names.into_iter().collect()
}

fn layout(root: &Folder) -> Layout {
    Layout::training(root.path(""), "x").unwrap()
}

#[test]
fn layouts_touch_no_disk_and_stay_inside_the_root() {
    let root = Folder::with(&[]);
    assert_eq!(
        layout(&root).val_images(),
        root.path("experiments/x/val_images")
    );
    assert_eq!(
        Layout::testing("r", "./a//b/").unwrap().dir(),
        Path::new("r/results/a/b")
    );
    assert!(names(root.path("")).is_empty());
    for name in [
        "",
        " ",
        ".",
        "./",
        "..",
        "../x",
        "a/../../x",
        "/x",
        r"..\x",
        "a\nb",
    ] {
        assert_says(
            refused(Layout::training("r", name), ProblemKind::InvalidValue, ""),
            "cannot name a run",
        );
        assert!(layout(&root).subfolder(name).is_err(), "{name:?}");
    }
}

#[test]
fn the_debug_switch_marks_the_name_once() {
    let debug = |name, is_on| Layout::testing("r", name).unwrap().debug(is_on);
    assert_eq!(
        debug("group/x", true).dir(),
        Path::new("r/results/group/debug_x")
    );
    assert_eq!(debug("x_debug", true).dir(), Path::new("r/results/x_debug"));
    assert!(
        debug("x", true).is_debug()
            && debug("x_debug", false).is_debug()
            && !debug("x", false).is_debug()
    );
}

#[test]
fn a_run_has_its_folders_and_a_snapshot_that_loads_back() {
    let (root, config) = (Folder::with(&[]), train(&[], &["clip=null", "~weights.a"]));
    let run = layout(&root).create(&config).unwrap();
    assert_eq!(
        names(run.layout().dir()),
        ["models", "snapshots", "training_state", "val_images"]
    );
    let permissions = |name| fs::metadata(root.path(name)).unwrap().permissions();
    assert_eq!(permissions("experiments/x"), permissions("experiments"));
    let [snapshot] = &run.layout().snapshots().unwrap()[..] else {
        panic!()
    };
    assert_eq!(Train::from_file(snapshot.config_file()).unwrap(), config);
    assert_eq!(snapshot.fingerprint(), config.fingerprint().unwrap());

    let own = layout(&root)
        .checkpoints_in("ckpt", "ckpt")
        .unwrap()
        .subfolder("tb")
        .unwrap();
    let run = own.create(&config).unwrap();
    assert_eq!(
        names(run.layout().dir()),
        ["ckpt", "snapshots", "tb", "val_images"]
    );
    assert_eq!(
        run.layout().checkpoint(5).weights("G"),
        root.path("experiments/x_2/ckpt/5_G.pth")
    );
}

#[test]
fn whatever_has_the_name_is_left_alone() {
    let root = Folder::with(&[("experiments/x", "a file")]);
    fs::create_dir(root.path("experiments/x_2")).unwrap();
    let run = layout(&root).create(&Train::default()).unwrap();
    assert_eq!(run.layout().dir(), root.path("experiments/x_3"));
    assert!(names(root.path("experiments/x_2")).is_empty());
}

#[test]
fn processes_started_together_get_a_folder_each() {
    let root = Folder::with(&[]);
    let folders = together((0..32).map(|index| start(&root, &[&format!("note=n{index}")])));
    assert_eq!(BTreeSet::from_iter(&folders).len(), 32);
    assert_eq!(names(root.path("experiments")).len(), 32);
    for (index, folder) in folders.iter().enumerate() {
        let config = fs::read_to_string(root.path(folder).join("snapshots/1/config.yaml")).unwrap();
        assert_says(config, &format!("note: n{index}\n"));
    }
}

#[test]
fn the_ranks_of_a_job_share_the_folder_that_rank_0_writes() {
    let root = Folder::with(&[("experiments/x/earlier", "")]);
    let jobs: [(&str, &[(&str, &str)]); 4] = [
        ("RANK", &[("HYPERCONF_RUN_ID", "../a")]),
        ("RANK", &[("TORCHELASTIC_RUN_ID", "b")]),
        (
            "SLURM_PROCID",
            &[("SLURM_JOB_ID", "7"), ("SLURM_STEP_ID", "0")],
        ),
        (
            "SLURM_PROCID",
            &[
                ("SLURM_JOB_ID", "7"),
                ("SLURM_STEP_ID", "0"),
                ("SLURM_RESTART_COUNT", "1"),
            ],
        ),
    ];
    let ranks = (0..8).rev().flat_map(|rank| jobs.map(|job| (rank, job)));
    let folders = together(ranks.map(|(rank, (name, variables))| {
        let mut command = start(&root, &[&format!("note=rank{rank}")]);
        command
            .env(name, rank.to_string())
            .envs(variables.iter().copied());
        command
    }));
    assert!(
        folders.chunks(4).all(|of_rank| of_rank == &folders[..4]),
        "{folders:?}"
    );
    assert_eq!(
        names(root.path("experiments")),
        [".jobs", "x", "x_2", "x_3", "x_4", "x_5"]
    );
    for folder in &folders[..4] {
        assert_eq!(names(root.path(folder).join("snapshots")), ["1"]);
        assert_says(
            fs::read_to_string(root.path(folder).join("snapshots/1/config.yaml")).unwrap(),
            "rank0",
        );
    }
    for rank in ["0", "1"] {
        let again =
            complaint(start(&root, &[]).envs([("RANK", rank), ("TORCHELASTIC_RUN_ID", "b")]));
        assert_says(again, "with the run id `b` before");
    }
}

#[test]
fn a_job_that_cannot_meet_says_why_and_a_lone_process_needs_no_id() {
    let root = Folder::with(&[]);
    let with = |variables: &[(&str, &str)]| {
        let mut command = start(&root, &["patience=100ms"]);
        command.envs(variables.iter().copied());
        command
    };
    assert_says(
        complaint(&mut with(&[("RANK", "1"), ("TORCHELASTIC_RUN_ID", "none")])),
        "set `HYPERCONF_RUN_ID`",
    );
    assert_says(complaint(&mut with(&[("RANK", "one")])), "must be a rank");
    assert_says(
        complaint(&mut with(&[("RANK", "1"), ("HYPERCONF_RUN_ID", "a")])),
        "rank 0 has not created",
    );
    let script = [("SLURM_PROCID", "0"), ("SLURM_JOB_ID", "7")];
    let lone = [
        with(&[("RANK", "0"), ("WORLD_SIZE", "1")]),
        with(&script),
        with(&script),
    ];
    assert_eq!(BTreeSet::from_iter(together(lone.into_iter())).len(), 3);
}

/// Limits the size of files. Writing past the limit kills a process, unless it ignores the signal.
#[cfg(unix)]
fn limited(root: &Folder, survives: bool, arguments: &[&str]) -> Command {
    let mut shell = Command::new("sh");
    let trap = if survives { "trap '' XFSZ;" } else { "" };
    shell.args([
        "-c",
        &format!(r#"{trap} ulimit -c 0; ulimit -f 100; exec "$0" "$@""#),
        PROGRAM,
    ]);
    with_arguments(shell, root, &[arguments, &["padding=1e6"]].concat())
}

#[test]
#[cfg(unix)]
fn a_kill_in_mid_write_leaves_only_whole_snapshots() {
    let root = Folder::with(&[]);
    let kill = |arguments| {
        assert_eq!(
            limited(&root, false, arguments)
                .output()
                .unwrap()
                .status
                .code(),
            None
        )
    };
    kill(&[]);
    let [draft] = &names(root.path("experiments"))[..] else {
        panic!()
    };
    let half = root
        .path("experiments")
        .join(draft)
        .join("snapshots/1/config.yaml");
    assert!(draft.starts_with('.') && (1..1_000_000).contains(&fs::metadata(half).unwrap().len()));

    assert_eq!(
        printed(start(&root, &[]).output().unwrap()),
        "./experiments/x"
    );
    let before = layout(&root).snapshots().unwrap();
    kill(&["resume=true"]);
    assert_eq!(layout(&root).snapshots().unwrap(), before);
    printed(
        start(&root, &["resume=true", "padding=1e6"])
            .output()
            .unwrap(),
    );
    let after = layout(&root).snapshots().unwrap();
    let size = |index: usize| {
        hyperconf::Value::from_file(after[index].config_file()).unwrap()["pad"]
            .as_str()
            .unwrap()
            .len()
    };
    assert_eq!((after.len(), size(0), size(1)), (2, 0, 1_000_000));
}

#[test]
#[cfg(unix)]
fn a_disk_that_refuses_is_an_error_that_leaves_nothing_behind() {
    let root = Folder::with(&[]);
    assert_says(
        complaint(&mut limited(&root, true, &[])),
        "cannot write `./experiments/x/snapshots/1/config.yaml`",
    );
    assert!(names(root.path("experiments")).is_empty());
    printed(start(&root, &[]).output().unwrap());
    assert_says(
        complaint(&mut limited(&root, true, &["resume=true"])),
        "snapshots/2/config.yaml",
    );
    assert_eq!(names(root.path("experiments/x/snapshots")), ["1"]);

    let blocked = Folder::with(&[("experiments", "a file")]);
    assert_says(
        refused(
            layout(&blocked).create(&Train::default()),
            ProblemKind::Io,
            "",
        ),
        "cannot create",
    );
}

#[test]
fn a_snapshot_holds_no_secret() {
    let root = Folder::with(&[]);
    let arguments = [
        "api_key=hunter1",
        "--api-key",
        "hunter2",
        "--api-key='hunter''3'",
        "api_key=hunter4",
    ];
    printed(start(&root, &arguments).output().unwrap());
    let snapshot = layout(&root).snapshots().unwrap().remove(0);
    assert_eq!(
        snapshot.arguments()[1..],
        [
            "root=.",
            "api_key=********",
            "--api-key",
            "********",
            "--api-key=********",
            "api_key=********"
        ]
    );
    assert_says(
        fs::read_to_string(snapshot.config_file()).unwrap(),
        "api_key: \"********\"",
    );
}

#[test]
fn the_record_has_the_git_commit_if_there_is_one() {
    let root = Folder::with(&[("code", "1")]);
    let git = |arguments: &str| {
        Command::new("git")
            .args(arguments.split(' '))
            .current_dir(root.path(""))
            .output()
    };
    let recorded = |resume| {
        printed(
            start(&root, &[resume])
                .env("GIT_CEILING_DIRECTORIES", root.path(".."))
                .output()
                .unwrap(),
        );
        let snapshot = layout(&root).snapshots().unwrap().pop().unwrap();
        (
            snapshot.git_commit().map(str::to_owned),
            snapshot.git_dirty(),
        )
    };
    assert_eq!(recorded("resume=false"), (None, None));
    // Git is not needed to run the tests.
    if git("init").is_ok() {
        printed(git("add code").unwrap());
        printed(git("-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -m first").unwrap());
        let commit = Some(printed(git("rev-parse HEAD").unwrap()));
        assert_eq!(recorded("resume=true"), (commit.clone(), Some(false)));
        root.write("code", "2");
        assert_eq!(recorded("resume=true"), (commit, Some(true)));
    }
}

#[test]
fn resuming_finds_the_newest_state_by_number_and_shows_what_differs() {
    let root = Folder::with(&[]);
    assert_says(
        refused(layout(&root).resume(&Train::default()), ProblemKind::Io, ""),
        "no run to resume",
    );
    layout(&root).create(&Train::default()).unwrap();
    let run = layout(&root).resume(&Train::default()).unwrap();
    assert!(run.checkpoint().is_none() && run.changes().unwrap().is_empty());
    assert_says(run.warnings()[0].to_string(), "no saved state");

    for name in [
        "9000.state",
        "10000.state",
        "500.state",
        "20000.state.tmp",
        "best.state",
    ] {
        root.write(&format!("experiments/x/training_state/{name}"), "");
    }
    layout(&root).create(&Train::default()).unwrap();
    let run = layout(&root)
        .resume(&train(&[], &["lr=0.1", "~weights.a"]))
        .unwrap();
    let checkpoint = run.checkpoint().unwrap();
    assert_eq!(
        checkpoint.state(),
        root.path("experiments/x/training_state/10000.state")
    );
    let (weights, warning) = checkpoint.weights_instead_of("G", Some(Path::new("psnr.pth")));
    assert_eq!(weights, root.path("experiments/x/models/10000_G.pth"));
    assert!(checkpoint.weights_instead_of("G", None).1.is_none());
    let warnings: Vec<_> = run
        .warnings()
        .iter()
        .chain(&warning)
        .map(ToString::to_string)
        .collect();
    insta::assert_snapshot!(root.relative(&warnings.join("\n")));
    assert_eq!(layout(&root).snapshots().unwrap().len(), 3);

    let follower = layout(&root)
        .rank(1, "id")
        .resume(&Train::default())
        .unwrap();
    assert_eq!(follower.checkpoint(), run.checkpoint());
    assert_eq!(layout(&root).snapshots().unwrap().len(), 3);
}

#[test]
fn version_1_of_a_snapshot_opens_and_a_later_one_is_refused() {
    let formats = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("formats");
    let snapshot = Layout::new(formats, "run-v1")
        .unwrap()
        .snapshots()
        .unwrap()
        .remove(0);
    let config = Train::from_file(snapshot.config_file()).unwrap();
    assert_eq!(config, train(&[], &["lr=0.1", "optimizer=sgd"]));
    assert_eq!(snapshot.fingerprint(), config.fingerprint().unwrap());
    assert_eq!(snapshot.arguments(), ["train", "lr=0.1", "optimizer=sgd"]);
    assert_eq!(
        (snapshot.time(), snapshot.git_dirty()),
        ("2026-12-25T14:00:00Z", Some(false))
    );

    let root = Folder::with(&[("experiments/x/snapshots/1/record.json", r#"{"version": 2}"#)]);
    assert_says(
        refused(layout(&root).snapshots(), ProblemKind::Unsupported, ""),
        "format version 2",
    );
}

#[test]
fn gpu_ids_are_set_on_a_child() {
    let mut command = Command::new("child");
    argument::<GpuIds>("2,0").unwrap().set_on(&mut command);
    let expected = ("CUDA_VISIBLE_DEVICES".as_ref(), Some("2,0".as_ref()));
    assert_eq!(Vec::from_iter(command.get_envs()), [expected]);
    assert_says(
        refused(scalar::<GpuIds>("[1, 1]"), ProblemKind::InvalidValue, "x"),
        "has the GPU 1 twice",
    );
}

#[test]
#[cfg(unix)]
fn gpu_ids_apply_to_the_program_by_one_exec() {
    let root = Folder::with(&[]);
    let child = start(&root, &["gpus=1,3"]).spawn().unwrap();
    let id = child.id();
    assert_eq!(
        printed(child.wait_with_output().unwrap()),
        format!("{id} sees None\n{id} sees Some(\"1,3\")")
    );
    let already = printed(
        start(&root, &["gpus=[]"])
            .env("CUDA_VISIBLE_DEVICES", "")
            .output()
            .unwrap(),
    );
    assert_eq!(already.lines().count(), 1);
    assert_says(
        complaint(start(&root, &["gpus=1", "-c", "-"]).stdin(Stdio::null())),
        "piped input",
    );
}

#[test]
fn the_tree_escapes_control_characters() {
    let config = yaml::<Value>(r#"{"a\tb": {name: "\e[2J\nlr: 1"}, path: 'C:\x'}"#).unwrap();
    assert_eq!(
        tree(&config).unwrap(),
        "  a\\tb:[\n    name: \\u{1b}[2J\\nlr: 1\n  ]\n  path: C:\\x\n"
    );
    assert_eq!(tree(&Value::from("a\rb")).unwrap(), "  a\\rb\n");
}

#[test]
fn a_snapshot_with_an_optional_secret_is_compared_on_resuming() {
    let root = Folder::with(&[]);
    let with = |text| argument::<Option<Secret<String>>>(text).map(|x| One { x });
    layout(&root).create(&with("hunter2").unwrap()).unwrap();
    let changes = |text| {
        let run = layout(&root).resume(&with(text).unwrap()).unwrap();
        run.changes().unwrap().differences().len()
    };
    assert_eq!((changes("hunter2"), changes("null")), (0, 1));

    let file = layout(&root).snapshots().unwrap()[0].config_file();
    let again = One::loader().file(file).args(["x=hunter2"]).load();
    assert_eq!(with("hunter2").unwrap(), again.unwrap().into_inner());
}

#[test]
#[cfg(unix)]
fn saving_through_a_dangling_link_creates_its_target() {
    use std::os::unix::fs::symlink;

    let root = Folder::with(&[("real/other", "")]);
    for (target, link) in [
        ("real/second.yaml", "first.yaml"),
        ("config.yaml", "real/second.yaml"),
        ("absent/config.yaml", "lost.yaml"),
        ("loop.yaml", "loop.yaml"),
    ] {
        symlink(target, root.path(link)).unwrap();
    }
    Train::default().save(root.path("first.yaml")).unwrap();
    assert_eq!(
        Train::from_file(root.path("real/config.yaml")).unwrap(),
        Train::default()
    );
    for link in ["lost.yaml", "loop.yaml"] {
        refused(Train::default().save(root.path(link)), ProblemKind::Io, "");
    }
    for link in ["first.yaml", "real/second.yaml", "lost.yaml", "loop.yaml"] {
        assert!(root.path(link).is_symlink(), "{link}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_failure_to_create_a_run_does_not_name_its_hidden_folder() {
    // Linux allows paths of 4,095 bytes, which leaves room for `x` and not for a hidden name.
    let root = Folder::with(&[]);
    let mut parent = root.path("p");
    while parent.as_os_str().len() < 4085 {
        parent.push("ppp");
    }
    let layout = Layout::new(&parent, "x").unwrap();
    let message = layout.create(&Value::from(1)).unwrap_err().to_string();
    assert!(message.contains("cannot create"), "{message}");
    assert!(!message.contains(".hyperconf-"), "{message}");
}

#[test]
fn a_layout_warns_of_what_start_refuses() {
    #[derive(Config)]
    struct Job {
        lr: f64,
        #[config(volatile)]
        workers: u32,
    }
    let root = Folder::with(&[]);
    let ranked = |rank, name| {
        Layout::new(root.path(""), name)
            .unwrap()
            .rank(rank, "id")
            .patience(std::time::Duration::ZERO)
    };
    let first = ranked(0, "at-120001")
        .create(&Job {
            lr: 1.0,
            workers: 1,
        })
        .unwrap();
    let second = ranked(1, "at-120002")
        .create(&Job {
            lr: 1.0,
            workers: 2,
        })
        .unwrap();
    assert!(second.dir() == first.dir() && second.warnings().is_empty());
    let third = ranked(2, "at-120001")
        .create(&Job {
            lr: 2.0,
            workers: 1,
        })
        .unwrap();
    assert_says(third.warnings()[0].to_string(), "~ lr: 1.0 -> 2.0");
    assert!(
        ranked(3, "another")
            .create(&Job {
                lr: 1.0,
                workers: 1
            })
            .is_err()
    );

    let warnings = || {
        format!(
            "{:?}",
            first
                .layout()
                .resume(&Job {
                    lr: 1.0,
                    workers: 8
                })
                .unwrap()
                .warnings()
        )
    };
    assert!(!warnings().contains("differs"));
    root.write("at-120001/snapshots/1/record.json", "");
    assert!(!warnings().contains("damaged"));
    root.write("at-120001/snapshots/3/record.json", "");
    assert_says(warnings(), "snapshots/3/record.json` is damaged");

    together([start(&root, &[]), start(&root, &[])].into_iter());
    let mut resume = start(
        &root,
        &["-c", "experiments/x_2/snapshots/1/config.yaml", "--resume"],
    );
    let complaint = String::from_utf8(resume.output().unwrap().stderr).unwrap();
    assert_says(
        complaint,
        "though the config is a snapshot of `experiments/x_2`",
    );
}
