//! Symbols that a Windows code page has garbled: PowerShell's `>` reads `●` as `ΓùÅ`, and saves that.

/// For code pages 437, 850 and 1252: what a symbol's first byte in UTF-8 becomes, and the bytes from 0x80 on.
const PAGES: [(&str, &str); 3] = [
    ("Γ", "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐"),
    ("Ô", "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒáíóúñÑªº¿®¬½¼¡«»░▒▓│┤ÁÂÀ©╣║╗╝¢¥┐"),
    (
        "â",
        "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ\u{a0}¡¢£¤¥¦§¨©ª«¬\u{ad}®¯°±²³´µ¶·¸¹º»¼½¾¿",
    ),
];

/// Writes `text` to `out` with its symbols as the tool printed them, for the parser alone. Says whether any was garbled.
pub(super) fn repair(text: &[u8], out: &mut Vec<u8>) -> bool {
    let mut done = 0;
    out.clear();
    for at in memchr::memchr2_iter(0xc3, 0xce, text) {
        if let Some((symbol, len)) = (at >= done).then(|| symbol(&text[at..])).flatten() {
            out.extend_from_slice(&text[done..at]);
            out.extend(symbol);
            done = at + len;
        }
    }
    out.extend_from_slice(if done > 0 { &text[done..] } else { b"" });
    done > 0
}

fn symbol(text: &[u8]) -> Option<([u8; 3], usize)> {
    let (first, page) = PAGES.iter().find(|(first, _)| text.starts_with(first.as_bytes()))?;
    let (mut symbol, mut len) = ([0xe2; 3], first.len());
    for byte in &mut symbol[1..] {
        let character = text[len..text.len().min(len + 4)].utf8_chunks().next()?.valid().chars().next()?;
        *byte = 0x80 + page.chars().position(|known| known == character)? as u8;
        len += character.len_utf8();
    }
    Some((symbol, len))
}

#[cfg(test)]
mod tests {
    #[test]
    fn symbols_are_repaired_and_words_left() {
        let mut out = Vec::new();
        assert!(super::repair("ΓùÅ Ô£ÿ âœ“ château".as_bytes(), &mut out));
        assert_eq!(out, "● ✘ ✓ château".as_bytes());
        assert!(!super::repair("Ôter le gâteau".as_bytes(), &mut out));
    }
}
