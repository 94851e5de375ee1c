//! XMP as text that can be written back to the same bytes.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use roxmltree::Document;

const MAX_BYTES: u64 = 64 << 20;
const BLANK: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="faceswarm">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
 </rdf:RDF>
</x:xmpmeta>"#;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Packet {
    pub xml: String,
    /// The byte-order mark and padding before and after it, which XML does not allow.
    margins: [String; 2],
    encoding: &'static Encoding,
}

impl Default for Packet {
    fn default() -> Self {
        Self { xml: BLANK.into(), margins: [String::new(), "\n".into()], encoding: UTF_8 }
    }
}

impl Packet {
    pub fn load(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        Self::decode(&bytes)
    }

    /// An empty file is a packet that says nothing.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        ensure!(bytes.len() as u64 <= MAX_BYTES, "the XMP is past the limit of {} MB", MAX_BYTES >> 20);
        let encoding = Encoding::for_bom(bytes).map_or(UTF_8, |(encoding, _)| encoding);
        let text = encoding.decode_without_bom_handling_and_without_replacement(bytes);
        let text = text.context("the XMP is not UTF-8 or UTF-16; save it as UTF-8")?;
        let is_margin = |letter: char| letter.is_whitespace() || matches!(letter, '\0' | '\u{feff}');
        let (start, xml) =
            (text.len() - text.trim_start_matches(is_margin).len(), text.trim_matches(is_margin));
        if xml.is_empty() {
            return Ok(Self::default());
        }
        let margins = [&text[..start], &text[start + xml.len()..]].map(String::from);
        Ok(Self { xml: xml.into(), margins, encoding })
    }

    pub fn encode(&self) -> Vec<u8> {
        let text = self.margins.join(&self.xml);
        if self.encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            text.into_bytes()
        }
    }

    pub fn parse(&self) -> Result<Document<'_>> {
        Document::parse(&self.xml).map_err(|error| anyhow!("the XMP is damaged ({error})"))
    }

    /// Whether its declaration names an encoding in which only its ASCII is sure to be read as we write it.
    pub fn declares_old_encoding(&self) -> bool {
        let declaration = self.xml.strip_prefix("<?xml ").and_then(|rest| rest.split_once("?>"));
        declaration
            .is_some_and(|(words, _)| words.contains("encoding") && !words.to_lowercase().contains("utf"))
    }
}
