//! The types of textures, which their names spell out.

use naga::{ImageClass, ImageDimension};

use super::types::Kind;

/// A `sampler2D`, `texture2D` or `image2D`, of any dimension. Samplers hold no state here, so the first
/// two are the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Texture {
    pub kind: Kind,
    /// As it stands in the type's name.
    pub form: &'static str,
    pub shadow: bool,
    pub storage: bool,
}

pub const TEXTURE_FORMS: [&str; 11] =
    ["1DArray", "1D", "2DMSArray", "2DMS", "2DArray", "2DRect", "2D", "3D", "CubeArray", "Cube", "Buffer"];

impl Texture {
    pub fn named(kind: Kind, name: &str) -> Option<Texture> {
        let rest =
            ["sampler", "texture", "image"].into_iter().find_map(|family| name.strip_prefix(family))?;
        let form = rest.strip_suffix("Shadow").unwrap_or(rest);
        let known =
            if form == "ExternalOES" { "2D" } else { TEXTURE_FORMS.into_iter().find(|&f| f == form)? };
        Some(Texture { kind, form: known, shadow: form != rest, storage: name.starts_with("image") })
    }

    pub fn dimension(self) -> ImageDimension {
        match &self.form[..2] {
            "2D" => ImageDimension::D2,
            "3D" => ImageDimension::D3,
            "Cu" => ImageDimension::Cube,
            _ => ImageDimension::D1,
        }
    }

    /// How many coordinates address one layer.
    pub fn axes(self) -> u32 {
        match self.dimension() {
            ImageDimension::D1 => 1,
            ImageDimension::D2 => 2,
            ImageDimension::D3 | ImageDimension::Cube => 3,
        }
    }

    pub fn is_array(self) -> bool {
        self.form.ends_with("Array")
    }

    pub fn is_multisampled(self) -> bool {
        self.form.contains("MS")
    }

    pub fn has_levels(self) -> bool {
        !(self.storage || self.is_multisampled() || matches!(self.form, "2DRect" | "Buffer"))
    }

    pub fn class(self) -> ImageClass {
        use naga::StorageFormat::{Rgba32Float, Rgba32Sint, Rgba32Uint};
        let multi = self.is_multisampled();
        if self.storage {
            let format = [Rgba32Uint, Rgba32Sint, Rgba32Uint, Rgba32Float][self.kind as usize];
            ImageClass::Storage { format, access: naga::StorageAccess::LOAD | naga::StorageAccess::STORE }
        } else if self.shadow {
            ImageClass::Depth { multi }
        } else {
            ImageClass::Sampled { kind: self.kind.scalar().kind, multi }
        }
    }
}
