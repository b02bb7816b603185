//! GPUs as wgpu reaches them, within WebGPU's default limits.

use std::sync::{Arc, OnceLock};

use wgpu::{BufferUsages, DeviceType, Features};

use super::context::Driver;
use super::current::Gpu;
use super::memory::{
    Command, CommandBatch, HEAP_WORDS, READBACK, READBACK_STAGING, SOA_HEAPS, TABLES,
    UNBOUND_HEAPS, UPLOAD,
};
use super::recorder::{Shader, UNIFORM_WORDS};
use super::waiting::{self, block_on};

/// A buffer has a power of two of words, and at least this many.
const MIN_BUFFER_WORDS: u32 = 1 << 14;
/// The binding after the banks.
const UNIFORM_BINDING: usize = READBACK + 1;
const LOST: &str = "the device was lost";

/// A GPU that this machine has a driver for.
#[derive(Clone, Debug)]
pub struct Adapter {
    adapter: wgpu::Adapter,
    info: wgpu::AdapterInfo,
    faults: FaultInjection,
}

/// Makes an adapter act as a worse one, for tests.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FaultInjection {
    pub no_f64: bool,
    /// It is destroyed at this submission.
    pub lost_at: Option<usize>,
    /// A buffer of more bytes than this cannot be had.
    pub largest_buffer: Option<u64>,
}

impl Adapter {
    /// All of them, with the likely fastest first. If `WGPU_ADAPTER_NAME` is set, only those with that in their names.
    pub fn all() -> Vec<Self> {
        let settings = wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        };
        let instance = wgpu::Instance::new(settings.with_env());
        let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
        let found = waiting::adapters(&instance).into_iter();
        let mut all: Vec<_> = found
            .map(|adapter| Self {
                info: adapter.get_info(),
                adapter,
                faults: FaultInjection::default(),
            })
            .filter(|adapter| adapter.name().to_lowercase().contains(&wanted))
            .collect();
        all.sort_by_key(|adapter| {
            (!adapter.is_hardware(), adapter.info.device_type != DeviceType::DiscreteGpu)
        });
        all
    }

    /// Its maker's name for it.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// How it is reached, such as "Vulkan".
    pub fn interface(&self) -> String {
        format!("{:?}", self.info.backend)
    }

    /// False for one that the CPU only imitates.
    pub fn is_hardware(&self) -> bool {
        self.info.device_type != DeviceType::Cpu
    }

    /// Whether it has `f64`. Otherwise the CPU traces the rays that need that.
    pub fn has_doubles(&self) -> bool {
        self.adapter.features().contains(Features::SHADER_F64) && !self.faults.no_f64
    }

    #[doc(hidden)]
    pub fn with_faults(self, faults: FaultInjection) -> Self {
        Self { faults, ..self }
    }

    pub(crate) fn open(&self) -> Result<Gpu, String> {
        let needs = wgpu::DeviceDescriptor {
            required_features: if self.has_doubles() {
                Features::SHADER_F64
            } else {
                Features::empty()
            },
            required_limits: wgpu::Limits::defaults(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) =
            block_on(self.adapter.request_device(&needs)).map_err(|error| error.to_string())?;
        Ok(Gpu::new(WgpuDriver::new(device, queue, self.faults)))
    }
}

struct WgpuDriver {
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    pipelines: Vec<wgpu::ComputePipeline>,
    heaps: [Option<wgpu::Buffer>; UNBOUND_HEAPS.end],
    /// The first thing that went wrong.
    first_error: Arc<OnceLock<String>>,
    faults: FaultInjection,
    submissions: usize,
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
            faults,
            submissions: 0,
        }
    }

    fn check(&self) -> Result<(), String> {
        self.first_error.get().cloned().map_or(Ok(()), Err)
    }

    /// Gives a bank at least this many words, and keeps what it holds.
    fn grow(&mut self, bank: usize, words: u32, encoder: &mut wgpu::CommandEncoder) {
        let size = bytes(words.clamp(MIN_BUFFER_WORDS, HEAP_WORDS).next_power_of_two());
        if self.heaps[bank].as_ref().is_some_and(|buffer| buffer.size() >= size) {
            return;
        }
        let usage = match bank {
            READBACK_STAGING => BufferUsages::MAP_READ,
            UPLOAD => BufferUsages::COPY_SRC | BufferUsages::STORAGE | BufferUsages::UNIFORM,
            _ => BufferUsages::COPY_SRC | BufferUsages::STORAGE,
        };
        let is_refused = self.faults.largest_buffer.is_some_and(|largest| size > largest);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            // A size that no device allows makes wgpu itself refuse it.
            size: if is_refused { 1 << 40 } else { size },
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        // The others hold nothing from one submission to the next.
        let lasts = bank < SOA_HEAPS || bank == TABLES || UNBOUND_HEAPS.contains(&bank);
        if let Some(old) = self.heaps[bank].replace(buffer.clone()).filter(|_| lasts) {
            encoder.copy_buffer_to_buffer(&old, 0, &buffer, 0, old.size());
        }
    }

    fn heap(&self, bank: usize) -> Result<&wgpu::Buffer, String> {
        self.heaps[bank].as_ref().ok_or_else(|| format!("it has no buffer {bank}"))
    }

    fn bind_group(&self) -> Result<wgpu::BindGroup, String> {
        let entry = |binding: usize| {
            let (bank, size) = if binding == UNIFORM_BINDING {
                (UPLOAD, bytes(UNIFORM_WORDS as u32))
            } else {
                (binding, 0)
            };
            let part = wgpu::BufferBinding {
                buffer: self.heap(bank)?,
                offset: 0,
                size: wgpu::BufferSize::new(size),
            };
            Ok(wgpu::BindGroupEntry {
                binding: binding as u32,
                resource: wgpu::BindingResource::Buffer(part),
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
        let notes = block_on(module.get_compilation_info()).messages;
        if let Some(error) =
            notes.iter().find(|note| note.message_type == wgpu::CompilationMessageType::Error)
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
        self.submissions += 1;
        if self.faults.lost_at == Some(self.submissions) {
            self.device.destroy();
        }
        let mut encoder = self.device.create_command_encoder(&Default::default());
        for (bank, &words) in batch
            .heap_sizes
            .iter()
            .enumerate()
            .filter(|&(bank, &words)| bank <= READBACK_STAGING || words > 0)
        {
            self.grow(bank, words, &mut encoder);
        }
        self.check()?;
        self.queue.write_buffer(self.heap(UPLOAD)?, 0, bytemuck::cast_slice(&batch.upload));
        let bindings = self.bind_group()?;
        for &command in &batch.commands {
            match command {
                Command::Clear { at: (bank, start), words } => {
                    encoder.clear_buffer(self.heap(bank)?, bytes(start), Some(bytes(words)));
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
                    pass.set_bind_group(0, &bindings, &[4 * uniforms]);
                    pass.dispatch_workgroups(groups, 1, 1);
                }
            }
        }
        self.queue.submit([encoder.finish()]);
        self.check()
    }

    fn read_back(&mut self, words: &mut [u32]) -> Result<(), String> {
        let (buffer, size) = (self.heap(READBACK_STAGING)?, bytes(words.len().max(1) as u32));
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
