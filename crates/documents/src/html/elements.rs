//! What the elements of HTML and their attributes mean for running text.

use html5gum::State;

/// The name of an element, padded with NULs. All that matter here are short enough to fit.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Name([u8; 15], u8);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Inline,
    Superscript,
    Break,
    Block,
    Heading,
    Section,
    Header,
    Title,
    /// It holds no prose, and the sentence around it goes on.
    Hidden,
    /// It holds no prose, and parts the text on either side.
    HiddenBlock,
}

impl Role {
    pub fn is_block(self) -> bool {
        matches!(self, Self::Block | Self::Heading | Self::Section | Self::Header | Self::HiddenBlock)
    }

    pub fn is_hidden(self) -> bool {
        matches!(self, Self::Hidden | Self::HiddenBlock)
    }
}

impl Name {
    pub fn new(name: &[u8]) -> Self {
        let (mut letters, len) = ([0; 15], name.len().min(15));
        letters[..len].copy_from_slice(&name[..len]);
        Self(letters, len as u8)
    }

    fn bytes(&self) -> &[u8] {
        &self.0[..self.1.into()]
    }

    pub fn role(self) -> Role {
        match self.bytes() {
            b"p" | b"div" | b"li" | b"ul" | b"ol" | b"dl" | b"dt" | b"dd" | b"table" | b"caption"
            | b"thead" | b"tbody" | b"tfoot" | b"tr" | b"td" | b"th" | b"blockquote" | b"figure"
            | b"figcaption" | b"hr" | b"html" | b"body" | b"address" | b"aside" | b"center" | b"details"
            | b"summary" | b"form" | b"fieldset" | b"legend" | b"label" | b"hgroup" | b"nav" | b"footer"
            | b"menu" | b"dialog" => Role::Block,
            b"h1" | b"h2" | b"h3" | b"h4" | b"h5" | b"h6" => Role::Heading,
            b"main" | b"article" | b"section" => Role::Section,
            b"header" => Role::Header,
            b"title" => Role::Title,
            b"br" => Role::Break,
            b"sup" => Role::Superscript,
            b"script" | b"style" | b"template" | b"noscript" | b"svg" | b"del" | b"rt" | b"rp" => {
                Role::Hidden
            }
            b"pre" | b"xmp" | b"math" | b"select" | b"button" | b"textarea" | b"iframe" | b"object"
            | b"video" | b"audio" | b"canvas" | b"noframes" => Role::HiddenBlock,
            _ => Role::Inline,
        }
    }

    /// Whether it never has content or an end tag.
    pub fn is_void(self) -> bool {
        matches!(
            self.bytes(),
            b"br"
                | b"hr"
                | b"img"
                | b"meta"
                | b"link"
                | b"input"
                | b"area"
                | b"base"
                | b"col"
                | b"embed"
                | b"source"
                | b"track"
                | b"wbr"
                | b"param"
                | b"frame"
        )
    }

    /// How its content is read, if not as markup.
    pub fn text_state(self) -> Option<State> {
        html5gum::naive_next_state(self.bytes())
    }

    /// Whether its start tag ends the element `open`.
    pub fn ends(self, open: Self) -> bool {
        match (open.bytes(), self.bytes()) {
            (b"p", b"label" | b"button" | b"select" | b"textarea" | b"math" | b"iframe" | b"object") => false,
            (b"p", _) => self.role().is_block(),
            (b"a", b"a")
            | (b"li", b"li")
            | (b"dt" | b"dd", b"dt" | b"dd")
            | (b"rt" | b"rp", b"rt" | b"rp") => true,
            (b"td" | b"th", b"td" | b"th" | b"tr") | (b"tr", b"tr") => true,
            _ => false,
        }
    }
}

/// Whether a class, an id or a role is a usual name for menus and the like. Only a whole name counts, since pages are
/// wrapped in such things as `has-navbar`.
fn names_furniture(name: &[u8]) -> bool {
    matches!(
        name,
        b"nav"
            | b"navbar"
            | b"navigation"
            | b"navheader"
            | b"navfooter"
            | b"navbox"
            | b"docnav"
            | b"topnav"
            | b"sidenav"
            | b"menu"
            | b"menubar"
            | b"main-menu"
            | b"breadcrumb"
            | b"breadcrumbs"
            | b"pagination"
            | b"pager"
            | b"toc"
            | b"doc-toc"
            | b"banner"
            | b"masthead"
            | b"header"
            | b"site-header"
            | b"footer"
            | b"site-footer"
            | b"page-footer"
            | b"contentinfo"
            | b"cookie-banner"
            | b"cookie-notice"
            | b"cookie-consent"
            | b"sphinxsidebar"
    )
}

/// Whether it is a usual name for marks that stand in the text but are no part of it.
fn names_mark(name: &[u8]) -> bool {
    matches!(
        name,
        b"noteref"
            | b"doc-noteref"
            | b"footnote-ref"
            | b"footnote-reference"
            | b"footnote-back"
            | b"doc-backlink"
            | b"footnote-definition-label"
            | b"pagenum"
            | b"headerlink"
            | b"mw-editsection"
            | b"sr-only"
            | b"visually-hidden"
            | b"screen-reader-text"
            | b"skip-link"
    )
}

#[derive(Clone, Copy)]
enum Attribute {
    /// `class`, `role` and `epub:type`.
    Classes,
    Id,
    Style,
    Language,
    Other,
}

/// A start tag.
pub(super) struct Element {
    pub name: Name,
    pub role: Role,
    pub is_hidden: bool,
    pub is_furniture: bool,
    /// Whether it is a section of the text, whose id is made from its heading.
    pub is_section: bool,
    pub is_main: bool,
    pub is_link: bool,
    pub language: Option<String>,
    attribute: Attribute,
}

impl Element {
    pub fn new(name: Name) -> Self {
        Self {
            name,
            role: name.role(),
            is_hidden: false,
            is_furniture: matches!(name.bytes(), b"nav" | b"footer" | b"menu" | b"dialog"),
            is_section: name.bytes() == b"section",
            is_main: matches!(name.bytes(), b"main" | b"article"),
            is_link: false,
            language: None,
            attribute: Attribute::Other,
        }
    }

    pub fn attribute(&mut self, name: &[u8]) {
        self.is_hidden |= name == b"hidden" && self.can_be_furniture();
        self.is_link |= name == b"href" && self.name.bytes() == b"a";
        self.attribute = match name {
            b"class" | b"role" | b"epub:type" => Attribute::Classes,
            b"id" => Attribute::Id,
            b"style" => Attribute::Style,
            b"lang" | b"xml:lang" if self.name.bytes() == b"html" => Attribute::Language,
            _ => Attribute::Other,
        };
    }

    /// The first row of a table is often called `header`, and the id of a heading is made of its words.
    fn can_be_furniture(&self) -> bool {
        matches!(
            self.name.bytes(),
            b"div" | b"ul" | b"ol" | b"dl" | b"table" | b"p" | b"span" | b"aside" | b"form"
        )
    }

    pub fn value(&mut self, value: &[u8]) {
        match self.attribute {
            Attribute::Classes => {
                for name in value.split(|&byte| byte == b' ') {
                    self.is_furniture |= names_furniture(name) && self.can_be_furniture();
                    self.is_hidden |= names_mark(name);
                    self.is_section |= name == b"section";
                    self.is_main |= name == b"main";
                }
            }
            Attribute::Id => self.is_furniture |= names_furniture(value) && self.can_be_furniture(),
            Attribute::Style => {
                let hides = |rule: &[u8]| matches!(rule.trim_ascii(), b"display:none" | b"display: none");
                // Scripts show a page that starts hidden, so what holds the main text is read all the same.
                self.is_furniture |= value.split(|&byte| byte == b';').any(hides) && self.can_be_furniture();
            }
            Attribute::Language => self.language = Some(String::from_utf8_lossy(value).into_owned()),
            Attribute::Other => {}
        }
    }
}
