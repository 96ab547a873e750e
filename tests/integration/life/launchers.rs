//! The variables of Slurm, `torchrun`, Open MPI and Lightning.

use super::*;

/// Starts the ranks, rank 0 last. Gives what each printed, with rank 0's first.
#[track_caller]
fn launch(root: &Folder, shared: &str, ranks: &[&str], arguments: &str) -> Vec<String> {
    let children = Vec::from_iter(
        ranks
            .iter()
            .rev()
            .map(|rank| spawn(root, &format!("{shared} {rank} -- {arguments}"))),
    );
    children
        .into_iter()
        .rev()
        .map(|it| ends_with(0, it))
        .collect()
}

#[track_caller]
fn assert_share(printed: &[String], dir: &str, rest: &str) {
    for (rank, text) in printed.iter().enumerate() {
        assert_says(text, &format!("dir=runs/{dir} rank={rank} {rest}"));
    }
}

#[test]
fn the_ranks_of_each_launcher_get_one_folder_and_a_second_launch_gets_another() {
    let launchers: [(&str, &[&str]); 5] = [
        (
            "TORCHELASTIC_RUN_ID=none MASTER_PORT=29500 WORLD_SIZE=2",
            &["RANK=0 LOCAL_RANK=0", "RANK=1 LOCAL_RANK=1"],
        ),
        (
            "SLURM_JOB_ID=7 SLURM_STEP_ID=-5 SLURM_PROCID=0",
            &[
                "RANK=0 TORCHELASTIC_RESTART_COUNT=0",
                "RANK=1 TORCHELASTIC_RESTART_COUNT=1",
            ],
        ),
        (
            "SLURM_JOB_ID=7 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2",
            &["SLURM_PROCID=0", "SLURM_PROCID=1"],
        ),
        (
            "PMIX_NAMESPACE=x OMPI_COMM_WORLD_SIZE=2 SLURM_PROCID=0",
            &["OMPI_COMM_WORLD_RANK=0", "OMPI_COMM_WORLD_RANK=1"],
        ),
        (
            "MASTER_PORT=1 WORLD_SIZE=4 LOCAL_WORLD_SIZE=2",
            &[
                "NODE_RANK=0 LOCAL_RANK=0",
                "NODE_RANK=0 LOCAL_RANK=1",
                "NODE_RANK=1 LOCAL_RANK=0",
            ],
        ),
    ];
    for (shared, ranks) in launchers {
        let root = Folder::with(&[]);
        for dir in ["run", "run_2"] {
            assert_share(
                &launch(&root, shared, ranks, "pause=50ms"),
                dir,
                "resumed=false",
            );
        }
    }
    let root = Folder::with(&[]);
    for _ in 0..2 {
        succeeds(
            &root,
            "SLURM_JOB_ID=7 SLURM_STEP_ID=-5 SLURM_PROCID=0 -- fails=9",
        );
    }
    assert!(root.path("runs/run_2").exists());
}

#[test]
fn ranks_agree_on_the_time_and_must_agree_on_the_config() {
    let root = Folder::with(&[]);
    let ranks = ["RANK=0", "RANK=1 LOCAL_RANK=1"];
    let printed = launch(
        &root,
        "HYPERCONF_RUN_ID=a",
        &ranks,
        "name=${now:%s%f} pause=50ms",
    );
    let name = printed[0]
        .lines()
        .next()
        .unwrap()
        .strip_prefix("Starting runs/")
        .unwrap();
    assert_share(&printed, name, "");

    let printed = launch(
        &root,
        "HYPERCONF_RUN_ID=b",
        &ranks,
        &format!("--resume {name} tags+=[x] steps=8"),
    );
    assert_share(&printed, name, r#"resumed=true lr=0.5 tags=["x"]"#);
    assert_says(&printed[1], "local=1");

    let other = spawn(&root, "HYPERCONF_RUN_ID=c RANK=1 -- lr=2");
    succeeds(&root, "HYPERCONF_RUN_ID=c RANK=0 -- pause=50ms");
    let complaint = ends_with(2, other);
    assert_says(
        complaint,
        "the config of rank 1 differs from that of rank 0\n  = note: ~ lr: 0.5 -> 2.0\n",
    );
}

#[test]
fn a_requeued_job_resumes_each_of_its_runs_and_applies_no_argument_twice() {
    let root = Folder::with(&[("a.yaml", "token: abc")]);
    succeeds(&root, "name=old");
    let job = |count: u32, line: &str| {
        succeeds(
            &root,
            &format!("SLURM_JOB_ID=7 SLURM_RESTART_COUNT={count} -- {line}"),
        )
    };
    for count in 0..3 {
        for dir in ["run", "run_2"] {
            let expected = format!(
                r#"dir=runs/{dir} rank=0 resumed={} lr=0.5 tags=["x"] out=None local=0 token=Some(3)"#,
                count > 0
            );
            assert_says(job(count, "-c a.yaml tags+=[x]"), &expected);
        }
        assert_says(job(count, "--resume old tags+=[y]"), r#"tags=["y"]"#);
        root.write(
            "a.yaml",
            if count == 0 {
                "token: abc\nlr: 9"
            } else {
                "token: abc\ntypo: 1"
            },
        );
    }
}

#[test]
fn workers_that_torchrun_starts_again_resume() {
    let root = Folder::with(&[]);
    let attempt = |agent: &str, count: u32| {
        let file = format!("TORCHELASTIC_ERROR_FILE=/{agent}/attempt_{count}/0/error.json");
        ends_with(
            1,
            spawn(
                &root,
                &format!(
                    "RANK=0 WORLD_SIZE=1 TORCHELASTIC_RESTART_COUNT={count} {file} -- fails=1"
                ),
            ),
        )
    };
    assert_says(attempt("a", 0), "Starting runs/run\n");
    assert_says(attempt("a", 1), "Resuming runs/run\n");
    assert_says(attempt("b", 0), "Starting runs/run_2\n");
}

#[test]
fn gpus_are_chosen_among_the_visible_ones() {
    let root = Folder::with(&[]);
    let run = |program, line: &str| command_of(program, &root, line).spawn().unwrap();
    let apply = |code, variables: &str, ids: &str| {
        ends_with(
            code,
            run(
                env!("CARGO_BIN_EXE_start_run"),
                &format!("{variables} -- root=. gpus={ids}"),
            ),
        )
    };
    for (visible, ids, expected) in [
        ("1,2", "1", "2"),
        ("4,6", "1", "6"),
        ("1,2,3", "0,1", "1,2"),
        ("2,3", "1,0", "3,2"),
        ("GPU-a,GPU-b", "1", "GPU-b"),
    ] {
        let text = apply(0, &format!("CUDA_VISIBLE_DEVICES={visible}"), ids);
        assert!(
            text.ends_with(&format!("sees Some({expected:?})\n")),
            "{text}"
        );
    }
    assert_says(
        apply(1, "CUDA_VISIBLE_DEVICES=4,6", "2"),
        "there is no GPU 2: `CUDA_VISIBLE_DEVICES` is `4,6`",
    );
    assert_says(apply(1, "CUDA_VISIBLE_DEVICES=", "0"), "there is no GPU 0");
    assert_says(
        apply(1, "HIP_VISIBLE_DEVICES=5", "1"),
        "`HIP_VISIBLE_DEVICES` is `5`",
    );

    assert_says(
        apply(1, "ROCR_VISIBLE_DEVICES=4,6", "2"),
        "`ROCR_VISIBLE_DEVICES` is `4,6`",
    );
    assert_says(
        apply(1, "CUDA_VISIBLE_DEVICES=4,6", "6"),
        "there is no GPU 6",
    );

    let sweep = |code, gpus| {
        ends_with(
            code,
            run(
                env!("CARGO_BIN_EXE_sweep_point"),
                &format!("CUDA_VISIBLE_DEVICES=4,6 -- -m n=1 --sweep-dir s --gpus {gpus}"),
            ),
        )
    };
    assert_says(sweep(2, "0,2"), "there is no GPU 2");
    sweep(0, "1");
    assert_says(read(&root, "s/0/output.log"), "gpu=6");
}
