//! Strings, characters and network addresses.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::sync::Arc;

use super::{Input, Setting};
use crate::schema::TextType;
use crate::{InputExt, Result, Schema, Value};

macro_rules! strings {
    ($($string:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Setting for $string {
            const SCHEMA: &'static Schema = &Schema::Text(TextType::String);

            #[inline]
            fn decode(input: Input<'_>) -> Result<Self> {
                input.text("text").map(Self::from)
            }

            #[inline]
            fn encode(&self) -> Value {
                self[..].into()
            }

            #[inline]
            fn stand_in() -> Option<Self> {
                Some(Self::default())
            }
        }
    )*};
}
strings!(String, Box<str>, Arc<str>);

macro_rules! parsed {
    ($($parsed:ty, $schema:expr, $expected:literal, $example:literal;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Setting for $parsed {
            const SCHEMA: &'static Schema = &$schema;

            #[inline]
            fn decode(input: Input<'_>) -> Result<Self> {
                let expected = concat!($expected, " such as `", $example, "`");
                input.text(expected)?.parse().map_err(|_| input.invalid(expected))
            }

            #[inline]
            fn encode(&self) -> Value {
                self.to_string().into()
            }

            #[inline]
            fn stand_in() -> Option<Self> {
                $example.parse().ok()
            }
        }
    )*};
}
parsed! {
    char, Schema::Text(TextType::String), "one character", "x";
    IpAddr, Schema::Notation("address"), "an IP address", "127.0.0.1";
    Ipv4Addr, Schema::Notation("address"), "an IPv4 address", "127.0.0.1";
    Ipv6Addr, Schema::Notation("address"), "an IPv6 address", "::1";
    SocketAddr, Schema::Notation("address"), "an IP address and a port", "127.0.0.1:29500";
    SocketAddrV4, Schema::Notation("address"), "an IPv4 address and a port", "127.0.0.1:29500";
    SocketAddrV6, Schema::Notation("address"), "an IPv6 address and a port", "[::1]:29500";
}
