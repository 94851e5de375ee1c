//! The face regions in a packet. They refer to the picture as it is stored, before its orientation is applied.

use anyhow::{Context, Result};
use roxmltree::{Document, Node};

use crate::packet::Packet;
use crate::rdf::{self, Namespace, Text};
use crate::region::{Region, plain_name};

pub(crate) const REGIONS: Namespace =
    Namespace { prefix: "mwg-rs", uri: "http://www.metadataworkinggroup.com/schemas/regions/" };
pub(crate) const AREA: Namespace = Namespace { prefix: "stArea", uri: "http://ns.adobe.com/xmp/sType/Area#" };
pub(crate) const DIMENSIONS: Namespace =
    Namespace { prefix: "stDim", uri: "http://ns.adobe.com/xap/1.0/sType/Dimensions#" };

/// A look at the bytes, which spares parsing most packets.
pub(crate) fn may_be_in(bytes: &[u8]) -> bool {
    // Without its zeros, ASCII reads the same in UTF-16.
    String::from_utf8_lossy(bytes).replace('\0', "").contains(REGIONS.uri)
}

/// The `Regions` structures, of which there should be at most one.
pub(crate) fn lists<'a>(document: &'a Document<'a>) -> impl Iterator<Item = Node<'a, 'a>> {
    rdf::descriptions(document).filter_map(|description| rdf::field(description, REGIONS, "Regions"))
}

pub(crate) fn named(packet: &Packet) -> Result<Vec<Region>> {
    let document = packet.parse()?;
    Ok(all(&document)?.into_iter().map(|(_, face)| face).filter(|face| !face.name.is_empty()).collect())
}

/// Each face that has a rectangle, with its item in the list. Its name may be empty.
pub(crate) fn all<'a>(document: &'a Document<'a>) -> Result<Vec<(Node<'a, 'a>, Region)>> {
    rdf::root(document).context("it is XML, but not XMP")?;
    let mut faces = Vec::new();
    for list in lists(document) {
        for item in rdf::field(list, REGIONS, "RegionList").into_iter().flat_map(rdf::items) {
            faces.extend(face(item, list)?.map(|face| (item, face)));
        }
    }
    Ok(faces)
}

/// The width and height of the picture that the regions were drawn on.
pub(crate) fn applied_size(list: Node<'_, '_>) -> Option<[f32; 2]> {
    let dimensions = rdf::field(list, REGIONS, "AppliedToDimensions")?;
    let [width, height] = ["w", "h"].map(|side| number(dimensions, DIMENSIONS, side).ok().flatten());
    Some([width?, height?])
}

fn face<'a>(item: Node<'a, 'a>, list: Node<'a, 'a>) -> Result<Option<Region>> {
    let says = |node, space, name, word: &str| {
        rdf::text(node, space, name).is_some_and(|text| text.value().eq_ignore_ascii_case(word))
    };
    let Some(area) = rdf::field(item, REGIONS, "Area").filter(|_| says(item, REGIONS, "Type", "Face")) else {
        return Ok(None);
    };
    let [x, y, w, h] = ["x", "y", "w", "h"].map(|name| number(area, AREA, name));
    let (Some(x), Some(y), Some(w), Some(h)) = (x?, y?, w?, h?) else { return Ok(None) };
    let [across, down] = if says(area, AREA, "unit", "pixel") {
        applied_size(list).context("a region is in pixels, and the picture's size is not given")?
    } else {
        [1.0; 2]
    };
    let name = rdf::text(item, REGIONS, "Name").map(|text| plain_name(&text.value())).unwrap_or_default();
    let face = Region { name, cx: x / across, cy: y / down, width: w / across, height: h / down };
    Ok(face.check().is_ok().then_some(face))
}

fn number(structure: Node<'_, '_>, space: Namespace, name: &str) -> Result<Option<f32>> {
    let Some(value) = rdf::text(structure, space, name).map(Text::value) else { return Ok(None) };
    // Some programs write numbers in the user's language.
    let parsed = value.replace(',', ".").parse().ok();
    parsed.map(Some).with_context(|| format!("a region's {name} is {value:?}, which is not a number"))
}
