//! Bit fields. A field that would run past the top of the word ends there.

pub fn field_mask(offset: u32, count: u32) -> u32 {
    (!u32::MAX.unbounded_shl(count)).unbounded_shl(offset)
}

pub fn field(word: u32, offset: u32, count: u32) -> u32 {
    (word & field_mask(offset, count)).unbounded_shr(offset)
}

pub fn signed_field(word: u32, offset: u32, count: u32) -> u32 {
    let above = 32 - field_mask(offset, count).count_ones();
    (field(word, offset, count).unbounded_shl(above) as i32).unbounded_shr(above) as u32
}
