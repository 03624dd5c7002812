//! What a type's schema says of it, from the bundled table or from `DescribeType`.

use super::{
    read_differs,
    table::{self, Name, Row},
};
use crate::template::{Text, syntax::is_under};

/// One resource type.
#[derive(Clone, Debug)]
pub struct TypeInfo {
    /// Whether Cloud Control can read a resource of this type.
    pub readable: bool,
    /// The properties by which Cloud Control knows a resource, in order.
    pub(super) primary_identifier: Names,
    /// The properties that make up the physical id, in order. It is empty if they are not known.
    pub(super) ref_identifier: Names,
    /// The parts of the primary identifier that the service makes up.
    pub(super) read_only_parts: Names,
    /// The attributes that the schema or AWS's reference lists.
    attributes: Names,
    /// The properties that `Fn::GetAtt` gives although nothing lists them as attributes.
    property_attributes: &'static [Name],
}

/// A list of property names, or of dotted paths.
#[derive(Clone, Debug)]
pub(super) enum Names {
    Bundled(&'static [Name]),
    Described(Vec<Text>),
}

impl Names {
    fn described(names: &[&str]) -> Self {
        Self::Described(names.iter().filter(|name| !name.is_empty()).map(Text::new).collect())
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Bundled(names) => names.len(),
            Self::Described(names) => names.len(),
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).filter_map(|position| match self {
            Self::Bundled(names) => names.get(position).map(|name| name.text()),
            Self::Described(names) => names.get(position).map(Text::as_str),
        })
    }

    fn position(&self, wanted: &str) -> Option<usize> {
        self.iter().position(|name| name == wanted)
    }

    pub(super) fn contains(&self, wanted: &str) -> bool {
        self.position(wanted).is_some()
    }
}

impl TypeInfo {
    /// The bundled table's entry for a type.
    pub fn bundled(resource_type: &str) -> Option<Self> {
        table::row_of(resource_type).map(Self::of_row)
    }

    /// Every bundled type, sorted by name.
    pub fn all() -> impl Iterator<Item = (&'static str, Self)> {
        table::rows().iter().map(|row| (row.resource_type.text(), Self::of_row(row)))
    }

    fn of_row(row: &Row) -> Self {
        Self {
            readable: row.readable,
            primary_identifier: Names::Bundled(row.primary_identifier.names()),
            ref_identifier: Names::Bundled(row.ref_identifier.names()),
            read_only_parts: Names::Bundled(row.read_only_parts.names()),
            attributes: Names::Bundled(row.attributes.names()),
            property_attributes: row.property_attributes.names(),
        }
    }

    /// The entry for a type that `DescribeType` described. `readable` is `None` if its schema names no handlers.
    pub fn described(readable: Option<bool>, primary_identifier: &[&str], read_only: &[&str]) -> Self {
        // Only for a type with a read handler is the physical id sure to be the primary identifier.
        let ref_identifier = if readable == Some(true) { primary_identifier } else { &[] };
        Self {
            readable: readable.unwrap_or(true),
            primary_identifier: Names::described(primary_identifier),
            ref_identifier: Names::described(ref_identifier),
            read_only_parts: Names::described(read_only),
            attributes: Names::described(read_only),
            property_attributes: &[],
        }
    }

    /// Every name that `Fn::GetAtt` takes.
    pub fn attributes(&self) -> impl Iterator<Item = &str> {
        self.attributes.iter().chain(self.property_attributes.iter().map(|name| name.text()))
    }

    /// True if `Fn::GetAtt` takes exactly this name.
    pub fn has_attribute(&self, name: &str) -> bool {
        self.lists_attribute(name) || self.property_attribute(name).is_some()
    }

    /// True if the schema or AWS's reference lists `name` as an attribute.
    pub(super) fn lists_attribute(&self, name: &str) -> bool {
        match &self.attributes {
            Names::Bundled(sorted) => table::find_sorted(sorted, name).is_some(),
            described => described.contains(name),
        }
    }

    /// The property that `Fn::GetAtt` gives for `name`, if that is no listed attribute.
    pub(super) fn property_attribute(&self, name: &str) -> Option<&'static str> {
        table::find_sorted(self.property_attributes, name)
    }

    /// True if `name` is an attribute, or a dotted path into one.
    pub fn covers(&self, name: &str) -> bool {
        self.attributes().any(|attribute| is_under(name, attribute))
    }

    /// True if the property `name` is a part of the physical id.
    pub fn is_in_ref(&self, name: &str) -> bool {
        self.ref_identifier.contains(name)
    }

    /// The part called `name` of a primary identifier, if that identifier has all of its parts.
    pub fn identifier_part<'a>(&self, name: &str, identifier: &'a str) -> Option<&'a str> {
        if identifier.split('|').count() != self.primary_identifier.len() {
            return None;
        }
        identifier.split('|').nth(self.primary_identifier.position(name)?)
    }

    /// Which part of the physical id is the attribute's value.
    pub(super) fn ref_position(&self, resource_type: &str, attribute: &str) -> Option<usize> {
        // A property that is no listed attribute is always read: the service may have folded its case.
        if !self.lists_attribute(attribute) || read_differs(resource_type, attribute) {
            return None;
        }
        self.ref_identifier.position(attribute)
    }

    /// The identifier rule: an attribute that is a part of the physical id, if that part looks as its name says.
    pub fn identifier_attribute<'a>(
        &self,
        resource_type: &str,
        attribute: &str,
        physical_id: &'a str,
    ) -> Option<&'a str> {
        let position = self.ref_position(resource_type, attribute)?;
        if physical_id.split('|').count() != self.ref_identifier.len() {
            return None;
        }
        physical_id.split('|').nth(position).filter(|part| fits_name(attribute, part))
    }
}

/// A schema can be wrong about the physical id. This catches a name that stands for an ARN or a URL, and the reverse.
fn fits_name(attribute: &str, value: &str) -> bool {
    if attribute.ends_with("Url") || attribute.ends_with("URL") {
        value.starts_with("https://") || value.starts_with("http://")
    } else if attribute.ends_with("Arn") || attribute.ends_with("ARN") {
        value.starts_with("arn:")
    } else if attribute.ends_with("Name") {
        !value.is_empty() && !value.starts_with("arn:")
    } else {
        !value.is_empty()
    }
}
