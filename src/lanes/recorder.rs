pub fn offer<K: super::Kernel>(_: &mut K, _: usize) {}
