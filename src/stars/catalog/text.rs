//! Small functions on the text of a star catalog, which all the steps of its parser share.

/// The line number, from 1, of the first character that is not white space at or after a byte offset. Lines may end
/// with LF, CR LF or CR.
pub fn line_at(text: &str, offset: usize) -> usize {
    let before = &text[..text.len() - text[offset..].trim_start().len()];
    before.matches('\n').count().max(before.matches('\r').count()) + 1
}

/// A name in lower case, with only its ASCII letters and digits.
pub fn normalized(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

pub fn has_digit(cell: &str) -> bool {
    cell.bytes().any(|byte| byte.is_ascii_digit())
}

/// The index of the column that a scene names: an exact match, or else one that is equal when normalized.
pub fn find_column(names: &[&str], wanted: &str) -> Option<usize> {
    let matching = || names.iter().position(|name| normalized(name) == normalized(wanted));
    names.iter().position(|name| *name == wanted.trim()).or_else(matching)
}
