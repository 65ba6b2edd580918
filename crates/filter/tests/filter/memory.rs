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

/// How many more bytes a filter holds after `count` pieces of input than after the first quarter of them.
fn growth(count: usize, pauses: bool, piece: impl Fn(usize) -> String) -> isize {
    let (mut filter, mut early) = (Filter::new(Options::default()), 0);
    filter.feed((passes(400) + "error: boom\n" + &passes(1)).as_bytes(), &mut Vec::new());
    for n in 0..count {
        if n == count / 4 {
            early = HELD.get();
        }
        filter.feed(piece(n).as_bytes(), &mut Vec::new());
        if pauses {
            filter.idle(&mut Vec::new(), || None);
        }
    }
    HELD.get() - early
}

#[test]
fn lines_that_are_cut_take_no_memory() {
    let pieces = ["  ✓ parses it\n", "Processing a batch\n", "/app/src/cart.js\n  ✓ parses it\n"];
    for (piece, pauses) in pieces.into_iter().flat_map(|piece| [(piece, false), (piece, true)]) {
        let grown = growth(2000, pauses, |_| piece.to_owned());
        assert!(grown < 50_000, "{grown} bytes for {piece:?}");
    }
}

#[test]
fn long_lines_are_held_clipped() {
    let grown = growth(20, false, |n| format!("{} {}\n", remark(n), word(n).repeat(5000)));
    assert!(grown < 100_000, "{grown} bytes");
}

#[test]
fn the_lines_of_a_step_that_passed_are_let_go() {
    let report = lines(200, |n| format!("    at call (/app/src/a.js:{n}:1)"));
    let body = format!("TypeError: boom\n{report}");
    let grown = growth(40, false, |n| step("check", &body) + if n == 0 { EXIT } else { "" });
    assert!(grown < 100_000, "{grown} bytes");
}

#[test]
fn steps_that_passed_do_not_add_up() {
    let grown = growth(5000, false, |_| step("check", "all good\n"));
    assert!(grown < 300_000, "{grown} bytes");
}
