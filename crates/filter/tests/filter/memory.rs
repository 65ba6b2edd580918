//! What the filter has no more use for, it lets go.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use squeeze_filter::{Filter, Options};

use crate::support::{EXIT, lines, passes, remark, step, word};

thread_local! {
    /// Bytes that this thread has allocated and not freed.
    static HELD: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call is passed on to the system's allocator as it came.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HELD.set(HELD.get().wrapping_add_unsigned(layout.size()));
        // SAFETY: the caller upholds the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HELD.set(HELD.get().wrapping_sub_unsigned(layout.size()));
        // SAFETY: the caller upholds the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The most that a filter holds while it reads `count` pieces of input.
fn peak(count: usize, piece: impl Fn(usize) -> String) -> isize {
    let (before, mut most) = (HELD.get(), 0);
    let mut filter = Filter::new(Options::default());
    filter.feed((passes(400) + "error: boom\n" + &passes(1)).as_bytes(), &mut Vec::new());
    filter.idle(&mut Vec::new(), || None);
    for n in 0..count {
        filter.feed(piece(n).as_bytes(), &mut Vec::new());
        most = most.max(HELD.get() - before);
    }
    most
}

#[test]
fn noise_and_repeats_take_no_memory() {
    for piece in ["  ✓ parses it\n", "Processing a batch\n", "03:04:05 ERROR lost\n"] {
        let held = peak(60_000, |_| piece.to_owned());
        assert!(held < 400_000, "{held} bytes for {piece:?}");
    }
}

#[test]
fn long_lines_and_steps_do_not_add_up() {
    let report = lines(200, |n| format!("    at call (/app/src/a.js:{n}:1)"));
    let pieces: [&dyn Fn(usize) -> String; 2] =
        [&|n| format!("{} {}\n", remark(n), word(n).repeat(3000)), &|n| {
            step("check", &format!("TypeError: boom\n{report}")) + if n == 0 { EXIT } else { "" }
        }];
    for piece in pieces {
        let held = peak(800, piece);
        assert!(held < 3 << 20, "{held} bytes");
    }
}
