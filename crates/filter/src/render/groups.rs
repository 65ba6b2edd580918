//! The markers under a group's example: what differs in the other problems of its kind, and where they are.

use std::io::Write;
use std::ops::Range;

use super::{Page, Style};
use crate::budget::{Listing, Member};
use crate::records::Problem;
use crate::render::marker;

/// Writes the markers that go under row `index`, if that is the last that is shown of an example or a tally.
pub(super) fn write(page: Page, index: usize, out: &mut Vec<u8>) {
    let (window, selection) = (page.window, page.selection);
    if let Some(&(_, count, tests)) = selection.tallies.iter().find(|tally| tally.0 as usize == index) {
        let tests = if tests > 0 { format!(", with {tests} tests") } else { String::new() };
        marker::write(out, format_args!("{count} earlier tallies like it{tests}"));
        out.push(b'\n');
    }
    let id = window.rows[index].record;
    let is_last = || window.rows_of(id).rfind(|&at| selection.reasons[at].keeps()) == Some(index);
    if selection.members.binary_search_by_key(&id, |member| member.example).is_ok() && is_last() {
        list(page, id, out);
    }
}

/// Writes the list of unchanged tests, if it belongs in this gap.
pub(super) fn write_unchanged(page: Page, gap: Range<usize>, out: &mut Vec<u8>) {
    if let Some(id) = page.selection.first_unchanged
        && page.style != Style::NoNotes
        && gap.contains(&(page.window.records[id as usize].rows.start as usize))
    {
        list(page, id, out);
    }
}

fn list(page: Page, id: u32, out: &mut Vec<u8>) {
    let (window, selection, members) = (page.window, page.selection, &page.selection.members[..]);
    let (first, is_unchanged) =
        (members.partition_point(|member| member.example < id), selection.first_unchanged == Some(id));
    let own = members[first..]
        .iter()
        .zip(&selection.listings[first..])
        .take_while(|(member, _)| member.example == id);
    let own =
        own.filter(|(member, _)| (window.records[member.record as usize].rows.start as usize) < page.end);
    let (mut whole, mut rest, mut unlisted) = (Vec::<Vec<&Member>>::new(), Vec::new(), 0);
    let place = Problem::of(window, id).place.filter(|_| !is_unchanged);
    let place = place.map(|place| (marker::quote(place.path), place.line));
    let is_at_example = |member: &Member| member.name.is_empty() && member.is_at(place.as_ref());
    for (member, &listing) in
        own.filter(|(member, _)| !(member.difference.is_empty() && is_at_example(member)))
    {
        if member.is_told_by(listing) {
            match whole.iter_mut().find(|list| list[0].difference == member.difference) {
                Some(list) => list.push(member),
                None => whole.push(vec![member]),
            }
        } else if listing == Listing::Place && !member.path.is_empty() {
            rest.push(member);
        } else {
            unlisted += 1;
        }
    }
    whole.sort_by_key(|list| !list[0].difference.is_empty());
    let (bare, whole): (Vec<_>, Vec<_>) =
        whole.into_iter().partition(|list| list.iter().all(|member| is_bare(member)));
    for list in whole {
        // An example's "unchanged" must not seem to hold for those that the baseline lacks.
        let is_same = |record: u32| window.records[record as usize].is_unchanged;
        let is_doubtful = is_same(id) && !list.iter().all(|member| is_same(member.record));
        let doubt: &[u8] = if is_doubtful { b"(perhaps new) " } else { b"" };
        let lead = match &list[0].difference[..] {
            [] if is_unchanged => marker::UNCHANGED.into(),
            [] => [b"also ", doubt].concat(),
            difference => {
                [doubt, b"with ", difference, if list[0].name.is_empty() { b" " } else { b": " }].concat()
            }
        };
        line(out, &lead, &items(&list, true, place.as_ref()));
    }
    unlisted += bare.iter().filter(|list| list[0].difference.is_empty()).map(Vec::len).sum::<usize>();
    let others: Vec<&[u8]> =
        bare.iter().map(|list| &list[0].difference[..]).filter(|text| !text.is_empty()).collect();
    if !others.is_empty() {
        line(out, b"with ", &others.join(&b"; "[..]));
    }
    let same = if is_unchanged { " unchanged" } else { "" };
    if !rest.is_empty() {
        let differ = if rest.iter().any(|member| member.differs) { ", not all the same," } else { "" };
        line(out, format!("{} more{same}{differ} ", rest.len()).as_bytes(), &items(&rest, false, None));
    }
    if unlisted > 0 {
        line(out, format!("{unlisted} more{}", if is_unchanged { same } else { " like it" }).as_bytes(), b"");
    }
}

fn is_bare(member: &Member) -> bool {
    member.path.is_empty() && member.name.is_empty()
}

fn line(out: &mut Vec<u8>, lead: &[u8], items: &[u8]) {
    out.extend([marker::OPEN.as_bytes(), lead, items, b"]\n"].concat());
}

/// `at a.rs:3, 9; b.rs:4`, or with names `sums at a.rs:3; rounds at a.rs:9`. A test at its `example`'s place has none.
fn items(members: &[&Member], with_names: bool, example: Option<&(Vec<u8>, u64)>) -> Vec<u8> {
    let mut members: Vec<&Member> = members.iter().copied().filter(|member| !is_bare(member)).collect();
    let with_names = with_names && members.iter().any(|member| !member.name.is_empty());
    if !with_names {
        members.sort_by_key(|member| (&member.path, member.line));
        members.dedup_by_key(|member| (member.path.clone(), member.line));
    }
    let mut out = if with_names { Vec::new() } else { b"at ".to_vec() };
    for (index, member) in members.iter().enumerate() {
        if !with_names && index > 0 && members[index - 1].path == member.path {
            let _ = write!(out, ", {}", member.line);
            continue;
        }
        out.extend_from_slice(if index > 0 { b"; " } else { b"" });

        let has_place = !member.path.is_empty() && (member.name.is_empty() || !member.is_at(example));
        if with_names {
            out.extend([&member.name[..], if has_place { b" at " } else { b"" }].concat());
        }
        if has_place {
            out.extend_from_slice(&member.path);
            let _ = write!(out, ":{}", member.line);
        }
    }
    out
}
