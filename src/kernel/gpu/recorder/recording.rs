//! The statements of a recorded kernel.

use std::cell::RefCell;

use bytemuck::{Pod, Zeroable};

// `frame.wgsl` has these three numbers too.
/// The items in a workgroup.
pub const WORKGROUP_SIZE: u32 = 64;
/// Groups are counted in rounds of this many. A dispatch that takes the same few from each round is an even sample of all.
pub const INTERLEAVE_PERIOD: u32 = 256;
/// The room for a launch's uniforms.
pub const UNIFORM_WORDS: usize = 8192;

/// The name of a kernel's type, and its WGSL.
pub type Shader = (&'static str, String);

/// The uniforms that say what one dispatch is for.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct DispatchParams {
    /// A range of items. Of each round of their groups, it skips some and takes the next few.
    pub first: u32,
    pub end: u32,
    pub groups_skipped: u32,
    pub groups_taken: u32,
    /// Which of the three runs of a kernel with exact sums it is.
    pub phase: u32,
    /// Where the slices are in the mail, and the sums in the replies.
    pub slices_offset: u32,
    pub sums_offset: u32,
    pub padding: u32,
}

/// A line of a shader. In its template `$` is its own number, and each of these takes the next of its arguments: `#`
/// as a whole number, `@` as an `f32`, and `~` with the one after as an `f64`.
struct Statement {
    template: &'static str,
    arguments: [u32; 5],
}

/// A recorded kernel. Every launch records one, to collect its uniforms. That must be quick, so its lines are made into
/// text only if no compiled shader has its fingerprint.
#[derive(Default)]
pub struct Recording {
    statements: Vec<Statement>,
    pub uniforms: Vec<u32>,
    /// A hash of its lines.
    pub fingerprint: u64,
}

thread_local! {
    static RECORDING: RefCell<Recording> = RefCell::default();
}

impl Recording {
    pub fn to_wgsl(&self) -> String {
        let mut text = String::new();
        for (number, Statement { template, arguments }) in self.statements.iter().enumerate() {
            let mut arguments = arguments.iter().copied();
            let mut next = || arguments.next().unwrap_or_default();
            for symbol in template.chars() {
                match symbol {
                    '$' => text += &number.to_string(),
                    '#' => text += &next().to_string(),
                    '@' => text += &format!("{:e}f", f32::from_bits(next())),
                    '~' => text += &format!("{:e}lf", bytemuck::cast::<_, f64>([next(), next()])),
                    _ => text.push(symbol),
                }
            }
            text.push('\n');
        }
        let extensions = if text.contains("f64(") { "enable wgpu_f64;\n" } else { "" };
        extensions.to_owned() + &include_str!("frame.wgsl").replace("// The kernel.", &text)
    }
}

/// Collects the statements and uniforms that `work` emits on this thread. Calls may nest.
pub(super) fn collect_statements(work: impl FnOnce()) -> Recording {
    let outer = RECORDING.take();
    work();
    RECORDING.replace(outer)
}

/// Adds a line, and returns its number, by which later lines name its value.
#[inline(never)]
pub(super) fn emit(template: &'static str, given: &[u32]) -> u32 {
    RECORDING.with_borrow_mut(|body| {
        let mut arguments = [0; 5];
        arguments[..given.len()].copy_from_slice(given);
        // A template is a constant, so its address stands for its text.
        for word in given
            .iter()
            .map(|&word| word.into())
            .chain([template.as_ptr().addr() as u64, template.len() as u64])
        {
            body.fingerprint =
                (body.fingerprint.rotate_left(26) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
        body.statements.push(Statement { template, arguments });
        body.statements.len() as u32 - 1
    })
}

/// Gives a name to the value of an expression.
macro_rules! value {
    ($template:expr $(, $argument:expr)* $(,)?) => {
        $crate::kernel::gpu::recorder::recording::emit(concat!("let v$ = ", $template, ";"), &[$($argument),*])
    };
}
pub(super) use value;

/// A word that the host supplies with each launch: a number, or where a table is.
#[inline(never)]
pub(super) fn uniform(word: u32) -> u32 {
    let index = RECORDING.with_borrow_mut(|body| {
        body.uniforms.push(word);
        body.uniforms.len() as u32 - 1
    });
    value!("launch.numbers[#][#]", index / 4, index % 4)
}

/// Implements operators by their symbols: on two of a type, or on one and a number from the host. Nothing here is
/// inlined, or a large kernel would take minutes to compile.
macro_rules! operators {
    ([$($generics:tt)*] $type:ty: $($trait:ident $method:ident $symbol:tt),*) => {
        operators!(@ [$($generics)*] $type, $type, |_, other: Self| other.0, [] $($trait $method $symbol),*);
    };
    ([$($generics:tt)*] $type:ty, $other:ty, $name:expr => $($trait:ident $method:ident $symbol:tt),*) => {
        operators!(@ [$($generics)*] $type, $other, $name, [] $($trait $method $symbol),*);
    };
    (@ $generics:tt $type:ty, $other:ty, $name:expr, [] $($trait:ident $method:ident $symbol:tt),*) => {
        $(operators!(@ $generics $type, $other, $name, $trait $method $symbol);)*
    };
    (@ [$($generics:tt)*] $type:ty, $other:ty, $name:expr, $trait:ident $method:ident $symbol:tt) => {
        impl<$($generics)*> std::ops::$trait<$other> for $type {
            type Output = Self;

            #[inline(never)]
            fn $method(self, other: $other) -> Self {
                let name: fn(Self, $other) -> u32 = $name;
                Self(value!(concat!("v# ", stringify!($symbol), " v#"), self.0, name(self, other)))
            }
        }
    };
}
pub(super) use operators;
