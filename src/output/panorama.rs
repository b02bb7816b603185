//! The GPano metadata by which viewers know a 360° picture (Google's Photo Sphere XMP).

use crate::camera::Projection;
use crate::render::Picture;

/// The XMP packet of an equirectangular picture, which may be any part of the sphere.
pub fn xmp(picture: &Picture) -> Option<String> {
    let Projection::Equirectangular(fov) = picture.projection else { return None };
    let Picture { frame, region, .. } = picture;
    let full_width = (frame.width as f64 * 360.0 / fov.0).round() as usize;
    let full_height = full_width.div_ceil(2);
    let fields = [
        ("FullPanoWidthPixels", full_width),
        ("FullPanoHeightPixels", full_height),
        ("CroppedAreaImageWidthPixels", region.size.width),
        ("CroppedAreaImageHeightPixels", region.size.height),
        ("CroppedAreaLeftPixels", full_width.checked_sub(frame.width)? / 2 + region.left),
        // A picture that reaches past the poles is no map of the sphere.
        ("CroppedAreaTopPixels", full_height.checked_sub(frame.height)? / 2 + region.top),
    ];
    let fields: String =
        fields.iter().map(|(name, value)| format!("\n   GPano:{name}=\"{value}\"")).collect();
    Some(format!(
        r#"<?xpacket begin="{BOM}" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:GPano="http://ns.google.com/photos/1.0/panorama/"
   GPano:ProjectionType="equirectangular"
   GPano:UsePanoramaViewer="True"{fields}/>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="r"?>"#,
        BOM = '\u{feff}'
    ))
}
