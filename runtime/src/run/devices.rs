//! Choosing GPUs among those that the scheduler has left visible.

use hyperconf_core::{Problem, ProblemExt};

use super::process::variable;

const CUDA: &str = "CUDA_VISIBLE_DEVICES";
/// On AMD's GPUs, this is read in place of the other if it is set.
const HIP: &str = "HIP_VISIBLE_DEVICES";
/// On AMD's GPUs, the other two count among the devices that this leaves.
const ROCR: &str = "ROCR_VISIBLE_DEVICES";
pub(super) const VISIBLE_LISTS: [&str; 3] = [CUDA, HIP, ROCR];
/// Says which ids the variables stand for, so that a child does not look them up a second time.
const CHOSEN: &str = "HYPERCONF_GPUS_CHOSEN";

/// The devices for some ids, under each variable that has to be set.
pub(crate) struct Devices {
    ids: String,
    pub variables: Vec<(&'static str, Vec<String>)>,
    /// Set if an id is past the end of the visible list. The devices from that one on are left out.
    pub problem: Option<Problem>,
}

impl Devices {
    /// Inside a visible list, an id is a position. One that is no number is a device's own name.
    pub fn choose(ids: &[String]) -> Self {
        let mut chosen = Self {
            ids: ids.join(","),
            variables: Vec::new(),
            problem: None,
        };
        let (hip, rocr) = (
            variable(HIP).map(|list| (HIP, list)),
            variable(ROCR).map(|list| (ROCR, list)),
        );
        let cuda = std::env::var(CUDA)
            .ok()
            .filter(|list| !list.is_empty() || hip.is_none())
            .map(|list| (CUDA, list));
        let lists = Vec::from_iter(cuda.into_iter().chain(hip));
        for (name, list) in if lists.is_empty() {
            Vec::from_iter(rocr)
        } else {
            lists
        } {
            // A negative id ends the list.
            let visible = Vec::from_iter(
                list.split(',')
                    .map(str::trim)
                    .take_while(|id| !id.is_empty() && !id.starts_with('-'))
                    .map(str::to_owned),
            );
            let is_chosen = variable(CHOSEN).is_some_and(|marks| {
                marks
                    .split(';')
                    .any(|mark| mark == format!("{}={list}", chosen.ids))
            });
            let device = |id: &String| {
                id.parse()
                    .map_or(Some(id), |position: usize| visible.get(position))
                    .cloned()
            };
            let devices = if is_chosen {
                visible.clone()
            } else {
                ids.iter().map_while(device).collect()
            };
            if let Some(id) = ids.get(devices.len()) {
                let problem =
                    Problem::invalid(format!("there is no GPU {id}: `{name}` is `{list}`"));
                chosen.problem =
                    Some(problem.with_help("an id is a position in that list, counted from 0"));
            }
            chosen.variables.push((name, devices));
        }
        if chosen.variables.is_empty() {
            chosen.variables.push((CUDA, ids.to_vec()));
        }
        chosen
    }

    /// Each variable to set, with its value.
    pub fn environment(&self) -> Vec<(&'static str, String)> {
        let mut variables = Vec::from_iter(
            self.variables
                .iter()
                .map(|(name, devices)| (*name, devices.join(","))),
        );
        let marks = Vec::from_iter(
            variables
                .iter()
                .map(|(_, devices)| format!("{}={devices}", self.ids)),
        );
        variables.push((CHOSEN, marks.join(";")));
        variables
    }

    pub fn are_set(&self) -> bool {
        self.variables
            .iter()
            .all(|(name, devices)| std::env::var(name).is_ok_and(|list| list == devices.join(",")))
    }
}
