//! Submitting job arrays.

use std::io::{BufRead, BufReader};
use std::process::{Command, Output, Stdio};

use hyperconf_core::{Problem, ProblemExt, ProblemKind, Result};

use super::slurm::{Script, Scripts};
use crate::sweep::console::{Console, counted};
use crate::sweep::folder::SweepFolder;
use crate::sweep::queue;

/// Submits as many of the `points` as Slurm takes, to start once the jobs `after` have ended.
/// If some are left, it gives their count and the limit that they have met.
pub(crate) fn submit(
    folder: &SweepFolder,
    scripts: &Scripts<'_>,
    points: &[usize],
    mut after: Vec<String>,
    console: &dyn Console,
) -> Result<Option<(usize, &'static str)>> {
    let (mut left, mut most) = (points, points.len());
    while let array @ [first, ..] = scripts.first_array(&left[..most.min(left.len())]) {
        let script = scripts.write(array, *first, &after)?;
        let (output, remarks) = sbatch(folder, &script, console)?;
        let answer = String::from_utf8_lossy(&output.stdout);
        if output.status.success() {
            let id = answer.lines().last().unwrap_or_default();
            queue::add(folder, id, script.offset, array)?;
            // The id may be followed by `;` and the cluster's name.
            let job = id.split(';').next().unwrap_or(id);
            after = Vec::from_iter(scripts.is_throttled().then(|| job.to_owned()));
            remarks.iter().for_each(|line| console.report(line));
            console.print(&format!(
                "Submitted {} as job {job}\n",
                counted(array.len())
            ))?;
            left = &left[array.len()..];
        } else if remarks.concat().contains("SubmitJob") {
            // Each task counts against the limit. It may be the user's, an account's or a QOS's,
            // and other jobs use it up too, so only `sbatch` knows how much is left.
            most = array.len() / 2;
        } else if ["temporarily unavailable", "Unable to create job record"]
            .iter()
            .any(|words| remarks.concat().contains(words))
        {
            return Ok(Some((left.len(), "MaxJobCount")));
        } else {
            let problem = Problem::new(
                ProblemKind::Io,
                format!("`sbatch` refused `{}`", script.path.display()),
            );
            return Err(answer
                .lines()
                .map(str::to_owned)
                .chain(remarks)
                .fold(problem, Problem::note)
                .into());
        }
    }
    Ok((!left.is_empty()).then_some((left.len(), "MaxSubmitJobs")))
}

/// Submits the script, and gives the lines of its standard error too.
fn sbatch(
    folder: &SweepFolder,
    script: &Script,
    console: &dyn Console,
) -> Result<(Output, Vec<String>)> {
    let mut sbatch = Command::new("sbatch");
    // A requeued job would otherwise empty its log.
    sbatch.args(["--parsable", "--open-mode=append"]);
    // `SBATCH_*` variables beat the script's own lines, but not these.
    sbatch
        .args(&script.options)
        .args(script.path.file_name())
        .current_dir(&folder.dir);
    folder.secrets.pass_to_slurm(
        sbatch
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped()),
    )?;
    let failed =
        |error| Problem::io("run", "sbatch".as_ref(), error).with_help("is Slurm installed here?");
    let (mut child, mut remarks) = (sbatch.spawn().map_err(failed)?, Vec::new());
    for line in child
        .stderr
        .take()
        .into_iter()
        .flat_map(|stderr| BufReader::new(stderr).split(b'\n').map_while(Result::ok))
    {
        // While the cluster is full, `sbatch` says so and keeps trying for two minutes.
        match String::from_utf8_lossy(&line).into_owned() {
            line if line.contains("retrying") => console.report(&line),
            line => remarks.push(line),
        }
    }
    Ok((child.wait_with_output().map_err(failed)?, remarks))
}

/// For a script that the user submits.
pub(crate) fn warn_of_variables(console: &dyn Console) {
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
