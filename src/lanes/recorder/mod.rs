//! Lanes that write a kernel down as a WGSL compute shader, where the others would run it.
//!
//! They hold every kernel to what a GPU can do. One that looked into a lane would not compile, and one
//! that let a value out of a block without listing it would give a shader that is not valid.

mod numbers;
mod tables;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::{self, Display, Write};

use super::{Item, Kernel, Number};
use numbers::{Float, Truth};
use tables::Integer;

/// A kernel's type, and its text.
pub type Shader = (&'static str, String);

thread_local! {
    /// What has been recorded, while this thread is recording.
    static SHADERS: RefCell<Option<BTreeSet<Shader>>> = const { RefCell::new(None) };
    static BODY: RefCell<Body> = RefCell::default();
}

#[derive(Default)]
struct Body {
    text: String,
    names: u32,
    uniforms: u32,
}

/// A value or a variable in the shader that is being written.
#[derive(Clone, Copy)]
pub struct Name(u32);

impl Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "v{}", self.0)
    }
}

fn line(text: impl Display) {
    BODY.with_borrow_mut(|body| writeln!(body.text, "{text}").unwrap());
}

fn declare(keyword: &str, expression: impl Display) -> Name {
    let name = BODY.with_borrow_mut(|body| {
        body.names += 1;
        Name(body.names)
    });
    line(format_args!("{keyword} {name} = {expression};"));
    name
}

/// Gives a name to the value of an expression, which is written as for `format!`.
macro_rules! value {
    ($($expression:tt)*) => {
        $crate::lanes::recorder::declare("let", format_args!($($expression)*))
    };
}
use value;

/// The next word that the host would supply: a number, or the start or the length of a table.
fn uniform() -> Name {
    let index = BODY.with_borrow_mut(|body| {
        body.uniforms += 1;
        body.uniforms - 1
    });
    value!("uniforms[{index}]")
}

/// The shader of every kernel that some work launches on this thread.
pub fn record(work: impl FnOnce()) -> BTreeSet<Shader> {
    SHADERS.set(Some(BTreeSet::new()));
    work();
    SHADERS.take().unwrap()
}

/// Records a kernel that is about to be launched, if this thread is recording.
pub fn offer<K: Kernel>(kernel: &mut K) {
    if SHADERS.with_borrow(Option::is_none) {
        return;
    }
    // A kernel may be the first to ask for a table that another kernel makes.
    let outer = BODY.take();
    let at = Integer(value!("thread.x"));
    line(format_args!("if {at} >= {} {{ return; }}", uniform()));
    kernel.run(Item { at, zero: Float(at.0).zero(), exists: Truth(value!("true")) });
    let text = include_str!("frame.wgsl").replace("// The kernel.", &BODY.replace(outer).text);
    SHADERS.with_borrow_mut(|all| all.as_mut().unwrap().insert((std::any::type_name::<K>(), text)));
}

/// Implements operators by their symbols, on two of a type or on one and a uniform. Nothing here is inlined, or a large
/// kernel would take minutes to compile.
macro_rules! operators {
    ($type:ident: $($trait:ident $method:ident $symbol:tt),*) => {$(
        impl std::ops::$trait for $type {
            type Output = Self;
            #[inline(never)]
            fn $method(self, other: Self) -> Self {
                Self(value!("{} {} {}", self.0, stringify!($symbol), other.0))
            }
        }
    )*};
    ($type:ident, $host:ty as $read:literal: $($trait:ident $method:ident $symbol:tt),*) => {$(
        impl std::ops::$trait<$host> for $type {
            type Output = Self;
            #[inline(never)]
            fn $method(self, _: $host) -> Self {
                Self(value!("{} {} bitcast<{}>({})", self.0, stringify!($symbol), $read, uniform()))
            }
        }
    )*};
}
use operators;
