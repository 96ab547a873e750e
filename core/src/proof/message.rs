//! Text that can be put together in a constant.

use super::each;

const CAPACITY: usize = 1024;

pub struct Message {
    bytes: [u8; CAPACITY],
    length: usize,
}

impl Message {
    pub(super) const fn new(parts: &[&str]) -> Self {
        let mut message = Self {
            bytes: [0; CAPACITY],
            length: 0,
        };
        message.push(parts);
        message
    }

    /// Adds each part that there is room for.
    pub(super) const fn push(&mut self, parts: &[&str]) {
        each!(part in parts => {
            let (_, free) = self.bytes.split_at_mut(self.length);
            if let Some((room, _)) = free.split_at_mut_checked(part.len()) {
                room.copy_from_slice(part.as_bytes());
                self.length += part.len();
            }
        });
    }

    /// Adds `` `model.depth` ``.
    pub(super) const fn push_path(&mut self, names: &[&str]) {
        let mut separator = "`";
        each!(name in names => {
            self.push(&[separator, name]);
            separator = ".";
        });
        self.push(&["`"]);
    }

    #[inline]
    pub const fn text(&self) -> &str {
        match std::str::from_utf8(self.bytes.split_at(self.length).0) {
            Ok(text) => text,
            Err(_) => "",
        }
    }
}
