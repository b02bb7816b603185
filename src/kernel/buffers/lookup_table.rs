//! Read-only arrays from which a [compute kernel](crate::kernel) gathers.

use std::ops::Deref;

use bytemuck::Pod;

use crate::kernel::gpu::Residency;

/// An array that a kernel can gather from: a slice, a `Vec` or a [`LookupTable`].
pub trait GatherSource {
    type Entry: Pod;

    fn entries(&self) -> &[Self::Entry];

    /// The record of the array's copies on GPUs. An array with no such record is uploaded at every launch.
    fn residency(&self) -> Option<&Residency> {
        None
    }
}

/// A large, long-lived and immutable array, such as a texture. It is uploaded to each GPU only once, or page by page on
/// demand if it does not fit.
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
