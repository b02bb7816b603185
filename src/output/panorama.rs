//! Where an equirectangular picture lies on the full sphere, and the XMP metadata that tells viewers so (Google's Photo
//! Sphere format, whose namespace is `GPano`). The same XMP packet carries the credits for third-party data, such as
//! sky maps, in PNG and JPEG files.

use crate::camera::Projection;
use crate::raster::Size;
use crate::render::Picture;

/// A picture's rectangle within an equirectangular map of the whole sphere that has the same resolution, in pixels.
#[derive(Clone, Copy)]
pub struct PanoramaCrop {
    /// The size of the whole map, which spans 360° × 180°.
    pub full_size: Size,
    /// The size of the picture.
    pub size: Size,
    /// The map's column at the picture's left edge.
    pub left: usize,
    /// The map's row at the picture's top edge. It is negative for a picture that reaches past the pole.
    pub top: isize,
}

impl PanoramaCrop {
    /// Locates a picture, a crop (`region`) of the camera's whole image (`frame`), which is centered on the map.
    /// Returns `None` unless it is equirectangular.
    pub fn of(picture: &Picture) -> Option<Self> {
        let Projection::Equirectangular(fov) = picture.projection else { return None };
        let Picture { frame, region, .. } = picture;
        // The field of view is horizontal, in degrees.
        let width = (frame.width as f64 * 360.0 / fov.0).round() as usize;
        let height = width.div_ceil(2);
        Some(Self {
            full_size: Size { width, height },
            size: region.size,
            left: width.checked_sub(frame.width)? / 2 + region.left,
            top: (height as isize - frame.height as isize) / 2 + region.top as isize,
        })
    }

    /// The `GPano` properties, as XML attributes.
    fn gpano_attributes(self) -> String {
        let fields = [
            ("FullPanoWidthPixels", self.full_size.width as isize),
            ("FullPanoHeightPixels", self.full_size.height as isize),
            ("CroppedAreaImageWidthPixels", self.size.width as isize),
            ("CroppedAreaImageHeightPixels", self.size.height as isize),
            ("CroppedAreaLeftPixels", self.left as isize),
            ("CroppedAreaTopPixels", self.top),
        ];
        let fields: String =
            fields.iter().map(|(name, value)| format!("\n   GPano:{name}=\"{value}\"")).collect();
        format!(
            r#" xmlns:GPano="http://ns.google.com/photos/1.0/panorama/"
   GPano:ProjectionType="equirectangular"
   GPano:UsePanoramaViewer="True"{fields}"#
        )
    }
}

/// Returns a picture's XMP packet, or `None` if it is not a panorama and has no credits for third-party data.
pub fn xmp_packet(picture: &Picture) -> Option<String> {
    let mut properties =
        PanoramaCrop::of(picture).map(PanoramaCrop::gpano_attributes).unwrap_or_default();
    if !picture.credits.is_empty() {
        properties += &format!(
            r#"
   xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/"
   photoshop:Credit="{}""#,
            picture.credits.join("; ")
        );
    }
    (!properties.is_empty()).then(|| {
        format!(
            r#"<?xpacket begin="{BOM}" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about=""{properties}/>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="r"?>"#,
            BOM = '\u{feff}'
        )
    })
}
