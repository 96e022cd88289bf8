//! Turns the bytes of a file that someone typed or saved into text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

/// Decodes UTF-16 by its byte-order mark, and anything else by its likeliest encoding.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    // Some editors keep UTF-8's mark on a file that they save in a code page.
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    encoding_of(bytes).decode(bytes).0
}

pub fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    if str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny)
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_way_of_saving_gives_the_same_text() {
        let (text, western) = ("José García", b"Jos\xe9 Garc\xeda");
        let utf16 = Vec::from_iter("\u{feff}José García".encode_utf16().flat_map(u16::to_le_bytes));
        let marked = [text.as_bytes(), western].map(|bytes| [b"\xef\xbb\xbf", bytes].concat());
        for bytes in [text.as_bytes(), western, &utf16, &marked[0], &marked[1]] {
            assert_eq!(super::decode(bytes), text, "{bytes:?}");
        }
    }
}
