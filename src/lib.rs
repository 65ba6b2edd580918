//! Streaming filters that keep the errors and summaries in tool output, and cut the rest.
//!
//! Make a [`Filter`] from [`Options`], feed it bytes as they come, and finish it for a [`Report`]. It does
//! no input or output of its own, and the output does not depend on how the bytes are split.
//!
//! ```
//! use squeeze::{Filter, Options};
//!
//! let (mut filter, mut out) = (Filter::new(Options::default()), Vec::new());
//! for n in 0..500 {
//!     filter.feed(format!("test parse::case_{n} ... ok\n").as_bytes(), &mut out);
//! }
//! filter.feed(b"test result: ok. 500 passed; 0 failed\n", &mut out);
//! let report = filter.finish(&mut out, || None);
//!
//! assert_eq!(report.lines_cut, 500);
//! assert_eq!(out, b"[... lines 1-500]\ntest result: ok. 500 passed; 0 failed\n[... 500 of 501 lines cut]\n");
//! ```
//!
//! [`filter`] does the same for a whole text in one call.
//!
//! ```
//! let log = "   Compiling a v1.0.0\n".repeat(300) + "error: linker `cc` not found\n";
//! let kept = squeeze::filter(log.as_bytes(), squeeze::Options::default());
//!
//! assert!(kept.len() < 200 && String::from_utf8_lossy(&kept).contains("error: linker `cc` not found"));
//! ```
//!
//! # Your own recall command
//!
//! A program that saves the input itself gives its ID at the end, and can say what the reader should call with it.
//!
//! ```
//! use squeeze::{Filter, Options, Recall};
//!
//! let mut options = Options::default();
//! options.recall_command = Some("read_log".into());
//! let (mut filter, mut out) = (Filter::new(options), Vec::new());
//! filter.feed("test parse::case ... ok\n".repeat(500).as_bytes(), &mut out);
//! filter.feed(b"test result: ok. 500 passed; 0 failed\n", &mut out);
//! filter.finish(&mut out, || Some(Recall { id: "7".into(), partial: false }));
//!
//! assert!(out.ends_with(b"to see a gap: read_log 7 1-500]\n"));
//! ```
//!
//! # Problems as data
//!
//! [`Problems`] reads a log in the same way, and gives each error, failed test and warning as an [`Event`].
//!
//! ```
//! use squeeze::{Event, Options, Problems, Severity};
//!
//! let (mut problems, mut events) = (Problems::new(&Options::default()), Vec::new());
//! problems.feed(b"src/cart.ts(12,5): error TS2304: Cannot find name 'total'.\n", &mut events);
//! problems.finish(&mut events);
//!
//! let [Event::Problem(problem)] = &events[..] else { panic!("{events:?}") };
//! assert_eq!((problem.severity, problem.code.as_deref()), (Severity::Error, Some("TS2304")));
//! assert_eq!((problem.path.as_deref(), problem.line), (Some("src/cart.ts"), Some(12)));
//! assert_eq!(problem.message, "Cannot find name 'total'.");
//! ```

#[doc(inline)]
pub use squeeze_filter::{
    Baseline, ClientLimits, Event, Filter, Level, Options, Pattern, PatternError, Problem, Problems, Recall,
    Report, Severity, Summary, Type, estimate_tokens, filter,
};
