//! Where a start ran: its host, its GPUs and its scheduler's job.

use std::fs;

use hyperconf_core::Value;

use crate::run::devices::VISIBLE_LISTS;
use crate::run::process::{host, variable};

#[rustfmt::skip]
const JOB: [&str; 9] = [
    "SLURM_CLUSTER_NAME", "SLURM_JOB_ID", "SLURM_ARRAY_JOB_ID", "SLURM_ARRAY_TASK_ID", "SLURM_JOB_NODELIST", "SLURM_RESTART_COUNT",
    "PBS_JOBID", "LSB_JOBID", "TORCHELASTIC_RUN_ID",
];

pub(crate) fn entries() -> [(&'static str, Value); 4] {
    let set = |names: &[&'static str]| {
        Value::from_iter(
            names
                .iter()
                .filter_map(|&name| Some((name, variable(name)?))),
        )
    };
    [
        ("host", host().into()),
        (
            "platform",
            format!("{} {}", std::env::consts::OS, std::env::consts::ARCH).into(),
        ),
        (
            "gpus",
            Value::from_iter([
                ("visible", set(&VISIBLE_LISTS)),
                ("models", models().into()),
            ]),
        ),
        ("job", set(&JOB)),
    ]
}

/// As Linux's drivers for NVIDIA and AMD name them. `nvidia-smi` could take seconds.
fn models() -> Vec<String> {
    let read_each = |folder: &str, file: &'static str| {
        let mut devices = Vec::from_iter(
            fs::read_dir(folder)
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path()),
        );
        devices.sort();
        devices
            .into_iter()
            .filter_map(move |device| fs::read_to_string(device.join(file)).ok())
    };
    let model = |text: String| {
        Some(
            text.lines()
                .find_map(|line| line.strip_prefix("Model:"))?
                .to_owned(),
        )
    };
    let nvidia = read_each("/proc/driver/nvidia/gpus", "information").filter_map(model);
    nvidia
        .chain(read_each("/sys/bus/pci/drivers/amdgpu", "product_name"))
        .map(|name| name.trim().to_owned())
        .collect()
}
