//! Which GPUs a program may see.

use std::ops::Deref;
use std::process::Command;

use hyperconf_core::{Input, InputExt, Problem, ProblemExt, Result, Schema, Setting, Value};

use super::devices::Devices;
use super::open;
use super::words::shell_word;

/// A field for GPU numbers, such as `gpu_ids: [0, 2]` or `gpu_ids=0,2`. It derefs to a slice.
///
/// If `CUDA_VISIBLE_DEVICES`, `HIP_VISIBLE_DEVICES` or `ROCR_VISIBLE_DEVICES` is set, the ids are
/// positions in its list. An empty list hides every GPU. To leave the choice to the environment, use an `Option`.
///
/// ```
/// use hyperconf::{Config, run::GpuIds};
///
/// #[derive(Config)]
/// struct Train {
///     #[config(default = [0])]
///     gpu_ids: GpuIds,
/// }
///
/// assert_eq!(Train::from_args(["gpu_ids=0,2"])?.gpu_ids.visible_devices(), "0,2");
/// assert!(Train::from_args(["gpu_ids=1,1"]).is_err());
/// # Ok::<(), hyperconf::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct GpuIds(Vec<u32>);

impl GpuIds {
    /// The ids, with commas between them.
    pub fn visible_devices(&self) -> String {
        Vec::from_iter(self.iter().map(u32::to_string)).join(",")
    }

    fn devices(&self) -> Devices {
        Devices::choose(&Vec::from_iter(self.iter().map(u32::to_string)))
    }

    /// Makes these the GPUs that a child process sees. From an id that is past the end of the
    /// visible list on, they are left out, with a warning to `log`.
    pub fn set_on<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let mut devices = self.devices();
        drop(devices.problem.take().map(Problem::logged));
        command.envs(devices.environment())
    }

    /// Makes these the GPUs that this program sees. Call it first, just after loading the config.
    ///
    /// A running program cannot safely change its own environment. So unless the variable is
    /// already right, the program is replaced by itself, once, with the same arguments and
    /// process id. All that it did before this call happens again, but a run that it has opened stays the same run.
    ///
    /// # Errors
    ///
    /// If an id is past the end of the visible list. If a restart is needed, and the system is not Unix, the config came through a pipe
    /// that cannot be read again, or the program has restarted already.
    pub fn apply(&self) -> Result<()> {
        let devices = self.devices();
        if let Some(problem) = devices.problem {
            return Err(problem.into());
        } else if devices.are_set() {
            return Ok(());
        }
        let variables = devices.environment();
        let is_pipe = |argument: std::ffi::OsString| {
            let text = argument.to_string_lossy();
            let path = text.rsplit('=').next().unwrap_or_default();
            ["-", "/dev/stdin"].contains(&path)
                || path.starts_with("/dev/fd/")
                || path.starts_with("/proc/self/fd/")
        };
        let reason = if open::before_restart().is_some() {
            "the program has restarted once already, for other GPUs".to_owned()
        } else if std::env::args_os().skip(1).any(is_pipe) {
            "the program must restart, and could not read its piped input again".to_owned()
        } else {
            restart(&[&variables[..], &[(open::REOPEN, open::opened_so_far()?)]].concat())
                .to_string()
        };
        let problem = Problem::unsupported(format!("cannot set `{}`: {reason}", variables[0].0));
        let settings = Vec::from_iter(
            variables
                .iter()
                .map(|(name, value)| format!("{name}={}", shell_word(value.as_ref()))),
        );
        let help = format!("start it with `{}`", settings.join(" "));
        Err(problem.with_help(help).into())
    }
}

/// Replaces this process by a new start of the program. It returns only if that fails.
#[cfg(unix)]
fn restart(variables: &[(&str, String)]) -> std::io::Error {
    use std::os::unix::process::CommandExt;

    let mut arguments = std::env::args_os();
    let name = arguments.next().unwrap_or_default();
    let mut command = match super::process::program() {
        Ok(program) => Command::new(program),
        Err(error) => return error,
    };
    if let Err(error) = super::handover::pass_on(&mut command) {
        return error;
    }
    command
        .arg0(name)
        .args(arguments)
        .envs(variables.iter().cloned())
        .exec()
}

#[cfg(not(unix))]
fn restart(_variables: &[(&str, String)]) -> std::io::Error {
    std::io::Error::other("only on Unix can a program replace itself")
}

impl Deref for GpuIds {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.0
    }
}

impl<const N: usize> From<[u32; N]> for GpuIds {
    fn from(ids: [u32; N]) -> Self {
        Self(ids.into())
    }
}

impl From<Vec<u32>> for GpuIds {
    fn from(ids: Vec<u32>) -> Self {
        Self(ids)
    }
}

#[diagnostic::do_not_recommend]
impl Setting for GpuIds {
    const SCHEMA: &'static Schema = Vec::<u32>::SCHEMA;

    fn decode(input: Input<'_>) -> Result<Self> {
        let ids = Vec::<u32>::decode(input)?;
        let mut seen = std::collections::HashSet::new();
        match ids.iter().find(|&&id| !seen.insert(id)) {
            Some(id) => Err(input.refuse(format!("has the GPU {id} twice")).into()),
            None => Ok(Self(ids)),
        }
    }

    fn encode(&self) -> Value {
        self.0.encode()
    }

    fn stand_in() -> Option<Self> {
        Some(Self::default())
    }
}
