//! The processes of one job, which share a run.

use hyperconf::Config;

use super::*;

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

#[test]
fn a_layout_refuses_what_start_refuses() {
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
    let third = ranked(2, "at-120001").create(&Job {
        lr: 2.0,
        workers: 1,
    });
    assert_says(third.unwrap_err().to_string(), "~ lr: 1.0 -> 2.0");
    assert!(
        ranked(3, "another")
            .create(&Job {
                lr: 1.0,
                workers: 1
            })
            .is_err()
    );

    let resume = || {
        first.layout().resume(&Job {
            lr: 1.0,
            workers: 8,
        })
    };
    root.write("at-120001/snapshots/1/config.yaml", "lr: 2.0\n");
    assert_says(
        resume().unwrap_err().to_string(),
        "snapshots/1/config.yaml` is damaged",
    );

    together([start(&root, &[]), start(&root, &[])].into_iter());
    let mut resume = start(
        &root,
        &["-c", "experiments/x_2/snapshots/1/config.yaml", "--resume"],
    );
    let complaint = String::from_utf8(resume.output().unwrap().stderr).unwrap();
    assert_says(
        complaint,
        "since the config is a snapshot of `experiments/x_2`",
    );
}
