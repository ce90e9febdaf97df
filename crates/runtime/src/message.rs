//! Text for users that names options. The libraries say which option they mean, and each client spells it in
//! its own way: as a flag, as a keyword argument, or as the field of a Rust struct.

use std::cell::RefCell;
use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// An option, whichever client offers it. Its name is that of its field in Rust and its keyword in Python.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Opt {
    Alpha,
    Alphas,
    Append,
    At,
    By,
    Columns,
    Dedupe,
    Dictionary,
    Encoding,
    Escape,
    Examples,
    Exclude,
    Fields,
    Force,
    Format,
    Gaps,
    ByForm,
    Terms,
    GoldEncoding,
    Index,
    Joiner,
    KeepCase,
    KeepPunctuation,
    Kind,
    Language,
    Left,
    Lemmas,
    Lexicon,
    ListEncoding,
    MaxLength,
    Memory,
    Metadata,
    MetadataEncoding,
    Method,
    MinDocuments,
    MinFreq,
    MinLength,
    MinLogLikelihood,
    MinTScore,
    Model,
    NoTags,
    Only,
    OnlyLanguage,
    /// The file or the index to write.
    Output,
    OutputFormat,
    Pattern,
    Reference,
    ReferenceWhere,
    Right,
    SkipErrors,
    Sort,
    Stopwords,
    /// The way to list the tags of an index.
    TagList,
    Tags,
    Tagset,
    TempDir,
    TermLanguage,
    TextField,
    Top,
    UnitsEncoding,
    Variants,
    Where,
    Width,
    Window,
    WordClass,
    Words,
    Xpos,
}

impl Opt {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether it is only ever on or off.
    pub fn is_switch(self) -> bool {
        use Opt::*;
        matches!(
            self,
            Append
                | Dedupe
                | Escape
                | Force
                | Gaps
                | ByForm
                | Terms
                | KeepCase
                | KeepPunctuation
                | Lemmas
                | NoTags
                | OnlyLanguage
                | SkipErrors
                | Tags
                | Variants
                | Words
                | Xpos
        )
    }

    pub fn set_to(self, value: impl Display) -> Mention {
        Mention { option: self, value: Some(value.to_string()) }
    }
}

/// An option as a message names it, perhaps with a value to give it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mention {
    pub option: Opt,
    pub value: Option<String>,
}

/// How a client writes the options that a message names.
pub type Spelling = fn(&Mention) -> String;

impl Mention {
    /// The [`Spelling`] for users of the Rust library.
    pub fn as_field(&self) -> String {
        match (self.option, &self.value) {
            (Opt::TagList, _) => "`Index::tags`".into(),
            (option, None) => format!("`{}`", option.name()),
            (option, Some(value)) => format!("`{}: {value}`", option.name()),
        }
    }
}

/// One line for a user. [`message!`](crate::message!) makes one.
///
/// It has no `Display`, since a message that was formatted into another would lose its options.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Message {
    text: String,
    /// Each with its offset in the text.
    mentions: Vec<(usize, Mention)>,
}

impl Message {
    pub fn spelled(&self, spelling: Spelling) -> String {
        let (mut line, mut copied) = (String::new(), 0);
        for (at, mention) in &self.mentions {
            line.extend([&self.text[std::mem::replace(&mut copied, *at)..*at], &spelling(mention)]);
        }
        line + &self.text[copied..]
    }

    /// The options that it names, in order.
    pub fn options(&self) -> impl Iterator<Item = Opt> {
        self.mentions.iter().map(|(_, mention)| mention.option)
    }
}

/// A Rust user sees this when `main` returns an error.
impl fmt::Debug for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&self.spelled(Mention::as_field), formatter)
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self { text, mentions: Vec::new() }
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// Like `format!`, but an argument may also be an [`Opt`], a [`Mention`] or another [`Message`].
///
/// ```
/// use mwu_runtime::{Mention, Opt, message};
///
/// let name = "list.csv";
/// let advice = message!("{name}: too long; raise {}, or use {}", Opt::Memory, Opt::Top.set_to(5));
/// assert_eq!(advice.spelled(Mention::as_field), "list.csv: too long; raise `memory`, or use `top: 5`");
/// assert_eq!(format!("{advice:?}"), r#""list.csv: too long; raise `memory`, or use `top: 5`""#);
/// ```
#[macro_export]
macro_rules! message {
    ($template:literal $(, $argument:expr)* $(,)?) => {{
        let draft = $crate::message::Draft::default();
        draft.write(format_args!($template $(, draft.slot(&$argument))*))
    }};
}

/// What can be an argument of [`message!`](crate::message!).
pub trait Argument {
    fn append_to(&self, message: &mut Message);
}

impl<T: Display + ?Sized> Argument for T {
    fn append_to(&self, message: &mut Message) {
        message.text += &self.to_string();
    }
}

impl Argument for Mention {
    fn append_to(&self, message: &mut Message) {
        message.mentions.push((message.text.len(), self.clone()));
    }
}

impl Argument for Opt {
    fn append_to(&self, message: &mut Message) {
        Mention { option: *self, value: None }.append_to(message);
    }
}

impl Argument for Message {
    fn append_to(&self, message: &mut Message) {
        let start = message.text.len();
        message.mentions.extend(self.mentions.iter().map(|(at, mention)| (start + at, mention.clone())));
        message.text += &self.text;
    }
}

/// A message that is being formatted. Its template and its arguments append to it in turn.
#[doc(hidden)]
#[derive(Default)]
pub struct Draft(RefCell<Message>);

impl Draft {
    pub fn slot<'a>(&'a self, argument: &'a (impl Argument + ?Sized)) -> impl Display + 'a {
        fmt::from_fn(move |_| {
            argument.append_to(&mut self.0.borrow_mut());
            Ok(())
        })
    }

    pub fn write(mut self: &Self, template: fmt::Arguments) -> Message {
        fmt::write(&mut self, template).expect("a string takes anything");
        self.0.take()
    }
}

impl fmt::Write for &Draft {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.borrow_mut().text += text;
        Ok(())
    }
}
