//! A recorded compute kernel: the list of WGSL statements and uniforms that the [recorder](super)'s symbolic numbers
//! emit.
//!
//! The form is single assignment. Statement n defines the name `vn`, and a symbolic value is only that number n. The
//! statements are pasted into `frame.wgsl`, whose interface is described here too. A *launch* runs a kernel over a
//! range of work *items*, one per shader invocation, in one or more dispatches.

use std::cell::RefCell;

use bytemuck::{Pod, Zeroable};

// These three constants must agree with `frame.wgsl`.
/// The number of items in a workgroup.
pub const WORKGROUP_SIZE: u32 = 64;
/// A slow launch is split by interleaving: each dispatch takes the same few workgroups out of every run of this many.
/// So it is an even sample of the work, and its time predicts that of the next.
pub const INTERLEAVE_PERIOD: u32 = 256;
/// The size of the uniform buffer in 32-bit words, including the [`DispatchParams`].
pub const UNIFORM_WORDS: usize = 8192;

/// The name of a kernel's type, and its WGSL source.
pub type Shader = (&'static str, String);

/// The header of the uniform buffer, which says what one dispatch is to do. It matches `Launch` in `frame.wgsl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct DispatchParams {
    /// The first item of the launch's range.
    pub first: u32,
    /// One past the last item.
    pub end: u32,
    /// Of each [`INTERLEAVE_PERIOD`] workgroups, the number that earlier dispatches have run.
    pub groups_skipped: u32,
    /// Of each [`INTERLEAVE_PERIOD`] workgroups, the number that this dispatch runs.
    pub groups_taken: u32,
    /// Which run this is, from 0 to 2, of a kernel that adds into a buffer by `scatter_add`. Its order-independent sum
    /// takes three.
    pub phase: u32,
    /// The offset in words of the Rust slices that the kernel reads, in the buffer that the *host* (the CPU) uploads.
    pub slices_offset: u32,
    /// The offset in words of the scratch space of `scatter_add`, in the buffer that the host reads back.
    pub sums_offset: u32,
    pub padding: u32,
}

/// One line of a shader, as a template and its arguments. The template's placeholders are:
///
/// - `$`: the statement's own number
/// - `#`: the next argument, as an integer
/// - `@`: the next argument, as the bits of an `f32`
/// - `~`: the next two arguments, as the bits of an `f64`
struct Statement {
    template: &'static str,
    arguments: [u32; 5],
}

/// A recorded kernel. Every launch records its kernel again, to collect the uniforms. That must be quick, so the
/// statements are formatted as text only if no compiled shader has their fingerprint.
#[derive(Default)]
pub struct Recording {
    statements: Vec<Statement>,
    /// The words that the shader reads from `launch.uniforms`, in order.
    pub uniforms: Vec<u32>,
    /// A hash of the statements, but not of the uniforms' values. It is the key of the shader cache.
    pub fingerprint: u64,
}

thread_local! {
    /// The recording that this thread is emitting into.
    static RECORDING: RefCell<Recording> = RefCell::default();
}

impl Recording {
    /// The complete source of the shader.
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

/// Appends a statement with up to five arguments, and returns its number, by which later statements name its value.
#[inline(never)]
pub(super) fn emit(template: &'static str, values: &[u32]) -> u32 {
    RECORDING.with_borrow_mut(|recording| {
        let mut arguments = [0; 5];
        arguments[..values.len()].copy_from_slice(values);
        // A template is a constant, so its address and length are hashed in place of its text.
        for word in values
            .iter()
            .map(|&word| word.into())
            .chain([template.as_ptr().addr() as u64, template.len() as u64])
        {
            recording.fingerprint =
                (recording.fingerprint.rotate_left(26) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
        recording.statements.push(Statement { template, arguments });
        recording.statements.len() as u32 - 1
    })
}

/// Emits `let vN = expression;` from a [template](Statement) of the expression, and returns N.
macro_rules! value {
    ($template:expr $(, $argument:expr)* $(,)?) => {
        $crate::kernel::gpu::recorder::recording::emit(concat!("let v$ = ", $template, ";"), &[$($argument),*])
    };
}
pub(super) use value;

/// Adds a uniform, such as a number from the host or a buffer's offset. Returns the number of the statement that reads
/// it.
#[inline(never)]
pub(super) fn uniform(word: u32) -> u32 {
    let index = RECORDING.with_borrow_mut(|recording| {
        recording.uniforms.push(word);
        recording.uniforms.len() as u32 - 1
    });
    // WGSL aligns the elements of a uniform array to 16 bytes, so the words are packed in fours.
    value!("launch.uniforms[#][#]", index / 4, index % 4)
}

/// Implements binary operators that emit the WGSL operator with the same symbol. The right operand is of the same type,
/// or is a host value that a closure turns into a statement's number.
///
/// Nothing in the recorder is inlined, or a large kernel would take minutes to compile.
macro_rules! operators {
    ([$($generics:tt)*] $type:ty: $($trait:ident $method:ident $symbol:tt),*) => {
        operators!(@ [$($generics)*] $type, $type, |_, other: Self| other.0, [] $($trait $method $symbol),*);
    };
    ([$($generics:tt)*] $type:ty, $other:ty, $operand:expr => $($trait:ident $method:ident $symbol:tt),*) => {
        operators!(@ [$($generics)*] $type, $other, $operand, [] $($trait $method $symbol),*);
    };
    (@ $generics:tt $type:ty, $other:ty, $operand:expr, [] $($trait:ident $method:ident $symbol:tt),*) => {
        $(operators!(@ $generics $type, $other, $operand, $trait $method $symbol);)*
    };
    (@ [$($generics:tt)*] $type:ty, $other:ty, $operand:expr, $trait:ident $method:ident $symbol:tt) => {
        impl<$($generics)*> std::ops::$trait<$other> for $type {
            type Output = Self;

            #[inline(never)]
            fn $method(self, other: $other) -> Self {
                let operand: fn(Self, $other) -> u32 = $operand;
                Self(value!(concat!("v# ", stringify!($symbol), " v#"), self.0, operand(self, other)))
            }
        }
    };
}
pub(super) use operators;
