//! Turns a statement's Markdown into HTML that holds no markup of the author's, and loads nothing.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

const SAFE_SCHEMES: [&str; 3] = ["https://", "http://", "mailto:"];

pub fn html(markdown: &str) -> String {
    // Links do not nest, so one flag pairs each end with its start.
    let mut is_in_link = false;
    let events = Parser::new_ext(markdown, Options::ENABLE_TABLES).filter_map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
        Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
        Event::Start(Tag::Image { .. }) => Some(Event::Text("[picture: ".into())),
        Event::End(TagEnd::Image) => Some(Event::Text("]".into())),
        Event::Start(Tag::Link { ref dest_url, .. }) => {
            is_in_link = SAFE_SCHEMES.iter().any(|scheme| dest_url.starts_with(scheme));
            is_in_link.then_some(event)
        }
        Event::End(TagEnd::Link) => std::mem::take(&mut is_in_link).then_some(event),
        _ => Some(event),
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_markdowns_own_markup_is_kept() {
        let html = super::html(
            "*a* <b onclick=x> [b](javascript:x) [c](https://example.org) ![d](https://example.org/d.png)\n\n<script>x</script>",
        );
        let first =
            r#"<p><em>a</em> &lt;b onclick=x&gt; b <a href="https://example.org">c</a> [picture: d]</p>"#;
        assert_eq!(html, format!("{first}\n<p>&lt;script&gt;x&lt;/script&gt;</p>\n"));
    }
}
