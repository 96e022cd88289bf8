//! Text in a Windows code page, which nothing in it names.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{EUC_KR, Encoding};

/// UTF-8 as it is, and anything else in its likeliest encoding.
pub fn legacy_text(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| legacy_encoding([bytes].into_iter()).decode(bytes).0, Cow::from)
}

/// The likeliest encoding of these texts, which are not UTF-8.
pub fn legacy_encoding<'a>(texts: impl Iterator<Item = &'a [u8]> + Clone) -> &'static Encoding {
    // A few short words are too little for the detector, but little else reads as nothing but common Hangul.
    let is_hangul = |text: Cow<'_, str>| text.chars().all(|c| c.is_ascii() || ('가'..='힣').contains(&c));
    let is_korean = |text: &[u8]| {
        let is_common = |run: &[u8]| {
            run[0].is_ascii() || (run.len().is_multiple_of(2) && run.iter().all(|&byte| byte > 0xA0))
        };
        text.chunk_by(|a, b| a.is_ascii() == b.is_ascii()).all(is_common)
            && EUC_KR.decode_without_bom_handling_and_without_replacement(text).is_some_and(is_hangul)
    };
    if texts.clone().all(is_korean) {
        return EUC_KR;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for text in texts {
        detector.feed(text, false);
        detector.feed(b" ", false);
    }
    detector.guess(None, Utf8Detection::Deny)
}
