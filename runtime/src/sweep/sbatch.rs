//! Submitting job arrays.

use std::process::{Command, Output};

use hyperconf_core::{Problem, ProblemKind, Result};

use super::console::Console;
use super::folder::SweepFolder;
use super::queue;
use super::slurm::{Script, Scripts};
use super::table::counted;

/// Submits as many of the `points` as Slurm takes, and gives how many are left.
pub(super) fn submit(
    folder: &SweepFolder,
    scripts: &Scripts<'_>,
    points: &[usize],
    console: &dyn Console,
) -> Result<usize> {
    let (mut left, mut most, mut previous) = (points, points.len(), None::<String>);
    while let Some(array) = scripts.arrays(&left[..most.min(left.len())]).next() {
        let script = scripts.write(array)?;
        // A throttle limits only one array, so with one the arrays run one after another.
        let output = sbatch(
            folder,
            &script,
            previous.as_deref().filter(|_| scripts.is_throttled()),
        )?;
        let [answer, remarks] =
            [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        if output.status.success() {
            let id = answer.lines().last().unwrap_or_default();
            queue::add(folder, id, script.offset, array)?;
            // The id may be followed by `;` and the cluster's name.
            let job = previous.insert(id.split(';').next().unwrap_or(id).to_owned());
            remarks.lines().for_each(|line| console.report(line));
            console.print(&format!(
                "Submitted {} as job {job}\n",
                counted(array.len())
            ))?;
            left = &left[array.len()..];
        } else if remarks.contains("SubmitJob") {
            // Each task counts against the limit. It may be the user's, an account's or a QOS's,
            // and other jobs use it up too, so only `sbatch` knows how much is left.
            most = array.len() / 2;
        } else {
            let problem = Problem::new(
                ProblemKind::Io,
                format!("`sbatch` refused `{}`", script.path.display()),
            );
            return Err(answer
                .lines()
                .chain(remarks.lines())
                .fold(problem, Problem::note)
                .into());
        }
    }
    Ok(left.len())
}

/// Submits the script, to start once the job `after` has ended.
fn sbatch(folder: &SweepFolder, script: &Script, after: Option<&str>) -> Result<Output> {
    let mut sbatch = Command::new("sbatch");
    // A requeued job would otherwise empty its log.
    sbatch.args(["--parsable", "--open-mode=append"]);
    // `SBATCH_*` variables beat the script's own lines, but not these.
    sbatch.args(&script.options);
    sbatch.args(after.map(|id| format!("--dependency=afterany:{id}")));
    sbatch
        .args(script.path.file_name())
        .current_dir(&folder.dir);
    folder.secrets.pass_to_slurm(&mut sbatch)?;
    Ok(sbatch.output().map_err(|error| {
        Problem::io("run", "sbatch".as_ref(), error).with_help("is Slurm installed here?")
    })?)
}

/// For a script that the user submits.
pub(super) fn warn_of_variables(console: &dyn Console) {
    for (name, _) in
        std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"SBATCH_"))
    {
        let message = format!(
            "`{}` is set, and `sbatch` prefers it to a script's own line",
            name.display()
        );
        console.report(
            &Problem::new(ProblemKind::Ignored, message)
                .into_warning()
                .to_string(),
        );
    }
}
