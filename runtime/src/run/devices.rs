//! Choosing GPUs among those that the scheduler has left visible.

use hyperconf_core::Problem;

use super::ranks::variable;

const CUDA: &str = "CUDA_VISIBLE_DEVICES";
/// On AMD's GPUs, this is read in place of the other if it is set.
const HIP: &str = "HIP_VISIBLE_DEVICES";
/// Says which ids the variables stand for, so that a child does not look them up a second time.
const CHOSEN: &str = "HYPERCONF_GPUS_CHOSEN";

/// The devices for some ids, under each variable that has to be set.
pub(crate) struct Devices {
    ids: Vec<String>,
    pub variables: Vec<(&'static str, Vec<String>)>,
    /// Set if an id is past the end of the visible list. The devices from that one on are left out.
    pub problem: Option<Problem>,
}

impl Devices {
    /// Ids that are all visible mean those devices. Others are positions in the visible list.
    pub fn choose(ids: Vec<String>) -> Self {
        let mut chosen = Self {
            ids,
            variables: Vec::new(),
            problem: None,
        };
        match (std::env::var(CUDA).ok(), variable(HIP)) {
            (None, None) => chosen.variables.push((CUDA, chosen.ids.clone())),
            (cuda, hip) => {
                for (name, visible) in [
                    (CUDA, cuda.filter(|it| !it.is_empty() || hip.is_none())),
                    (HIP, hip),
                ] {
                    visible.inspect(|visible| chosen.add(name, visible));
                }
            }
        }
        chosen
    }

    fn add(&mut self, name: &'static str, text: &str) {
        // A negative id ends the list.
        let visible = Vec::from_iter(
            text.split(',')
                .map(str::trim)
                .take_while(|it| !it.is_empty() && !it.starts_with('-')),
        );
        let mark = format!("{}={text}", self.ids.join(","));
        let mut devices = Vec::new();
        if variable(CHOSEN).is_some_and(|it| it.split(';').any(|it| it == mark)) {
            devices.extend(visible.iter().map(ToString::to_string));
        } else if self.ids.iter().all(|it| visible.contains(&it.as_str())) {
            devices.clone_from(&self.ids);
        } else {
            for id in &self.ids {
                // An id that is no number is a device's own name.
                let Some(device) = id
                    .parse()
                    .map_or(Some(&id.as_str()), |it: usize| visible.get(it))
                    .map(ToString::to_string)
                else {
                    let message = format!("there is no GPU {id}: `{name}` is `{text}`");
                    let help =
                        "give ids that are all in that list, or positions in it, counted from 0";
                    self.problem = Some(Problem::invalid(message).with_help(help));
                    break;
                };
                devices.push(device);
            }
        }
        self.variables.push((name, devices));
    }

    /// Each variable to set, with its value.
    pub fn environment(&self) -> Vec<(&'static str, String)> {
        let mut variables = Vec::from_iter(
            self.variables
                .iter()
                .map(|(name, devices)| (*name, devices.join(","))),
        );
        let ids = self.ids.join(",");
        if variables.iter().any(|(_, devices)| *devices != ids) {
            let marks = Vec::from_iter(
                variables
                    .iter()
                    .map(|(_, devices)| format!("{ids}={devices}")),
            );
            variables.push((CHOSEN, marks.join(";")));
        }
        variables
    }

    pub fn are_set(&self) -> bool {
        self.variables
            .iter()
            .all(|(name, devices)| std::env::var(name).is_ok_and(|it| it == devices.join(",")))
    }
}
