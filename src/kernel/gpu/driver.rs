//! The [`Driver`] that executes commands through wgpu, and the adapters that it can be opened on. It stays within
//! WebGPU's default limits, so it also runs in a browser.
//!
//! Each [heap](super::memory) is one wgpu buffer, known by its index. Shaders share one bind group layout, which has
//! the heaps up to `READBACK`: the first five for structure-of-arrays data, then those for lookup tables, for
//! uploads and for results. The CPU maps only `READBACK_STAGING`, and the `UNBOUND_HEAPS` serve only copies. No heap
//! exceeds `HEAP_WORDS`. In error messages "it" is the GPU, which the caller names.

use std::sync::{Arc, OnceLock};

use wgpu::{Backend, BufferUsages, DeviceType, Features};

use super::context::{Driver, LOST};
use super::current::Gpu;
pub use super::faults::FaultInjection;
use super::faults::FaultInjector;
use super::memory::{
    BOUNCE, Command, CommandBatch, HEAP_WORDS, READBACK, READBACK_STAGING, TABLES, UNBOUND_HEAPS,
    UPLOAD,
};
use super::recorder::{Shader, UNIFORM_WORDS};
use super::waiting::{self, block_on};

/// The least size of a buffer, in 32-bit words. Every size is a power of two.
const MIN_BUFFER_WORDS: u32 = 1 << 14;
/// The binding of the uniforms, which follows those of the heaps. It is a window into the [`UPLOAD`] heap.
const UNIFORM_BINDING: usize = READBACK + 1;

/// A GPU that wgpu has found on this machine.
#[derive(Clone, Debug)]
pub struct Adapter {
    adapter: wgpu::Adapter,
    info: wgpu::AdapterInfo,
    faults: FaultInjection,
}

impl Adapter {
    /// This machine's adapters, with discrete GPUs first and software ones last. If `WGPU_ADAPTER_NAME` is set, only
    /// those whose names contain it, in any case.
    pub fn all() -> Vec<Self> {
        let settings = wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        };
        let find = || waiting::adapters(&wgpu::Instance::new(settings.with_env()));
        #[cfg(target_os = "linux")]
        let find = || super::headless::without_wayland_errors(find);
        let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
        let mut all: Vec<_> = find()
            .into_iter()
            .map(|adapter| Self {
                info: adapter.get_info(),
                adapter,
                faults: FaultInjection::default(),
            })
            .filter(|adapter| adapter.name().to_lowercase().contains(&wanted))
            .collect();
        all.sort_by_key(|adapter| {
            (
                !adapter.is_hardware(),
                adapter.device_type() != DeviceType::DiscreteGpu,
                adapter.uses_fxc(),
            )
        });
        all
    }

    /// The name that the vendor's driver reports.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// The graphics API that the adapter is used through, such as "Vulkan".
    pub fn interface(&self) -> String {
        format!("{:?}", self.info.backend)
    }

    /// False for a software implementation, such as lavapipe.
    pub fn is_hardware(&self) -> bool {
        self.info.device_type != DeviceType::Cpu
    }

    /// Whether the GPU is discrete, integrated, virtual or in software, as its driver reports.
    pub(crate) fn device_type(&self) -> DeviceType {
        self.info.device_type
    }

    /// Whether its shaders go through FXC, Direct3D's old and slow compiler. wgpu falls back on that unless it finds
    /// `dxcompiler.dll`, and does not say so. But it offers subgroups only with shader model 6, which FXC lacks.
    pub(crate) fn uses_fxc(&self) -> bool {
        self.info.backend == Backend::Dx12 && !self.adapter.features().contains(Features::SUBGROUP)
    }

    /// Whether its shaders can use `f64`. If not, the CPU traces the rays that need double precision.
    pub fn has_doubles(&self) -> bool {
        self.adapter.features().contains(Features::SHADER_F64) && !self.faults.no_f64
    }

    #[doc(hidden)]
    pub fn with_faults(self, faults: FaultInjection) -> Self {
        Self { faults, ..self }
    }

    /// Opens a device on the adapter, and returns the handle through which compute kernels run on it.
    pub(crate) fn open(&self) -> Result<Gpu, String> {
        let descriptor = wgpu::DeviceDescriptor {
            required_features: if self.has_doubles() {
                Features::SHADER_F64
            } else {
                Features::empty()
            },
            required_limits: wgpu::Limits::defaults(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = block_on(self.adapter.request_device(&descriptor))
            .map_err(|error| error.to_string())?;
        Ok(Gpu::new(WgpuDriver::new(device, queue, self.faults)))
    }
}

struct WgpuDriver {
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    /// The compiled shaders, by their indices.
    pipelines: Vec<wgpu::ComputePipeline>,
    heaps: [Option<wgpu::Buffer>; UNBOUND_HEAPS.end],
    /// The first error that wgpu reported to a callback.
    first_error: Arc<OnceLock<String>>,
    injector: FaultInjector,
}

fn bytes(words: u32) -> u64 {
    4 * u64::from(words)
}

impl WgpuDriver {
    fn new(device: wgpu::Device, queue: wgpu::Queue, faults: FaultInjection) -> Self {
        let first_error = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (first_error.clone(), first_error.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            on_error.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => "it has no more memory".into(),
                other => {
                    // wgpu's reports run to many lines, so keep their first words on one.
                    other.to_string().split_whitespace().take(60).collect::<Vec<_>>().join(" ")
                }
            });
        }));
        device.set_device_lost_callback(move |_, _| drop(on_loss.set(LOST.into())));
        let entry = |binding: usize| wgpu::BindGroupLayoutEntry {
            binding: binding as u32,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: match binding {
                    UNIFORM_BINDING => wgpu::BufferBindingType::Uniform,
                    _ => wgpu::BufferBindingType::Storage {
                        read_only: matches!(binding, TABLES | UPLOAD),
                    },
                },
                has_dynamic_offset: binding == UNIFORM_BINDING,
                min_binding_size: None,
            },
            count: None,
        };
        let entries = &Vec::from_iter((0..=UNIFORM_BINDING).map(entry));
        let layout = device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        Self {
            device,
            queue,
            layout,
            pipelines: Vec::new(),
            heaps: Default::default(),
            first_error,
            injector: FaultInjector::new(faults),
        }
    }

    /// Fails if wgpu has reported any error since the device was opened.
    fn check(&self) -> Result<(), String> {
        self.first_error.get().cloned().map_or(Ok(()), Err)
    }

    /// Makes a heap's buffer at least `words` long, and keeps the contents of a persistent heap.
    fn grow(&mut self, heap: usize, words: u32, encoder: &mut wgpu::CommandEncoder) {
        let size = bytes(words.clamp(MIN_BUFFER_WORDS, HEAP_WORDS).next_power_of_two());
        if self.heaps[heap].as_ref().is_some_and(|buffer| buffer.size() >= size) {
            return;
        }
        let usage = match heap {
            READBACK_STAGING => BufferUsages::MAP_READ,
            UPLOAD => BufferUsages::COPY_SRC | BufferUsages::STORAGE | BufferUsages::UNIFORM,
            _ => BufferUsages::COPY_SRC | BufferUsages::STORAGE,
        };
        let is_refused = self.injector.faults.largest_buffer.is_some_and(|largest| size > largest);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            // A size that no device allows makes wgpu itself refuse it.
            size: if is_refused { 1 << 40 } else { size },
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        // These heaps hold nothing from one submission to the next.
        let is_persistent = !matches!(heap, UPLOAD | BOUNCE | READBACK_STAGING);
        if let Some(old) = self.heaps[heap].replace(buffer.clone()).filter(|_| is_persistent) {
            encoder.copy_buffer_to_buffer(&old, 0, &buffer, 0, old.size());
        }
    }

    fn heap(&self, heap: usize) -> Result<&wgpu::Buffer, String> {
        self.heaps[heap].as_ref().ok_or_else(|| format!("it has no buffer {heap}"))
    }

    /// Binds the heaps' current buffers, which change as they grow.
    fn bind_group(&self) -> Result<wgpu::BindGroup, String> {
        let entry = |binding: usize| {
            // A size of 0 binds the whole buffer.
            let (heap, size) = if binding == UNIFORM_BINDING {
                (UPLOAD, bytes(UNIFORM_WORDS as u32))
            } else {
                (binding, 0)
            };
            let range = wgpu::BufferBinding {
                buffer: self.heap(heap)?,
                offset: 0,
                size: wgpu::BufferSize::new(size),
            };
            Ok(wgpu::BindGroupEntry {
                binding: binding as u32,
                resource: wgpu::BindingResource::Buffer(range),
            })
        };
        let entries = &(0..=UNIFORM_BINDING).map(entry).collect::<Result<Vec<_>, String>>()?;
        Ok(self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries,
        }))
    }
}

impl Driver for WgpuDriver {
    fn has_f64(&self) -> bool {
        self.device.features().contains(Features::SHADER_F64)
    }

    fn compile(&mut self, (name, text): &Shader) -> Result<(), String> {
        let (label, source) = (Some(*name), wgpu::ShaderSource::Wgsl(text.into()));
        let module =
            &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let messages = block_on(module.get_compilation_info()).messages;
        if let Some(error) = messages
            .iter()
            .find(|message| message.message_type == wgpu::CompilationMessageType::Error)
        {
            return Err(format!("it refuses the shader of {name}: {}", error.message.trim()));
        }
        let layout = wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&self.layout)],
            ..Default::default()
        };
        self.pipelines.push(self.device.create_compute_pipeline(
            &wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&self.device.create_pipeline_layout(&layout)),
                module,
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            },
        ));
        self.check()
    }

    fn submit(&mut self, batch: &CommandBatch) -> Result<(), String> {
        let commands = self.injector.surviving_commands(batch);
        if self.injector.is_lost() {
            self.device.destroy();
        }
        let mut encoder = self.device.create_command_encoder(&Default::default());
        // The heaps that shaders and readbacks need must exist even when they are empty.
        for (heap, &words) in batch
            .heap_sizes
            .iter()
            .enumerate()
            .filter(|&(heap, &words)| heap <= READBACK_STAGING || words > 0)
        {
            self.grow(heap, words, &mut encoder);
        }
        self.check()?;
        self.queue.write_buffer(self.heap(UPLOAD)?, 0, bytemuck::cast_slice(&batch.upload));
        let bind_group = self.bind_group()?;
        for command in commands {
            match command {
                Command::Clear { at: (heap, start), words } => {
                    encoder.clear_buffer(self.heap(heap)?, bytes(start), Some(bytes(words)));
                }
                Command::Copy { from, to, words } => {
                    let (source, target) = (self.heap(from.0)?, self.heap(to.0)?);
                    encoder.copy_buffer_to_buffer(
                        source,
                        bytes(from.1),
                        target,
                        bytes(to.1),
                        bytes(words),
                    );
                }
                Command::Dispatch { shader, uniforms, groups } => {
                    let mut pass = encoder.begin_compute_pass(&Default::default());
                    pass.set_pipeline(&self.pipelines[shader]);
                    // `uniforms` is an offset in words, and the dynamic offset is in bytes.
                    pass.set_bind_group(0, &bind_group, &[4 * uniforms]);
                    pass.dispatch_workgroups(groups, 1, 1);
                }
            }
        }
        self.queue.submit([encoder.finish()]);
        self.check()
    }

    fn read_back(&mut self, words: &mut [u32]) -> Result<(), String> {
        let (buffer, size) = (self.heap(READBACK_STAGING)?, bytes(words.len() as u32));
        let is_mapped = waiting::map(&self.device, buffer, size);
        self.check()?;
        is_mapped.then_some(()).ok_or(LOST)?;
        let mapped = buffer.get_mapped_range(..size).map_err(|_| LOST)?;
        let read: &mut [u8] = bytemuck::cast_slice_mut(words);
        read.copy_from_slice(&mapped[..read.len()]);
        drop(mapped);
        buffer.unmap();
        Ok(())
    }
}
