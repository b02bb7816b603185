// What every kernel is set in. It moves words, and has no formula of the renderer's.

// Its first members are those of a `Part`.
struct Launch {
    first: u32,
    end: u32,
    skipped: u32,
    taken: u32,
    phase: u32,
    sent: u32,
    sums: u32,
    numbers: array<vec4<u32>, 2046>,
}

@group(0) @binding(0) var<storage, read_write> bank0: array<f32>;
@group(0) @binding(1) var<storage, read_write> bank1: array<f32>;
@group(0) @binding(2) var<storage, read_write> bank2: array<f32>;
@group(0) @binding(3) var<storage, read_write> bank3: array<f32>;
@group(0) @binding(4) var<storage, read_write> bank4: array<f32>;
@group(0) @binding(5) var<storage> assets: array<u32>;
@group(0) @binding(6) var<storage> mail: array<u32>;
@group(0) @binding(7) var<storage, read_write> replies: array<atomic<u32>>;
@group(0) @binding(8) var<uniform> launch: Launch;

// The word that begins some bits into one word, and goes on in the next.
fn joined(low: u32, high: u32, bits: u32) -> u32 {
    return (low >> bits) | ((high << 1u) << (31u - bits));
}

// Where a word of a paged table is, or else where there are zeros.
fn paged(places: u32, misses: u32, word: u32) -> u32 {
    let page = word / 1024u;
    let place = mail[launch.sent + places + page];
    if place == 0u {
        atomicOr(&replies[misses + page / 32u], 1u << (page % 32u));
        return 0u;
    }
    return place + word % 1024u;
}

// Floats would add up to something else in each order. So the kernel is run three times: to find the largest term, to
// add all as integers on that scale, and to return the sum to just one of them. That leaves its three words zeros.
fn add_exactly(index: u32, term: f32) -> f32 {
    let at = launch.sums + 3u * index;
    if launch.phase == 0u {
        atomicMax(&replies[at], bitcast<u32>(abs(term)) >> 23u);
        return 0f;
    }
    if launch.phase == 1u {
        let exponent = atomicLoad(&replies[at]);
        if exponent > 32u {
            let scaled = term * bitcast<f32>((268u - exponent) << 23u);
            atomicAdd(&replies[at + 1u], bitcast<u32>(i32(round(scaled))));
            atomicAdd(&replies[at + 2u], bitcast<u32>(i32(round((scaled - round(scaled)) * 32768f))));
        }
        return 0f;
    }
    let exponent = atomicExchange(&replies[at], 0u);
    if exponent <= 32u {
        return 0f;
    }
    let high = f32(bitcast<i32>(atomicExchange(&replies[at + 1u], 0u)));
    let low = f32(bitcast<i32>(atomicExchange(&replies[at + 2u], 0u)));
    return (high + low / 32768f) * bitcast<f32>((exponent - 14u) << 23u);
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let own_group = group.x / launch.taken * 256u + launch.skipped + group.x % launch.taken;
    let item = launch.first + own_group * 64u + thread;
    if item >= launch.end {
        return;
    }
    // The kernel.
}
