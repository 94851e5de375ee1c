//! Putting names into a packet by splicing its text, so that whatever else it holds stays as it was written.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use roxmltree::{Document, Node};

use crate::faces::{self, AREA, DIMENSIONS, REGIONS};
use crate::packet::Packet;
use crate::rdf::{self, RDF, Text};
use crate::region::Region;

/// Bytes of the XML, and what takes their place.
type Splice = (Range<usize>, String);

/// `faces` refer to the stored picture, which is of `size`.
pub(crate) fn with_names(packet: &Packet, faces: &[Region], size: [u32; 2]) -> Result<Packet> {
    let mut packet = packet.clone();
    while let Some(splice) = missing_part(&packet.parse()?, size)? {
        apply(&mut packet, vec![splice]);
    }
    let splices = namings(&packet.parse()?, faces, packet.declares_old_encoding())?;
    apply(&mut packet, splices);
    // A spelling that we misjudged must not cost the user their file.
    let read_back = faces::named(&packet)?;
    let is_there = |face: &Region| read_back.iter().any(|read| read.name == face.name);
    ensure!(faces.iter().all(is_there), "its regions are written in a way that cannot be added to");
    Ok(packet)
}

fn apply(packet: &mut Packet, mut splices: Vec<Splice>) {
    splices.sort_by_key(|(range, _)| range.start);
    splices.into_iter().rev().for_each(|(range, text)| packet.xml.replace_range(range, &text));
}

/// The next step towards a list of regions with its picture's size, without which Immich ignores it.
fn missing_part(document: &Document<'_>, [width, height]: [u32; 2]) -> Result<Option<Splice>> {
    const EMPTY: &str = r#"<mwg-rs:Regions rdf:parseType="Resource"/>"#;
    let root = rdf::root(document).context("it is XML, but not XMP")?;
    let Some(list) = faces::lists(document).next() else {
        // All of a file's descriptions must be about the same thing.
        let about = rdf::descriptions(document).find_map(|other| other.attribute((RDF.uri, "about")));
        let about = escaped(about.unwrap_or_default(), true);
        let description = format!("<rdf:Description rdf:about=\"{about}\">\n {EMPTY}\n</rdf:Description>");
        return Ok(Some(append(root, &[description])));
    };
    let fields = rdf::fields(list);
    if fields == list && !list.has_attribute((RDF.uri, "parseType")) && list.first_element_child().is_none() {
        let is_blank = list.attributes().len() == 0 && Text::Element(list).value().is_empty();
        ensure!(is_blank, "its regions are written in a way that cannot be added to");
        return Ok(Some((list.range(), declared(EMPTY, list.parent().unwrap_or(root)))));
    }
    if rdf::field(list, REGIONS, "AppliedToDimensions").is_none() {
        let size = format!(
            r#"<mwg-rs:AppliedToDimensions stDim:w="{width}" stDim:h="{height}" stDim:unit="pixel"/>"#
        );
        return Ok(Some(append(fields, &[size])));
    }
    Ok(match rdf::field(list, REGIONS, "RegionList") {
        None => Some(append(fields, &["<mwg-rs:RegionList/>".into()])),
        Some(items) if rdf::container(items).is_some() => None,
        Some(items) => {
            ensure!(items.first_element_child().is_none(), "its list of regions is not an RDF list");
            Some(append(items, &["<rdf:Bag/>".into()]))
        }
    })
}

fn namings(document: &Document<'_>, faces: &[Region], ascii_only: bool) -> Result<Vec<Splice>> {
    let (items, present): (Vec<_>, Vec<_>) = faces::all(document)?.into_iter().unzip();
    let (mut splices, mut added) = (Vec::new(), Vec::new());
    for (face, partner) in faces.iter().zip(Region::pair(faces, &present)) {
        let name = escaped(&face.name, ascii_only);
        match partner {
            Some(index) if present[index].name == face.name => {}
            Some(index) => splices.push(match rdf::text(items[index], REGIONS, "Name") {
                Some(Text::Attribute(attribute)) => (attribute.range_value(), name),
                Some(Text::Element(element)) => fill(element, |content| content, &name),
                None => append(rdf::fields(items[index]), &[format!("<mwg-rs:Name>{name}</mwg-rs:Name>")]),
            }),
            None => added.push(item(face, &name)),
        }
    }
    if !added.is_empty() {
        let list = faces::lists(document).next().and_then(|list| rdf::field(list, REGIONS, "RegionList"));
        splices.push(append(list.and_then(rdf::container).context("it has no list of regions")?, &added));
    }
    Ok(splices)
}

fn item(Region { cx, cy, width, height, .. }: &Region, name: &str) -> String {
    format!(
        r#"<rdf:li rdf:parseType="Resource">
 <mwg-rs:Name>{name}</mwg-rs:Name>
 <mwg-rs:Type>Face</mwg-rs:Type>
 <mwg-rs:Area stArea:x="{cx}" stArea:y="{cy}" stArea:w="{width}" stArea:h="{height}" stArea:unit="normalized"/>
</rdf:li>"#
    )
}

/// Safe in an element and in either kind of quotes, and on one line.
fn escaped(text: &str, ascii_only: bool) -> String {
    let escape = |letter: char| match letter {
        '&' => "&amp;".into(),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        _ if matches!(letter, '"' | '\'') || letter.is_control() || (ascii_only && !letter.is_ascii()) => {
            format!("&#x{:X};", u32::from(letter))
        }
        _ => letter.to_string(),
    };
    text.chars().map(escape).collect()
}

/// Adds `elements` after the last child of `parent`.
fn append(parent: Node<'_, '_>, elements: &[String]) -> Splice {
    let xml = parent.document().input_text();
    let newline = if xml.contains("\r\n") { "\r\n" } else { "\n" };
    let line = xml[..parent.range().start].rsplit('\n').next().unwrap_or_default();
    let margin = format!("{newline}{}", &line[..line.len() - line.trim_start().len()]);
    let lines = elements.iter().map(|element| format!("\n{}", declared(element, parent)));
    let text = lines.collect::<String>().replace('\n', &format!("{margin} ")) + &margin;
    fill(parent, |content| content.start + xml[content.clone()].trim_end().len()..content.end, &text)
}

/// Puts `text` in place of a `part` of what lies between an element's tags, and opens the element if it has one tag.
fn fill(element: Node<'_, '_>, part: impl Fn(Range<usize>) -> Range<usize>, text: &str) -> Splice {
    let Range { start, end } = element.range();
    let xml = &element.document().input_text()[start..end];
    if xml.ends_with("/>") {
        let tag =
            xml[1..].split(|letter: char| letter.is_whitespace() || letter == '/').next().unwrap_or_default();
        return (end - 2..end, format!(">{text}</{tag}>"));
    }
    let closing = start + xml.rfind('<').unwrap_or_default();
    (part(element.first_child().map_or(closing, |child| child.range().start)..closing), text.into())
}

/// `element` with a declaration of each of our prefixes that it may need, and that `parent` lacks or uses otherwise.
fn declared(element: &str, parent: Node<'_, '_>) -> String {
    let lacking = [RDF, REGIONS, AREA, DIMENSIONS]
        .into_iter()
        .filter(|space| parent.lookup_namespace_uri(Some(space.prefix)) != Some(space.uri));
    let declarations: String =
        lacking.map(|space| format!(r#" xmlns:{}="{}""#, space.prefix, space.uri)).collect();
    let (tag, rest) = element.split_at(element.find([' ', '/', '>']).unwrap_or_default());
    format!("{tag}{declarations}{rest}")
}
