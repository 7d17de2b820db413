//! Keeps a long-running process small.

/// Left alone, glibc raises this threshold at the first large `free`, and then keeps 5 MB that only a scan needed.
pub fn return_large_blocks_at_once() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "glibc has no other way to set this from inside the process")]
    // SAFETY: `mallopt` takes two integers, and holds the allocator's lock while it stores one.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10);
    }
}

/// glibc keeps the pages of small blocks that were freed, 3 MB after a first scan.
pub fn return_free_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "glibc has no other way to ask for this")]
    // SAFETY: `malloc_trim` takes an integer, and touches only free blocks, under the allocator's locks.
    unsafe {
        libc::malloc_trim(0);
    }
}
