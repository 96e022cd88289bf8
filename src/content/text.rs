//! Turns text as Windows saves it into clean text: UTF-8, no byte-order mark, LF line ends.
//! Bytes that are not known to be such text are never decoded or replaced.

use std::io::{self, Write};

use encoding_rs::{DecoderResult, Encoding, UTF_8};

use super::{CHUNK_BYTES, Content};

impl Content {
    /// Decodes text and converts its line ends to LF. Returns `None` for clean text and for binary data.
    pub fn cleaned(&self) -> io::Result<Option<Self>> {
        let decoded = self.decoded()?;
        let text = decoded.as_ref().unwrap_or(self);
        let has_returns = text.any_chunk(|chunk| memchr::memchr(b'\r', chunk).is_some())?;
        if (decoded.is_none() && !has_returns) || text.is_binary()? {
            return Ok(None);
        }
        let mut previous = 0;
        text.rewritten(|chunk, out| {
            for &byte in chunk {
                match (previous, byte) {
                    (b'\r', b'\n') => {}
                    (_, b'\r') => out.push(b'\n'),
                    _ => out.push(byte),
                }
                previous = byte;
            }
            true
        })
    }

    /// Appends a final newline. Returns `None` if there is one already, or for empty or binary data.
    pub fn with_final_newline(&self) -> io::Result<Option<Self>> {
        let last_byte = self.slice(self.len().saturating_sub(1), 1)?;
        if matches!(last_byte[..], [] | [b'\n']) || self.is_binary()? {
            return Ok(None);
        }
        self.rewritten(|chunk, out| {
            out.extend(if chunk.is_empty() { b"\n" } else { chunk });
            true
        })
    }

    pub fn is_binary(&self) -> io::Result<bool> {
        // Escape and the old end-of-file mark are the control characters, beside white space, that occur in text.
        self.any_chunk(|chunk| chunk.iter().any(|byte| matches!(byte, 0..=8 | 14..=25 | 28..=31)))
    }

    pub fn is_utf8(&self) -> io::Result<bool> {
        let mut decoder = UTF_8.new_decoder_without_bom_handling();
        let mut text = vec![0; CHUNK_BYTES + 16];
        let mut decode = |part: &[u8]| decoder.decode_to_utf8_without_replacement(part, &mut text, false).0;
        let mut is_malformed =
            |chunk: &[u8]| chunk.chunks(CHUNK_BYTES).any(|part| decode(part) != DecoderResult::InputEmpty);
        Ok(!self.any_chunk(&mut is_malformed)? && !is_malformed(b"\n"))
    }

    /// Applies a conversion such as [`Self::cleaned`] in place, and returns whether it changed anything.
    pub fn convert(&mut self, step: fn(&Self) -> io::Result<Option<Self>>) -> io::Result<bool> {
        Ok(step(self)?.map(|converted| *self = converted).is_some())
    }

    /// Drops a byte-order mark and turns UTF-16 into UTF-8. Returns `None` if nothing would change.
    pub fn decoded(&self) -> io::Result<Option<Self>> {
        let Some((encoding, mark_length)) = Encoding::for_bom(&self.slice(0, 3)?) else { return Ok(None) };
        if encoding == UTF_8 {
            let mut skip = mark_length;
            return self.rewritten(|chunk, out| {
                out.extend(&chunk[std::mem::take(&mut skip)..]);
                true
            });
        }
        let mut decoder = encoding.new_decoder_with_bom_removal();
        self.rewritten(|chunk, out| {
            out.resize(2 * chunk.len() + 16, 0);
            let (result, _, written) =
                decoder.decode_to_utf8_without_replacement(chunk, out, chunk.is_empty());
            out.truncate(written);
            result == DecoderResult::InputEmpty
        })
    }

    pub fn is_utf16(&self) -> io::Result<bool> {
        Ok(Encoding::for_bom(&self.slice(0, 3)?).is_some_and(|(encoding, _)| encoding != UTF_8))
    }

    /// Passes each line, with its line break, through `edit`, which appends what is to stand for it.
    pub fn edit_lines(&self, mut edit: impl FnMut(&[u8], &mut Vec<u8>)) -> io::Result<Self> {
        let mut line = Vec::new();
        let edited = self.rewritten(|chunk, out| {
            for piece in chunk.split_inclusive(|&byte| byte == b'\n') {
                line.extend(piece);
                if line.ends_with(b"\n") {
                    edit(&line, out);
                    line.clear();
                }
            }
            if chunk.is_empty() && !line.is_empty() {
                edit(&line, out);
            }
            true
        });
        Ok(edited?.unwrap_or_default())
    }

    /// Passes each chunk, and then an empty one, through `convert`. Returns `None` if that returns false.
    fn rewritten(&self, mut convert: impl FnMut(&[u8], &mut Vec<u8>) -> bool) -> io::Result<Option<Self>> {
        let mut spill = if self.len() > CHUNK_BYTES as u64 { Some(tempfile::tempfile()?) } else { None };
        let (mut reader, mut bytes, mut converted) = (self.reader(), Vec::new(), Vec::new());
        loop {
            let chunk = reader.fill_buf()?;
            converted.clear();
            if !convert(chunk, &mut converted) {
                return Ok(None);
            }
            match &mut spill {
                Some(file) => file.write_all(&converted)?,
                None => bytes.extend(&converted),
            }
            match chunk.len() {
                0 => return spill.map_or(Ok(Self::Bytes(bytes)), Self::of_file).map(Some),
                length => reader.consume(length),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the cleaned bytes, or `None` if cleaning reports no change.
    fn cleaned(bytes: &[u8]) -> Option<Vec<u8>> {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(bytes).unwrap();
        let mut content = Content::of_file(file).unwrap();
        let changed = content.convert(Content::cleaned).unwrap();
        let result = content.bytes().unwrap().into_owned();
        assert!(changed || result == bytes);
        changed.then_some(result)
    }

    #[test]
    fn every_way_of_saving_text_gives_the_same_bytes() {
        // The texts are long enough that line ends and surrogate pairs fall across chunks.
        for clean in ["1 2\n가\n".to_owned(), "😀\n".repeat(100_000), "12\n\n1\n".repeat(100_000)] {
            let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
            let forms = [
                clean.replace('\n', "\r\n").into_bytes(),
                clean.replace('\n', "\r").into_bytes(),
                marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                marked.into_bytes(),
            ];
            for form in forms {
                assert!(cleaned(&form) == Some(clean.clone().into_bytes()));
            }
            assert!(cleaned(clean.as_bytes()).is_none());
        }
    }

    #[test]
    fn binary_data_and_broken_utf16_are_left_alone() {
        let binary = [&b"\x00\r\n"[..], b"\xef\xbb\xbf\x01", b"\xb0\xa1\n", b""];
        let broken_utf16 = [&b"\xff\xfe\x00\xd8a\x00"[..], b"\xff\xfea"];
        for bytes in binary.into_iter().chain(broken_utf16) {
            assert_eq!(cleaned(bytes), None);
        }
    }
}
