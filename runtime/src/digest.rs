//! The one hash of the stored formats.

/// The SHA-256 of `text`, in hexadecimal.
pub(crate) fn sha256(text: &str) -> String {
    let mut digits = String::new();
    for byte in &hmac_sha256::Hash::hash(text.as_bytes()) {
        digits += &format!("{byte:02x}");
    }
    digits
}
