//! Where an equirectangular picture is on the sphere, and the XMP by which viewers know that (Google's
//! Photo Sphere metadata).

use crate::camera::Projection;
use crate::raster::Size;
use crate::render::Picture;

/// A picture as a part of the map of the whole sphere, in pixels.
#[derive(Clone, Copy)]
pub struct PanoramaCrop {
    pub full_size: Size,
    pub size: Size,
    pub left: usize,
    /// It is negative for a picture that reaches past the pole.
    pub top: isize,
}

impl PanoramaCrop {
    pub fn of(picture: &Picture) -> Option<Self> {
        let Projection::Equirectangular(fov) = picture.projection else { return None };
        let Picture { frame, region, .. } = picture;
        let width = (frame.width as f64 * 360.0 / fov.0).round() as usize;
        let height = width.div_ceil(2);
        Some(Self {
            full_size: Size { width, height },
            size: region.size,
            left: width.checked_sub(frame.width)? / 2 + region.left,
            top: (height as isize - frame.height as isize) / 2 + region.top as isize,
        })
    }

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

/// A picture's XMP packet, if it is a panorama or has credits to give.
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
