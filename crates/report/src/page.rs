//! The file: markup, data and scripts. Corpus text enters it only through [`Page::json`].

use mwu_runtime::Result;
use serde::Serialize;

const MARKUP: &str = include_str!("../assets/page.html");
const STYLE: &str = include_str!("../assets/page.css");
/// They become one module. Only the last runs anything.
const SCRIPTS: &[&str] = &[
    include_str!("../assets/dom.js"),
    include_str!("../assets/text.js"),
    include_str!("../assets/columns.js"),
    include_str!("../assets/unit-key.js"),
    include_str!("../assets/data.js"),
    include_str!("../assets/store.js"),
    include_str!("../assets/reviews.js"),
    include_str!("../assets/decisions.js"),
    include_str!("../assets/download.js"),
    include_str!("../assets/decisions-file.js"),
    include_str!("../assets/filters.js"),
    include_str!("../assets/table.js"),
    include_str!("../assets/plots.js"),
    include_str!("../assets/sweep.js"),
    include_str!("../assets/pane.js"),
    include_str!("../assets/conflicts.js"),
    include_str!("../assets/loading.js"),
    include_str!("../assets/keys.js"),
    include_str!("../assets/view.js"),
    include_str!("../assets/review.js"),
];
const BUFFER: usize = 64 << 10;

pub(crate) struct Page<'a> {
    out: &'a mut dyn FnMut(&[u8]) -> Result<()>,
    buffer: String,
}

impl<'a> Page<'a> {
    pub fn begin(out: &'a mut dyn FnMut(&[u8]) -> Result<()>) -> Self {
        Self { out, buffer: MARKUP.replacen("<!-- style -->", &format!("<style>\n{STYLE}</style>"), 1) }
    }

    /// An element with the id `data-NAME`, whose lines `fill` writes.
    pub fn block<T>(&mut self, name: &str, fill: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.buffer.extend(["<script type=\"application/jsonl\" id=\"data-", name, "\">\n"]);
        let filled = fill(self)?;
        self.buffer += "</script>\n";
        Ok(filled)
    }

    pub fn line(&mut self, value: &impl Serialize) -> Result<()> {
        self.json(value, "\n")
    }

    /// A line `[cell, …, [item, …]]`, whose items are never held together.
    pub fn line_with_list(
        &mut self,
        cells: &[serde_json::Value],
        items: impl Iterator<Item = Result<impl Serialize>>,
    ) -> Result<()> {
        self.buffer += "[";
        cells.iter().try_for_each(|cell| self.json(cell, ","))?;
        self.buffer += "[";
        for (place, item) in items.enumerate() {
            self.buffer += if place > 0 { "," } else { "" };
            self.json(&item?, "")?;
        }
        self.buffer += "]]\n";
        Ok(())
    }

    fn json(&mut self, value: &impl Serialize, after: &'static str) -> Result<()> {
        let json = serde_json::to_string(value).expect("the values have no maps with other keys than text");
        // Inside a script element, only `<` can start markup.
        self.buffer.extend([&json.replace('<', "\\u003c"), after]);
        if self.buffer.len() >= BUFFER {
            (self.out)(self.buffer.as_bytes())?;
            self.buffer.clear();
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        self.buffer.extend([
            "<script type=\"module\">\n",
            &SCRIPTS.join("\n"),
            "</script>\n</body>\n</html>\n",
        ]);
        (self.out)(self.buffer.as_bytes())
    }
}
