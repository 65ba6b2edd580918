//! UTF-16 text, which is what PowerShell's `>` saves.

/// Turns UTF-16 into UTF-8, however it is split.
pub(super) struct Decoder {
    big_endian: bool,
    /// The bytes of a character that has not ended yet.
    unfinished: Vec<u8>,
}

impl Decoder {
    /// A decoder, if the input starts with a UTF-16 byte order mark.
    pub fn for_start(start: &[u8]) -> Option<Decoder> {
        let big_endian = match start {
            [0xff, 0xfe, ..] => false,
            [0xfe, 0xff, ..] => true,
            _ => return None,
        };
        Some(Decoder { big_endian, unfinished: Vec::new() })
    }

    pub fn decode(&mut self, input: &[u8]) -> Vec<u8> {
        self.unfinished.extend_from_slice(input);
        let unit = if self.big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        let mut units: Vec<u16> = self.unfinished.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
        units.pop_if(|last| (0xd800..0xdc00).contains(last));
        self.unfinished.drain(..2 * units.len());
        String::from_utf16_lossy(&units).into_bytes()
    }
}
