//! Reads XML into a small tree whose elements know where they stand. No entity of a document's own is ever expanded.

use std::fmt::Display;
use std::str::FromStr;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::package::draft::Checked;
use crate::package::manifest::Manifest;

const MAX_DEPTH: usize = 32;

pub struct Element<'a> {
    manifest: &'a Manifest,
    offset: usize,
    pub name: String,
    attributes: Vec<[String; 2]>,
    text: String,
    children: Vec<Element<'a>>,
}

impl<'a> Element<'a> {
    pub fn root(manifest: &'a Manifest) -> anyhow::Result<Self> {
        let mut reader = Reader::from_str(&manifest.text);
        reader.config_mut().expand_empty_elements = true;
        let mut open = Vec::<Self>::new();
        loop {
            let offset = reader.buffer_position() as usize;
            let mistake = |cause: &dyn Display| manifest.mistake_from(offset, cause);
            let text = match reader.read_event().map_err(|error| mistake(&error))? {
                Event::Start(_) if open.len() == MAX_DEPTH => {
                    return Err(mistake(&format!("elements lie more than {MAX_DEPTH} deep")));
                }
                Event::Start(start) => {
                    open.push(Self::started(manifest, offset, &start).map_err(|error| mistake(&error))?);
                    continue;
                }
                Event::End(_) => {
                    let closed = open.pop().ok_or_else(|| mistake(&"this closes no element"))?;
                    let Some(parent) = open.last_mut() else { return Ok(closed) };
                    parent.children.push(closed);
                    continue;
                }
                Event::Text(text) => text.xml10_content().into_owned(),
                Event::CData(text) => text.xml10_content().into_owned(),
                Event::GeneralRef(name) => {
                    let entity = format!("&{};", name.xml10_content());
                    quick_xml::escape::unescape(&entity).map_err(|error| mistake(&error))?.into_owned()
                }
                Event::DocType(text) if text.xml10_content().contains("<!ENTITY") => {
                    return Err(mistake(
                        &"docket does not expand entities; remove the DOCTYPE, and write their text out",
                    ));
                }
                Event::Eof => {
                    return Err(open.last().map_or_else(
                        || mistake(&"it holds no XML"),
                        |last| last.mistake(format!("<{}> is never closed", last.name)),
                    ));
                }
                _ => continue,
            };
            if let Some(element) = open.last_mut() {
                element.text += &text;
            }
        }
    }

    fn started(manifest: &'a Manifest, offset: usize, start: &BytesStart<'_>) -> anyhow::Result<Self> {
        let mut attributes = Vec::new();
        for attribute in start.attributes() {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            attributes.push([attribute.key.as_ref().to_owned(), value.into_owned()]);
        }
        let name = start.name().as_ref().to_owned();
        Ok(Self { manifest, offset, name, attributes, text: String::new(), children: Vec::new() })
    }

    /// Lists the elements at a path below this one, such as `tests/test`.
    pub fn all(&self, path: &str) -> Vec<&Self> {
        path.split('/').fold(vec![self], |above, name| {
            above
                .into_iter()
                .flat_map(|element| &element.children)
                .filter(|child| child.name == name)
                .collect()
        })
    }

    pub fn first(&self, path: &str) -> Option<&Self> {
        self.all(path).first().copied()
    }

    pub fn child(&self, name: &str) -> anyhow::Result<&Self> {
        self.first(name).ok_or_else(|| self.mistake(format!("<{}> lacks a <{name}>", self.name)))
    }

    pub fn text(&self) -> &str {
        self.text.trim()
    }

    /// An empty attribute counts as absent.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes
            .iter()
            .find(|[key, value]| key == name && !value.is_empty())
            .map(|[_, value]| &**value)
    }

    pub fn is_set(&self, name: &str) -> bool {
        self.get(name) == Some("true")
    }

    pub fn required(&self, name: &str) -> anyhow::Result<&str> {
        self.get(name).ok_or_else(|| self.mistake(format!("<{}> lacks a `{name}`", self.name)))
    }

    pub fn number<T: FromStr>(&self, text: &str) -> anyhow::Result<T> {
        text.parse().map_err(|_| self.mistake(format!("`{text:.40}` is not a number that can stand here")))
    }

    /// Blames this element for an error.
    pub fn check<T>(&self, result: Checked<T>) -> anyhow::Result<T> {
        result.map_err(|cause| self.mistake(cause))
    }

    pub fn mistake(&self, cause: impl Display) -> anyhow::Error {
        self.manifest.mistake_from(self.offset, cause)
    }
}
