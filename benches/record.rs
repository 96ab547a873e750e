//! How the cost of a run's record grows: each case at one size and at ten times that, with its peak memory.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use hyperconf::Config;

/// This program is also the one whose runs are measured.
#[derive(Config)]
struct Job {
    #[config(default)]
    seed: u64,
    #[config(default)]
    x: f64,
    #[config(default = 1)]
    metrics: usize,
    #[config(default = 1, volatile)]
    steps: u64,
    #[config(default, volatile)]
    first: u64,
}

fn work() {
    let (job, run) = Job::cli().start("runs");
    let names = Vec::from_iter((0..job.metrics).map(|number| format!("layer{number}/norm")));
    for step in job.first..job.first + job.steps {
        let value = (job.x - 0.3).powi(2) + 1.0 / (step + 3) as f64;
        run.log(step, names.iter().map(|name| (name, value)))
            .unwrap();
    }
    run.finish().unwrap();
}

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    megabytes: f64,
}

/// Linux has a process's peak only while it runs, so that is read again and again.
fn measure(program: &Path, dir: &Path, arguments: &str) -> Cost {
    fs::create_dir_all(dir).unwrap();
    let mut command = Command::new(program);
    command
        .current_dir(dir)
        .args(arguments.split(' '))
        .env("GIT_DIR", "none");
    let (start, mut megabytes) = (Instant::now(), 0.0_f64);
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while child.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let peak = status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?
                .trim_end_matches("kB")
                .trim()
                .parse::<f64>()
                .ok()
        });
        megabytes = megabytes.max(peak.unwrap_or_default() * 1024.0 / 1e6);
        std::thread::sleep(Duration::from_micros(500));
    }
    assert!(child.wait().unwrap().success(), "{arguments}");
    Cost {
        seconds: start.elapsed().as_secs_f64(),
        megabytes,
    }
}

fn print(case: &str, [small, large]: [Cost; 2]) {
    let ratio = large.seconds / small.seconds;
    println!(
        "{case}: {ratio:.1} times the time; peaks of {:.0} and {:.0} MB",
        small.megabytes, large.megabytes
    );
}

fn fastest(mut measure: impl FnMut() -> Cost) -> Cost {
    (0..3)
        .map(|_| measure())
        .min_by(|a, b| a.seconds.total_cmp(&b.seconds))
        .unwrap()
}

fn build_command() -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("command");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root).args([
        "build",
        "--quiet",
        "--release",
        "--package=hyperconf-cli",
        "--target-dir",
    ]);
    assert!(cargo.arg(&target).status().unwrap().success());
    target.join("release/hyperconf")
}

fn main() {
    if std::env::args()
        .nth(1)
        .is_some_and(|first| first != "--bench")
    {
        return work();
    }
    let (job, command) = (std::env::current_exe().unwrap(), build_command());
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("record");
    let _ = fs::remove_dir_all(&root);

    let log = |metrics| {
        fastest(|| {
            measure(
                &job,
                &root.join("log"),
                &format!("metrics={metrics} steps=1000"),
            )
        })
    };
    print(
        "`log` with 500 and 5,000 metrics a step",
        [500, 5000].map(log),
    );

    // A line of ten metrics has about 430 bytes.
    let histories = [140_000, 1_400_000].map(|steps| {
        let dir = root.join(format!("history-{steps}"));
        measure(
            &job,
            &dir,
            &format!("metrics=10 steps={steps} --run-name a"),
        );
        println!(
            "a history of {} MB",
            dir.join("runs/a/metrics.jsonl").metadata().unwrap().len() / 1_000_000
        );
        (dir, steps)
    });
    let on_each = |program: &Path, arguments: &dyn Fn(u64) -> String| {
        histories
            .each_ref()
            .map(|(dir, steps)| measure(program, dir, &arguments(*steps)))
    };
    print(
        "plotting one metric",
        on_each(&command, &|_| "runs runs --plot layer3/norm".into()),
    );
    print(
        "printing it as CSV",
        on_each(&command, &|_| "runs runs --history".into()),
    );
    let resume = |steps| format!("--resume a first={} steps=1000", steps - 500);
    print("resuming", on_each(&job, &resume));
    histories
        .iter()
        .for_each(|(dir, _)| fs::remove_file(dir.join("runs/a/summary.json")).unwrap());
    print("resuming without its summary", on_each(&job, &resume));

    let sweeps = [1000, 10_000].map(|runs| {
        measure(
            &job,
            &root,
            &format!("-m seed=range({runs}) metrics=500 --jobs 4 --sweep-dir list-{runs}"),
        );
        runs
    });
    for options in ["", " --format json", " --mean-over seed"] {
        let list = |runs| measure(&command, &root, &format!("runs list-{runs}{options}"));
        print(
            &format!("listing 1,000 and 10,000 runs of 500 metrics{options}"),
            sweeps.map(list),
        );
    }

    let search = |samples: usize| {
        let whole = measure(
            &job,
            &root,
            &format!(
                "-m x=interval(0,1) --minimize layer0/norm --samples {samples} --sweep-dir search-{samples}"
            ),
        );
        let written = |point: usize| {
            root.join(format!("search-{samples}/{point}/point.json"))
                .metadata()
                .unwrap()
                .modified()
                .unwrap()
        };
        Cost {
            seconds: written(samples - 1)
                .duration_since(written(samples - 101))
                .unwrap()
                .as_secs_f64(),
            ..whole
        }
    };
    print(
        "the last 100 trials of searches of 200 and 2,000",
        [200, 2000].map(search),
    );
    fs::remove_dir_all(root).unwrap();
}
