//! Lists that kernels look things up in.

use std::ops::Deref;

use bytemuck::Pod;

use crate::kernel::gpu::Residency;

/// A slice, a `Vec` or a [`LookupTable`].
pub trait GatherSource {
    type Entry: Pod;

    fn entries(&self) -> &[Self::Entry];

    /// Where GPUs keep it. Without that, it is sent to one with each launch.
    fn residency(&self) -> Option<&Residency> {
        None
    }
}

/// A list that is large, lasts long and never changes, and so is sent to a GPU only once.
#[derive(Debug)]
pub struct LookupTable<T> {
    entries: Vec<T>,
    residency: Box<Residency>,
}

impl<T> From<Vec<T>> for LookupTable<T> {
    fn from(entries: Vec<T>) -> Self {
        Self { entries, residency: Box::default() }
    }
}

impl<T> Deref for LookupTable<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.entries
    }
}

impl<T: Pod> GatherSource for LookupTable<T> {
    type Entry = T;

    #[inline(always)]
    fn entries(&self) -> &[T] {
        &self.entries
    }

    fn residency(&self) -> Option<&Residency> {
        Some(&self.residency)
    }
}

impl<T: Pod> GatherSource for [T] {
    type Entry = T;

    #[inline(always)]
    fn entries(&self) -> &[T] {
        self
    }
}

impl<T: Pod> GatherSource for Vec<T> {
    type Entry = T;

    #[inline(always)]
    fn entries(&self) -> &[T] {
        self
    }
}
