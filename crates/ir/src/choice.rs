//! Values that settings, links and files write as one of a few words.

/// A value that is one of a few words.
pub trait Choice: Copy + PartialEq + 'static {
    const VALUES: &[Self];
    const WORDS: &[&str];

    fn word(self) -> &'static str {
        Self::WORDS[Self::VALUES.iter().position(|&value| value == self).unwrap_or(0)]
    }

    fn read(word: &str) -> Option<Self> {
        Self::WORDS.iter().position(|known| known.eq_ignore_ascii_case(word)).map(|index| Self::VALUES[index])
    }
}

impl Choice for bool {
    const VALUES: &[bool] = &[false, true];
    const WORDS: &[&str] = &["off", "on"];

    fn read(word: &str) -> Option<bool> {
        match word.to_lowercase().as_str() {
            "on" | "true" | "yes" | "1" => Some(true),
            "off" | "false" | "no" | "0" => Some(false),
            _ => None,
        }
    }
}

macro_rules! choices {
    ($($name:ident { $($value:ident $word:literal),* })*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        pub enum $name { #[default] $(#[serde(rename = $word)] $value),* }

        impl $crate::choice::Choice for $name {
            const VALUES: &[Self] = &[$($name::$value),*];
            const WORDS: &[&str] = &[$($word),*];
        }
    )*};
}
pub(crate) use choices;
