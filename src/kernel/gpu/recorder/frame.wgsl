// The compute shader around every *kernel*, a Rust function of one work item: its bindings, three helpers, and the
// entry point, whose last comment recording.rs replaces by the kernel's statements in WGSL. It has none of the
// renderer's formulas. All offsets are in 32-bit words. The *host* is the CPU, and a *launch* runs a kernel over all
// its items.

// The members before `uniforms` are those of `DispatchParams` in recording.rs. The work items to run are `first..end`,
// `phase` says which of the three runs of `add_exactly` this is, and the offsets are those of the host's input arrays
// in `upload` and of the sums in `readback`.
struct Launch {
    first: u32,
    end: u32,
    groups_skipped: u32,
    groups_taken: u32,
    phase: u32,
    slices_offset: u32,
    sums_offset: u32,
    // The rest of `UNIFORM_WORDS`: the kernel's numbers from the host, and its buffers' offsets and strides.
    uniforms: array<vec4<u32>, 2046>,
}

// The large buffers of ../memory.rs: five for structure-of-arrays data, one for lookup tables, and the upload and
// readback buffers.
@group(0) @binding(0) var<storage, read_write> heap0: array<f32>;
@group(0) @binding(1) var<storage, read_write> heap1: array<f32>;
@group(0) @binding(2) var<storage, read_write> heap2: array<f32>;
@group(0) @binding(3) var<storage, read_write> heap3: array<f32>;
@group(0) @binding(4) var<storage, read_write> heap4: array<f32>;
@group(0) @binding(5) var<storage> tables: array<u32>;
@group(0) @binding(6) var<storage> upload: array<u32>;
@group(0) @binding(7) var<storage, read_write> readback: array<atomic<u32>>;
@group(0) @binding(8) var<uniform> launch: Launch;

// The unaligned word that begins `bits` bits into `low`, and goes on in `high`. Two shifts make 0 bits valid too.
fn funnel_shift(low: u32, high: u32, bits: u32) -> u32 {
    return (low >> bits) | ((high << 1u) << (31u - bits));
}

// The offset in `tables` of a word of a paged table, whose pages have 1024 words. The pages' offsets are listed at
// `page_table`. If the page is not resident, this sets its bit in the bit set at `misses` and returns 0, where `tables`
// holds zeros.
fn paged_address(page_table: u32, misses: u32, word: u32) -> u32 {
    let page = word / 1024u;
    let page_start = upload[launch.slices_offset + page_table + page];
    if page_start == 0u {
        atomicOr(&readback[misses + page / 32u], 1u << (page % 32u));
        return 0u;
    }
    return page_start + word % 1024u;
}

// Adds `term` to sum number `index` in block floating point, so that the total does not depend on the order of the
// terms, as a sum of floats would. Each sum has three words: a shared exponent, and a high and a low integer part.
// The kernel is run three times. The last run returns the total to one invocation, and all other calls return 0.
fn add_exactly(index: u32, term: f32) -> f32 {
    let at = launch.sums_offset + 3u * index;
    // Find the greatest biased exponent among the terms.
    if launch.phase == 0u {
        atomicMax(&readback[at], bitcast<u32>(abs(term)) >> 23u);
        return 0f;
    }
    // Add the terms as integers, with 15 more bits of fraction in the low part. Sums of terms under 2^-94 are dropped.
    if launch.phase == 1u {
        let exponent = atomicLoad(&readback[at]);
        if exponent > 32u {
            // This power of two brings the largest term to between 2^14 and 2^15: 268 is 2 * 127 + 14.
            let scaled = term * bitcast<f32>((268u - exponent) << 23u);
            atomicAdd(&readback[at + 1u], bitcast<u32>(i32(round(scaled))));
            atomicAdd(&readback[at + 2u], bitcast<u32>(i32(round((scaled - round(scaled)) * 32768f))));
        }
        return 0f;
    }
    // The first invocation to take the exponent gets the total, and leaves the three words zeros.
    let exponent = atomicExchange(&readback[at], 0u);
    if exponent <= 32u {
        return 0f;
    }
    let high = f32(bitcast<i32>(atomicExchange(&readback[at + 1u], 0u)));
    let low = f32(bitcast<i32>(atomicExchange(&readback[at + 2u], 0u)));
    return (high + low / 32768f) * bitcast<f32>((exponent - 14u) << 23u);
}

// The number of this workgroup's invocations that have reached their end. WGSL starts it at 0.
var<workgroup> finished_invocations: atomic<u32>;

// One invocation handles one item. 64 is `WORKGROUP_SIZE`, and 256 is `INTERLEAVE_PERIOD`.
@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    // Of every 256 of the launch's workgroups, a dispatch runs only the `groups_taken` that follow `groups_skipped`.
    let launch_group = group.x / launch.groups_taken * 256u + launch.groups_skipped + group.x % launch.groups_taken;
    let item = launch.first + launch_group * 64u + thread;
    if item < launch.end {
        // The kernel.
    }
    // The last invocation to finish counts its workgroup in `FINISHED_WORKGROUPS` of ../memory.rs.
    if atomicAdd(&finished_invocations, 1u) == 63u {
        atomicAdd(&readback[0], 1u);
    }
}
