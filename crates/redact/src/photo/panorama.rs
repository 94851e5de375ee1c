//! The one part of a picture's XMP that is kept: that it is a panorama, in Google's photo sphere tags.

use memchr::memmem;
use roxmltree::Document;

const NAMESPACE: &str = "http://ns.google.com/photos/1.0/panorama/";
/// The projections that a viewer wraps round itself.
const PROJECTIONS: [&str; 2] = ["equirectangular", "cylindrical"];
/// Which part of the sphere it shows. Without them a viewer stretches a part over the whole.
const AREA: [&str; 6] = [
    "FullPanoWidthPixels",
    "FullPanoHeightPixels",
    "CroppedAreaImageWidthPixels",
    "CroppedAreaImageHeightPixels",
    "CroppedAreaLeftPixels",
    "CroppedAreaTopPixels",
];

/// It holds no text from the file.
pub(super) struct Panorama {
    projection: &'static str,
    /// In the order of [`AREA`], unless it shows the whole sphere.
    part: Option<[i64; 6]>,
}

impl Panorama {
    /// Every format holds XMP as plain text, so that a program that does not know the format can find it.
    pub fn of(file: &[u8]) -> Option<Self> {
        const END: &[u8] = b"</x:xmpmeta>";
        memmem::find_iter(file, b"<x:xmpmeta").find_map(|start| {
            let length = memmem::find(&file[start..], END)? + END.len();
            Self::in_xmp(&Document::parse(&String::from_utf8_lossy(&file[start..][..length])).ok()?)
        })
    }

    /// Whether its left and right edges meet.
    pub fn wraps(&self) -> bool {
        self.part.is_none_or(|[full_width, _, width, ..]| width >= full_width)
    }

    pub fn xmp(&self) -> String {
        let area = AREA.iter().zip(self.part.iter().flatten());
        let area: String = area.map(|(name, pixels)| format!(r#" GPano:{name}="{pixels}""#)).collect();
        format!(
            r#"<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about="" xmlns:GPano="{NAMESPACE}" GPano:ProjectionType="{}"{area}/></rdf:RDF></x:xmpmeta>"#,
            self.projection
        )
    }

    fn in_xmp(xmp: &Document<'_>) -> Option<Self> {
        // A tag may be an attribute or an element.
        let tag = |name: &str| {
            let name = (NAMESPACE, name);
            let value = xmp
                .descendants()
                .find_map(|it| it.attribute(name).or(it.text().filter(|_| it.has_tag_name(name))));
            value.map(str::trim)
        };
        let given = tag("ProjectionType")?;
        let projection = PROJECTIONS.into_iter().find(|known| known.eq_ignore_ascii_case(given))?;
        let area: Option<Vec<i64>> = AREA.iter().map(|name| tag(name)?.parse().ok()).collect();
        let part =
            area.and_then(|area| <[i64; 6]>::try_from(area).ok()).filter(|area| area[..2] != area[2..4]);
        Some(Self { projection, part })
    }
}
