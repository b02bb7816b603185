@group(0) @binding(0) var<storage> uniforms: array<u32>;
// Every table, one after another.
@group(0) @binding(1) var<storage, read_write> heap: array<atomic<u32>>;

fn load(at: u32) -> u32 {
    return atomicLoad(&heap[at]);
}

fn store(at: u32, word: u32) {
    atomicStore(&heap[at], word);
}

// The word that begins at any byte of a table.
fn load_at_byte(start: u32, byte: u32) -> u32 {
    let at = start + byte / 4u;
    let shift = 8u * (byte % 4u);
    return (load(at) >> shift) | ((load(at + 1u) << 1u) << (31u - shift));
}

fn add_float(at: u32, more: f32) {
    loop {
        let old = load(at);
        if atomicCompareExchangeWeak(&heap[at], old, bitcast<u32>(bitcast<f32>(old) + more)).exchanged {
            break;
        }
    }
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) thread: vec3<u32>) {
// The kernel.
}
