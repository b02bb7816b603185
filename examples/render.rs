//! Renders a built-in scene with one key changed, and saves it as `example.png` or the next free name.
//!
//!     cargo run --release --example render

use kerr_render::output::{self, Destination, Format};
use kerr_render::render::Renderer;
use kerr_render::scene::Draft;
use kerr_render::shade::Assets;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut draft = Draft::open("gargantua")?;
    draft.set("camera.theta", 75)?;
    let scene = draft.check()?;

    let destination = Destination::unused("example", "png")?;
    let picture = Renderer::new(&scene, &Assets::load(&scene.look)?).render()?;
    let name = output::save(&picture, &draft.provenance(), Format::Png, &destination)?;
    println!("{}: {} rays", name.display(), picture.rays);
    Ok(())
}
