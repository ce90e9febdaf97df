//! Markdown, which may hold HTML and so is read as the page that it makes.

use pulldown_cmark::{Options as Extensions, Parser};
use yaml_rust2::parser::{Event, Parser as Yaml};

use crate::prose::Prose;
use crate::{Error, Kind, Options, Result, html};

/// The front matter as YAML, and the rest. The plain values of TOML become YAML with another sign.
fn split_front_matter(text: &str) -> (String, &str) {
    let mut lines = text.split_inclusive('\n');
    let first = lines.next().unwrap_or_default();
    let (fence, mut end) = (first.trim_end(), first.len());
    // A rule at the top is followed by a blank line.
    if matches!(fence, "---" | "+++") && lines.clone().next().is_some_and(|line| !line.trim().is_empty()) {
        for line in lines {
            if [fence, "..."].contains(&line.trim_end()) {
                let matter = text[first.len()..end].split_inclusive('\n');
                let matter = matter.map(|line| line.replacen(" = ", ": ", usize::from(fence == "+++")));
                return (matter.collect(), &text[end + line.len()..]);
            }
            end += line.len();
        }
    }
    (String::new(), text)
}

/// Takes the plain values at the top level, as far as the YAML is sound.
fn read_fields(matter: &str, prose: &mut Prose) {
    let (mut yaml, mut depth, mut key) = (Yaml::new_from_str(matter), 0, None::<String>);
    while let Ok((event, _)) = yaml.next_token() {
        match event {
            Event::Scalar(text, ..) if depth == 1 => match key.take() {
                Some(name) => prose.field(&name, &text),
                None => key = Some(text),
            },
            Event::MappingStart(..) | Event::SequenceStart(..) => (depth, key) = (depth + 1, None),
            Event::MappingEnd | Event::SequenceEnd => depth -= 1,
            Event::Alias(_) => key = None,
            Event::StreamEnd => break,
            _ => {}
        }
    }
}

pub(crate) fn read(bytes: &[u8], options: &Options, prose: &mut Prose) -> Result<()> {
    options.require(Kind::Markdown.least_memory(bytes.len()))?;
    let (matter, body) = split_front_matter(std::str::from_utf8(bytes).map_err(Error::damaged)?);
    read_fields(&matter, prose);
    let extensions = Extensions::ENABLE_TABLES
        | Extensions::ENABLE_FOOTNOTES
        | Extensions::ENABLE_STRIKETHROUGH
        | Extensions::ENABLE_TASKLISTS
        | Extensions::ENABLE_HEADING_ATTRIBUTES
        | Extensions::ENABLE_DEFINITION_LIST
        | Extensions::ENABLE_GFM;
    let mut page = String::new();
    pulldown_cmark::html::push_html(&mut page, Parser::new_ext(body, extensions));
    html::read(&mut page.as_bytes(), options, prose)
}
