//! XMP's structures, lists and texts, in each of the ways that RDF spells them.

use roxmltree::{Attribute, Document, Node};

/// A namespace, and the prefix that it usually has.
#[derive(Clone, Copy)]
pub(crate) struct Namespace {
    pub prefix: &'static str,
    pub uri: &'static str,
}

pub(crate) const RDF: Namespace =
    Namespace { prefix: "rdf", uri: "http://www.w3.org/1999/02/22-rdf-syntax-ns#" };

/// A simple value, where it is written.
#[derive(Clone, Copy)]
pub(crate) enum Text<'a> {
    Attribute(Attribute<'a, 'a>),
    Element(Node<'a, 'a>),
}

impl Text<'_> {
    pub fn value(self) -> String {
        let whole: String = match self {
            Self::Attribute(attribute) => attribute.value().into(),
            Self::Element(node) => {
                node.children().filter(Node::is_text).filter_map(|part| part.text()).collect()
            }
        };
        whole.trim().into()
    }
}

/// The element that holds everything.
pub(crate) fn root<'a>(document: &'a Document<'a>) -> Option<Node<'a, 'a>> {
    document.descendants().find(|node| node.has_tag_name((RDF.uri, "RDF")))
}

/// The structures that describe the photo itself. A file may spread its properties over any number.
pub(crate) fn descriptions<'a>(document: &'a Document<'a>) -> impl Iterator<Item = Node<'a, 'a>> {
    root(document).into_iter().flat_map(|root| root.children()).filter(Node::is_element)
}

/// The element whose attributes and children are a structure's fields: its own, or a description inside it.
pub(crate) fn fields<'a>(structure: Node<'a, 'a>) -> Node<'a, 'a> {
    structure.children().find(|child| child.has_tag_name((RDF.uri, "Description"))).unwrap_or(structure)
}

/// A field that is a structure or a list.
pub(crate) fn field<'a>(structure: Node<'a, 'a>, space: Namespace, name: &str) -> Option<Node<'a, 'a>> {
    fields(structure).children().find(|child| child.has_tag_name((space.uri, name)))
}

/// A field that is a text. Of one in several languages, the first, which is the default.
pub(crate) fn text<'a>(structure: Node<'a, 'a>, space: Namespace, name: &str) -> Option<Text<'a>> {
    if let Some(attribute) = fields(structure).attribute_node((space.uri, name)) {
        return Some(Text::Attribute(attribute));
    }
    let element = field(structure, space, name)?;
    let element = items(element).next().unwrap_or(element);
    // A text with qualifiers is a structure.
    Some(match fields(element).attribute_node((RDF.uri, "value")) {
        Some(attribute) => Text::Attribute(attribute),
        None => Text::Element(field(element, RDF, "value").unwrap_or(element)),
    })
}

/// The element inside a list's that holds the items.
pub(crate) fn container<'a>(list: Node<'a, 'a>) -> Option<Node<'a, 'a>> {
    list.children()
        .find(|child| ["Bag", "Seq", "Alt"].iter().any(|&kind| child.has_tag_name((RDF.uri, kind))))
}

pub(crate) fn items<'a>(list: Node<'a, 'a>) -> impl Iterator<Item = Node<'a, 'a>> {
    container(list)
        .into_iter()
        .flat_map(|bag| bag.children())
        .filter(|item| item.has_tag_name((RDF.uri, "li")))
}
