//! Lists that kernels look things up in.

use std::ops::Deref;

use bytemuck::Pod;

use super::gpu::Residence;

/// A slice, a `Vec` or a [`Table`].
pub trait Lookup {
    type Entry: Pod;

    fn entries(&self) -> &[Self::Entry];

    /// Where GPUs keep it. Without that, it is sent to one with each launch.
    fn residence(&self) -> Option<&Residence> {
        None
    }
}

/// A list that is large, lasts long and never changes, and so is sent to a GPU only once.
#[derive(Debug)]
pub struct Table<T> {
    entries: Vec<T>,
    residence: Box<Residence>,
}

impl<T> From<Vec<T>> for Table<T> {
    fn from(entries: Vec<T>) -> Self {
        Self { entries, residence: Box::default() }
    }
}

impl<T> Deref for Table<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.entries
    }
}

impl<T: Pod> Lookup for Table<T> {
    type Entry = T;

    #[inline(always)]
    fn entries(&self) -> &[T] {
        &self.entries
    }

    fn residence(&self) -> Option<&Residence> {
        Some(&self.residence)
    }
}

impl<T: Pod> Lookup for [T] {
    type Entry = T;

    #[inline(always)]
    fn entries(&self) -> &[T] {
        self
    }
}

impl<T: Pod> Lookup for Vec<T> {
    type Entry = T;

    #[inline(always)]
    fn entries(&self) -> &[T] {
        self
    }
}
